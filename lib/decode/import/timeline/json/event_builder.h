/* Builds a parsed event from the members of its JSON object. */
#ifndef DECODE_IMPORT_TIMELINE_JSON_EVENT_BUILDER_H
#define DECODE_IMPORT_TIMELINE_JSON_EVENT_BUILDER_H

#include "decode/import/timeline/json/keys.h"
#include "decode/import/timeline/store.h"

/* Returns the size of the byte order mark that comes next, or 0. */
size_t timeline_mark_size(struct input *input);

enum token_type { TOKEN_STRING, TOKEN_INTEGER, TOKEN_REAL, TOKEN_TRUE, TOKEN_FALSE, TOKEN_JSON };

/* A value from the parser. TOKEN_JSON is the text of an array, an object or null. */
struct token {
    const char *bytes;
    uint32_t size; /* so that a token is passed in registers */
    enum token_type type;
};

static inline struct token token_of(enum token_type type, const char *bytes, size_t size)
{
    return (struct token){bytes, (uint32_t)size, type};
}

/* A zeroed one is ready for event_builder_begin(). */
struct event_builder {
    struct parsed_event event;
    const char *problem; /* why the event cannot be kept */
    struct keys keys;    /* set the current one before each value */

    /* private */
    struct buffer name, id, overflow[2];
    bool has_name, has_id, id_is_quoted;
};

void event_builder_begin(struct event_builder *event_builder);
void event_builder_value(struct event_builder *event_builder, struct token token);

/* A short cut for the commonest integers. If it returns false, call event_builder_value(). */
ALWAYS_INLINE bool event_builder_take_integer(struct event_builder *event_builder, int64_t integer)
{
    const struct key *const key = event_builder->keys.current;
    struct parsed_event *const event = &event_builder->event;
    const uint32_t slot = key->slots[TYPE_INT];
    if (slot && slot != NO_SLOT && parsed_event_has_room(event))
        parsed_event_add(event, slot, (union slot){.integer = integer});
    else if (key->role == PID)
        event->process = (struct owner){integer, NULL};
    else if (key->role == TID)
        event->thread = (struct owner){integer, NULL};
    else
        return false;
    return true;
}

/* Call it when the last key's value is an object. Returns whether it is the event's arguments. */
bool event_builder_enter_arguments(struct event_builder *event_builder);

void event_builder_end(struct event_builder *event_builder);
void event_builder_free(struct event_builder *event_builder);

void token_put(struct buffer *out, struct token token);

#endif
