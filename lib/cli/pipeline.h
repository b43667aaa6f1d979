/*
 * Runs programs from this program's folder as a pipeline, without a shell:
 *
 *     stage | stage | ... -+-> sink
 *                          +-> sink
 *
 * It waits for every program. One failure makes the others fail too, so only the first is reported.
 * A signal that ends this process ends the programs first. A zeroed pipeline is empty and ready to
 * use.
 */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/diag.h"

#define ENDS_WITH_NULL __attribute__((sentinel))

struct command {
    int output_fd; /* for a sink or the last stage; stdout by default. The caller owns it */

    /* private */
    char **words;
    size_t word_count;
    bool is_sink;
};

struct pipeline {
    struct command **commands;
    size_t count;

    int input_fd;               /* for the first stage; stdin by default. The caller owns it */
    bool may_fail;              /* a program's failure is printed, but is not this one's */
    bool hides_notes;           /* a program's messages are printed only if it fails */
    const char *remedy;         /* printed if the first stage fails */
    bool *saw_usage_error;      /* if not null, is set when a program exits with status 2 */
    bool *saw_damage;           /* likewise for status 3 */
    const char *scratch_folder; /* removed if a signal ends the run */
};

/*
 * Both take a program's name and its arguments, and copy them. Sinks come last. Each sink receives
 * everything that the last stage writes.
 */
struct command *pipeline_stage(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;
struct command *pipeline_sink(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;

/* One more argument. */
void command_add(struct command *command, const char *format, ...) PRINTF_LIKE(2);

/*
 * Returns whether the pipeline succeeded, and leaves it empty. Its failure or damage is reported as
 * that of this process (diag.h).
 */
bool pipeline_run(struct pipeline *pipeline);

#endif
