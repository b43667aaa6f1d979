/* For the threads that read, compress or write a file beside the main one. */
#ifndef BASE_IO_THREAD_H
#define BASE_IO_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* The thread receives no signal. Returns false if it cannot be created. */
bool thread_start(pthread_t *thread, void *(*run)(void *state), void *state);

/* Like sem_wait(), but a signal does not end it. */
void thread_await(sem_t *semaphore);

#endif
