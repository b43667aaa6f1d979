/* For pipelines and workers: starts a child process, and relays its messages. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <sys/types.h>

#include "base/diag.h"
#include "base/map.h"

/*
 * As fork(), but the child has none of this process's signal handlers, and gets SIGTERM when this
 * process dies. `*pid` is set before any handler can run. It is 0 in the child and after a failure.
 * Returns whether this is the child.
 */
bool child_fork(volatile pid_t *pid, const char *name);

/* Ends a process that is done before it returns to main(). */
_Noreturn void child_exit(enum exit_status status);

/* Returns a file for a child's stderr, which the caller must close(). */
int child_log_open(void);

/*
 * Copies the log to stderr. It leaves out the lines that, after their first `skip` bytes, another
 * `sender` has put into `seen_lines`, which may be null.
 */
void child_log_relay(int fd, size_t skip, struct map *seen_lines, const void *sender);

/* These take a status from waitpid(). A kept child has written its output, perhaps with damage. */
bool child_is_kept(int status);
bool child_lost_reader(int status);

/* Fails, and says how the child died. `status` is from waitpid(). */
void child_fail_died(const char *name, int status);

#endif
