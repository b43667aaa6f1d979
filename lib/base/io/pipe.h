/*
 * The size of pipes. Large ones save context switches. But Linux gives a user 16,384 pages for all
 * pipes, and after that only very small pipes. So pipelines that run at once share that space.
 */
#ifndef BASE_IO_PIPE_H
#define BASE_IO_PIPE_H

#include <stddef.h>

/* It does nothing to a descriptor that is not a pipe. */
void pipe_enlarge(int fd);

/* Says how many pipelines run at once. It holds for this process and the programs it starts. */
void pipes_share(size_t pipelines);

#endif
