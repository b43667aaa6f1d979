/*
 * JSON strings for the writers. They are written here and not by yajl, because nearly every text is
 * known to need no escapes, and then it is a single copy.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/buffer.h"
#include "base/text.h"

/* Writes the inside of a string, without its quotes. The bytes must be UTF-8. */
void json_put_escaped(struct buffer *out, const char *bytes, size_t size);

static inline void json_put_inside(struct buffer *out, const struct text *text)
{
    if (text->traits & TEXT_NEEDS_JSON_ESCAPE)
        json_put_escaped(out, text->bytes, text->size);
    else
        buffer_add_text(out, text);
}

static inline void json_put_text(struct buffer *out, const struct text *text)
{
    buffer_add_char(out, '"');
    json_put_inside(out, text);
    buffer_add_char(out, '"');
}

#endif
