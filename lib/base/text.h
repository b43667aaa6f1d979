/*
 * Interned strings. A text lives as long as the process, so records hold plain pointers and can be
 * copied, queued and spilled as bytes. Above a memory budget, the pool moves to a spill file and
 * forgets what it has seen, so equal texts may have two addresses: use text_equal().
 *
 * A text is valid UTF-8 and NUL-terminated, though it may hold NULs too. A byte that is not UTF-8
 * is escaped as \xNN when the text is interned. Null stands for an absent text.
 */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"

enum { TEXT_MAX = 1 << 20 }; /* readers refuse longer ones; in text_intern() it is fatal */

/* Properties that the writers need, computed once. */
enum text_trait {
    TEXT_HAS_CONTROL = 1,
    TEXT_NEEDS_JSON_ESCAPE = 2,
    TEXT_NEEDS_CSV_QUOTES = 4,
};

struct text {
    uint64_t hash;
    uint32_t size;
    uint32_t traits;
    char bytes[];
};

const struct text *text_intern(const void *bytes, size_t size);
const struct text *text_of(const char *string);
const struct text *text_of_buffer(const struct buffer *buffer);
const struct text *text_format(const char *format, ...) PRINTF_LIKE(1);

/* A literal, interned on first use only. */
#define TEXT(literal)                                                                              \
    (__extension__({                                                                               \
        static const struct text *cached;                                                          \
        cached ? cached : (cached = text_of("" literal));                                          \
    }))

static inline bool text_equal(const struct text *a, const struct text *b)
{
    return a == b || (a && b && a->hash == b->hash && a->size == b->size &&
                      memcmp(a->bytes, b->bytes, a->size) == 0);
}

static inline bool text_is(const struct text *text, const char *string)
{
    return text && text->size == strlen(string) && memcmp(text->bytes, string, text->size) == 0;
}

static inline bool text_starts_with(const struct text *text, const char *prefix)
{
    return text && text->size >= strlen(prefix) && memcmp(text->bytes, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(const struct text *text, const char *suffix)
{
    const size_t size = strlen(suffix);
    return text && text->size >= size && memcmp(text->bytes + text->size - size, suffix, size) == 0;
}

static inline const char *text_or(const struct text *text, const char *fallback)
{
    return text ? text->bytes : fallback;
}

/* The room that write_text() needs. */
static inline size_t text_room(const struct text *text)
{
    return (size_t)text->size + 8;
}

/* Returns the end of the copy. Texts are padded to full words, so short ones need no call. */
ALWAYS_INLINE char *write_text(char *at, const struct text *text)
{
    const size_t size = text->size, last_word = size & ~(size_t)7;
    if (size < 8) {
        memcpy(at, text->bytes, 8);
    } else if (size < 32) {
        memcpy(at, text->bytes, 16);
        memcpy(at + last_word - 8, text->bytes + last_word - 8, 16);
    } else {
        memcpy(at, text->bytes, size);
    }
    return at + size;
}

static inline void buffer_add_text(struct buffer *buffer, const struct text *text)
{
    buffer_commit(buffer, write_text(buffer_reserve(buffer, text_room(text)), text));
}

/*
 * Reading old texts in random order, as sorting does, would bring a spilled pool back into memory.
 * These two functions avoid that. Both return an equal text (null for null) that is cheap to read.
 * The first result is valid as long as `room` is, and the second for the life of the process.
 */
struct text_copy_space {
    uint64_t words[20];
};
const struct text *text_temp_copy(const struct text *text, struct text_copy_space *room);
const struct text *text_reload(const struct text *text);

/* Compares byte by byte. An absent text comes first. */
int text_compare(const struct text *a, const struct text *b);

/* Whether `item` is one of the comma-separated items of `list`. */
bool list_contains(const char *list, const char *item);

#endif
