/*
 * Runs numbered workers side by side, each in a forked process. Their stdout and their messages
 * come out in the order of their numbers, so no byte depends on how many run at once. A signal that
 * ends this process ends the workers first.
 */
#ifndef CLI_WORKERS_H
#define CLI_WORKERS_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

/* The flag, for a program's table. */
#define WORKERS_FLAG(limit)                                                                        \
    {                                                                                              \
        'P', "parallel", "N", "work on N captures at once (default: one for each core)",           \
            .text = &(limit)                                                                       \
    }

/* Takes the flag's value, or null for the default. A wrong value is a usage error. */
size_t workers_limit(const char *value);

struct workers {
    size_t count, limit;
    enum exit_status (*run)(void *state, size_t index);
    void *state;
    /*
     * Output that waits for its turn is kept in $TMPDIR, for at most `limit` workers. The first
     * failure ends the run. Such a worker may be run twice, so it must have no other effect.
     * Without this, a failed worker does not stop the others.
     */
    bool writes_stdout;
};

/*
 * Returns the worst status, from worst to best 2, 1, 3, 0, and does not record it (diag.h). A
 * single worker runs in this process.
 */
enum exit_status workers_run(const struct workers *workers);

#endif
