/* Writes msprof's JSON replies, with the same spacing as msprof. */
#ifndef FRONT_MSPROF_REPLY_H
#define FRONT_MSPROF_REPLY_H

#include "base/text.h"

/* Writes a key, after a comma if one is needed. A null key starts an array element. */
void reply_key(struct buffer *json, const char *key);

/* These write a key and a value. An absent value is written as "N/A". */
void reply_int(struct buffer *json, const char *key, int64_t value);
void reply_text(struct buffer *json, const char *key, const struct text *text);
void reply_open(struct buffer *json, const char *key, char bracket);

/* Prints {"status": 0, "info": "", "data": DATA}; or status 1, if something has failed. */
void reply_print(const struct buffer *data);

/* Writes the JSON to FOLDER/query/NAME, and prints a reply with that path. */
void reply_in_file(const char *folder, const char *name, const struct buffer *json);

#endif
