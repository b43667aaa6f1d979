/*
 * Pipes, and their size. Large ones save context switches. But Linux gives a user 16,384 pages for
 * all pipes, and after that only very small pipes. So pipelines that run at once share that space.
 */
#ifndef BASE_IO_PIPE_H
#define BASE_IO_PIPE_H

#include <stdbool.h>
#include <stddef.h>

/* It does nothing to a descriptor that is not a pipe. */
void pipe_enlarge(int fd);

/* Says how many pipelines run at once. It holds for this process and the programs it starts. */
void pipes_share(size_t pipelines);

/* Moves bytes that one pipe already holds to another. Returns false if that has no reader. */
bool pipe_move(int from, int to, size_t size);

#endif
