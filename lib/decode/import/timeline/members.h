/* Builds a parsed event from the members of its JSON object. */
#ifndef DECODE_IMPORT_TIMELINE_MEMBERS_H
#define DECODE_IMPORT_TIMELINE_MEMBERS_H

#include "decode/import/timeline/store.h"

#define EVENTS_KEY "traceEvents"

/* The size of the byte order mark that comes next, or 0. */
size_t timeline_mark_size(struct input *input);

enum token_type { TOKEN_STRING, TOKEN_NUMBER, TOKEN_TRUE, TOKEN_FALSE, TOKEN_JSON };

/* A value as the parser has it. TOKEN_JSON is the text of an array, an object or null. */
struct token {
    enum token_type type;
    const char *bytes;
    size_t size;
};

/* A zeroed one is ready for members_begin(). */
struct members {
    struct parsed_event event;
    const char *problem; /* why the event cannot be kept */

    /* private */
    struct key *key;
    struct map keys;
    struct key *spare_key;
    struct buffer name, id, overflow[2];
    bool has_name, has_id, id_is_quoted;
};

void members_begin(struct members *members);
void members_key(struct members *members, bool is_argument, const char *bytes, size_t size);
void members_value(struct members *members, struct token token);

/* For an object that is the value of the last key: whether it is the event's arguments. */
bool members_enter_arguments(struct members *members);

void members_end(struct members *members);
void members_free(struct members *members);

void token_put(struct buffer *out, struct token token);

#endif
