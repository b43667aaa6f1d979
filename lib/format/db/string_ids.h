/* STRING_IDS, the table in which a database keeps each distinct text once, under a number. */
#ifndef FORMAT_DB_STRING_IDS_H
#define FORMAT_DB_STRING_IDS_H

#include "format/db/database.h"

struct string_ids *string_ids_new(struct database *db);
void string_ids_free(struct string_ids *ids);

/* Returns the text's id, and adds the text if it is new. Memory does not grow with their number. */
int64_t string_id(struct string_ids *ids, const struct text *text);

#endif
