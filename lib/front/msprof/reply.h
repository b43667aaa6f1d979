/* msprof's answers in JSON, spaced as it spaces them. */
#ifndef FRONT_MSPROF_REPLY_H
#define FRONT_MSPROF_REPLY_H

#include "base/text.h"

/* A key, or with null the place of an array's element; after a comma if one is due. */
void reply_key(struct buffer *json, const char *key);

/* These do that and add a value. An absent one is "N/A". */
void reply_int(struct buffer *json, const char *key, int64_t value);
void reply_text(struct buffer *json, const char *key, const struct text *text);
void reply_open(struct buffer *json, const char *key, char bracket);

/* Prints {"status": 0, "info": "", "data": DATA}; or status 1, if something has failed. */
void reply_print(const struct buffer *data);

/* Writes the JSON to FOLDER/query/NAME, and prints a reply with that path. */
void reply_in_file(const char *folder, const char *name, const struct buffer *json);

#endif
