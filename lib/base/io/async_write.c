#include "base/io/async_write.h"

#include <errno.h>
#include <unistd.h>

#include "base/io/thread.h"
#include "base/memory.h"

/* `buffer` and `error` are the thread's from a post of `has_work` to one of `is_idle`. */
struct async_write {
    int fd, error;
    struct buffer buffer; /* an empty one ends the thread */
    sem_t has_work, is_idle;
    pthread_t thread;
};

int write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(fd, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += (size_t)MAX(count, 0);
    }
    return 0;
}

static void *keep_writing(void *state)
{
    struct async_write *const writer = state;
    for (thread_await(&writer->has_work); writer->buffer.size; thread_await(&writer->has_work)) {
        if (!writer->error)
            writer->error = write_all(writer->fd, writer->buffer.bytes, writer->buffer.size);
        writer->buffer.size = 0;
        sem_post(&writer->is_idle);
    }
    return NULL;
}

static void free_async_write(struct async_write *writer)
{
    sem_destroy(&writer->has_work);
    sem_destroy(&writer->is_idle);
    buffer_free(&writer->buffer);
    free(writer);
}

struct async_write *async_write_new(int fd)
{
    struct async_write *const writer = xcalloc(1, sizeof *writer);
    writer->fd = fd;
    sem_init(&writer->has_work, 0, 0);
    sem_init(&writer->is_idle, 0, 1);
    if (thread_start(&writer->thread, keep_writing, writer))
        return writer;
    free_async_write(writer);
    return NULL;
}

int async_write_buffer(struct async_write *writer, struct buffer *buffer)
{
    thread_await(&writer->is_idle);
    const int error = writer->error;
    const struct buffer empty = writer->buffer;
    writer->buffer = *buffer;
    *buffer = empty;
    sem_post(writer->buffer.size ? &writer->has_work : &writer->is_idle);
    return error;
}

int async_write_finish(struct async_write *writer)
{
    thread_await(&writer->is_idle);
    sem_post(&writer->has_work);
    pthread_join(writer->thread, NULL);
    const int error = writer->error;
    free_async_write(writer);
    return error;
}
