/* A growing array of bytes. A zeroed buffer is empty and ready. It is not NUL-terminated. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>
#include <string.h>

#include "base/diag.h"
#include "base/hints.h"

struct buffer {
    char *bytes;
    size_t size, capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);
void buffer_free(struct buffer *buffer);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* Returns room for `more` bytes at the end. Fill some of it, then call buffer_commit(). */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (RARELY(buffer->capacity - buffer->size <= more))
        buffer_grow(buffer, more);
    return buffer->bytes + buffer->size;
}

static inline void buffer_commit(struct buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->bytes);
}

/* These two fill that room. Both return the end of the bytes that they wrote. */
ALWAYS_INLINE char *write_bytes(char *at, const void *bytes, size_t size)
{
    return (char *)memcpy(at, bytes, size) + size;
}

ALWAYS_INLINE char *write_string(char *at, const char *string)
{
    return write_bytes(at, string, strlen(string));
}

/* Lengthens the buffer by `size` bytes, which the caller fills. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
    char *const room = buffer_reserve(buffer, size);
    buffer->size += size;
    return room;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, string, strlen(string));
}

/* Returns the contents as a C string, valid until the buffer changes. */
static inline const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}

#endif
