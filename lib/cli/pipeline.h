/*
 * Runs the programs that stand beside this one as a pipeline, without a shell:
 *
 *     stage | stage | ... -+-> sink
 *                          +-> sink
 *
 * Every program is awaited. One failure takes the others with it, so only the first is heard.
 * A signal that ends this process ends them first. A zeroed pipeline is empty and ready.
 */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/diag.h"

#define ENDS_WITH_NULL __attribute__((sentinel))

struct command {
    int output_fd; /* for a sink or the last stage; stdout unless changed. It stays the caller's */

    /* private */
    char **words;
    size_t word_count;
    bool is_sink;
};

struct pipeline {
    struct command **commands;
    size_t count;

    int input_fd;          /* for the first stage; stdin unless changed. It stays the caller's */
    bool may_fail;         /* a program's failure is heard, but does not become ours */
    bool hides_notes;      /* programs are heard only if they fail */
    const char *remedy;    /* said if the first stage fails */
    bool *saw_usage_error; /* if not null, is set when a program exits with status 2 */
    const char *scratch_folder; /* removed if a signal ends the run */
};

/*
 * Both take a program's name and its arguments, which are copied.
 * Sinks come last, and each gets all that the last stage writes.
 */
struct command *pipeline_stage(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;
struct command *pipeline_sink(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;

/* One more argument. */
void command_add(struct command *command, const char *format, ...) PRINTF_LIKE(2);

/* Returns whether it succeeded, and leaves it empty. Its failure or damage becomes this process's
 * (diag.h). */
bool pipeline_run(struct pipeline *pipeline);

#endif
