/*
 * Writes one buffer to a file while the caller fills the next. Copying into the page cache is
 * a third of the work of a timeline, and this moves it to another core.
 *
 * It is the only second thread in profpipe. It calls write() and nothing else, and takes no signal,
 * so no other code has to allow for it.
 */
#ifndef BASE_IO_ASYNC_WRITE_H
#define BASE_IO_ASYNC_WRITE_H

#include "base/buffer.h"

/* write() until all is written. Returns 0 or the errno. */
int write_all(int fd, const void *bytes, size_t size);

/* Null if the system has no thread to give. `fd` stays the caller's. */
struct async_write *async_write_new(int fd);

/*
 * Both wait for the buffer before, and return its errno or 0. The first then takes this buffer
 * and leaves an empty one in its place; the second frees the writer thread.
 */
int async_write_buffer(struct async_write *writer, struct buffer *buffer);
int async_write_finish(struct async_write *writer);

#endif
