/*
 * Buffered input with look-ahead, from a descriptor or from a function such as a decompressor.
 * Errors go to fail() and end the input.
 */
#ifndef BASE_IO_INPUT_H
#define BASE_IO_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

struct input {
    const char *name; /* for messages; not owned */
    int64_t offset;   /* of the next unread byte */

    /* Stores up to `room` bytes and returns how many, or 0 if there are no more for now. */
    size_t (*pull)(struct input *input, void *into, size_t room);
    void *context;

    /* private */
    struct buffer buffer;
    size_t start;
    int fd;
    bool owns_fd, has_skipped, has_just_skipped;
    int64_t position; /* in a regular file; after a skip, the fd's offset is behind until closing */
    int64_t unread;   /* bytes left in a regular file, else -1 */
};

/* "-" is stdin. After a failure there is nothing to close. */
bool input_open(struct input *input, const char *path);
void input_open_fd(struct input *input, int fd, const char *name);
void input_close(struct input *input);

/* Reads until `size` bytes are buffered or the input ends. Returns how many are buffered. */
size_t input_fill(struct input *input, size_t size);

static inline size_t input_available(const struct input *input)
{
    return input->buffer.size - input->start;
}

/* Returns the buffered bytes, which are valid until the next fill. */
static inline const uint8_t *input_bytes(const struct input *input)
{
    return input->buffer.bytes ? (const uint8_t *)input->buffer.bytes + input->start : NULL;
}

static inline void input_consume(struct input *input, size_t size)
{
    input->start += size;
    input->offset += (int64_t)size;
}

/* Skips `size` bytes; in a file, without reading them. Returns false if the input ends first. */
bool input_skip(struct input *input, size_t size);

/*
 * Returns the length of the next line with its newline, or 0 at the end. The last line may have no
 * newline. The line is buffered but not consumed. A line longer than `limit` is a failure.
 */
size_t input_line(struct input *input, size_t limit);

#endif
