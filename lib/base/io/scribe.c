#include "base/io/scribe.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/memory.h"

/* `buffer` and `error` are the thread's from a post of `has_work` to one of `is_idle`. */
struct scribe {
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

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *keep_writing(void *state)
{
    struct scribe *const scribe = state;
    for (await(&scribe->has_work); scribe->buffer.size; await(&scribe->has_work)) {
        if (!scribe->error)
            scribe->error = write_all(scribe->fd, scribe->buffer.bytes, scribe->buffer.size);
        scribe->buffer.size = 0;
        sem_post(&scribe->is_idle);
    }
    return NULL;
}

static void free_scribe(struct scribe *scribe)
{
    sem_destroy(&scribe->has_work);
    sem_destroy(&scribe->is_idle);
    buffer_free(&scribe->buffer);
    free(scribe);
}

struct scribe *scribe_new(int fd)
{
    struct scribe *const scribe = xcalloc(1, sizeof *scribe);
    scribe->fd = fd;
    sem_init(&scribe->has_work, 0, 0);
    sem_init(&scribe->is_idle, 0, 1);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int error = pthread_create(&scribe->thread, NULL, keep_writing, scribe);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return scribe;
    free_scribe(scribe);
    return NULL;
}

int scribe_write(struct scribe *scribe, struct buffer *buffer)
{
    await(&scribe->is_idle);
    const int error = scribe->error;
    const struct buffer empty = scribe->buffer;
    scribe->buffer = *buffer;
    *buffer = empty;
    sem_post(scribe->buffer.size ? &scribe->has_work : &scribe->is_idle);
    return error;
}

int scribe_finish(struct scribe *scribe)
{
    await(&scribe->is_idle);
    sem_post(&scribe->has_work);
    pthread_join(scribe->thread, NULL);
    const int error = scribe->error;
    free_scribe(scribe);
    return error;
}
