/*
 * Writes one buffer to a file while the caller fills the next. Copying into the page cache is a
 * third of the work of a timeline, and this moves it to another core.
 *
 * The thread calls write() and nothing else, and receives no signal, so no other code needs to know
 * about it.
 */
#ifndef BASE_IO_ASYNC_WRITE_H
#define BASE_IO_ASYNC_WRITE_H

#include "base/buffer.h"

/* Calls write() until all bytes are written. Returns 0 or the errno. */
int write_all(int fd, const void *bytes, size_t size);

/* Returns null if no thread can be created. The caller still owns `fd`. */
struct async_write *async_write_new(int fd);

/*
 * Both functions wait for the previous buffer, and return its errno or 0. The first then takes this
 * buffer and leaves an empty one in its place; the old bytes can be read until the next call. The
 * second frees the writer thread.
 */
int async_write_buffer(struct async_write *writer, struct buffer *buffer);
int async_write_finish(struct async_write *writer);

#endif
