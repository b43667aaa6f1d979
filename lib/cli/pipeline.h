/*
 * Runs programs from this program's folder as a pipeline, without a shell:
 *
 *     stage | stage | ... -+-> sink
 *                          +-> sink
 *
 * Sinks need a stage before them. It waits for every program. One failure makes the others fail
 * too, so only the first is reported. A signal that ends this process ends the programs first.
 * A zeroed pipeline is empty and ready to use.
 */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/diag.h"
#include "base/words.h"

#define ENDS_WITH_NULL __attribute__((sentinel))

struct command {
    int output_fd; /* for a sink or the last stage; stdout by default. The caller owns it */

    /* private */
    char **words;
    size_t word_count;
    bool is_sink;
    enum exit_status (*function)(void *state);
    void *state;
};

struct pipeline {
    struct command **commands;
    size_t count;

    int input_fd;               /* for the first stage; stdin by default. The caller owns it */
    bool may_fail;              /* a program's failure is printed, but is not this one's */
    bool hides_notes;           /* a program's messages are printed only if it fails */
    const char *remedy;         /* printed if the first stage fails */
    bool *saw_damage;           /* if not null, is set when a program exits with status 3 */
    const char *scratch_folder; /* removed if a signal ends the run */

    /* private */
    const char *input_name;
};

/*
 * Both take a program's name or path and its arguments, and copy them. Sinks come last. Each sink
 * receives everything that the last stage writes.
 */
struct command *pipeline_stage(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;
struct command *pipeline_sink(struct pipeline *pipeline, const char *program, ...) ENDS_WITH_NULL;

/* A stage that is a function of this program. It runs in a forked process. */
void pipeline_function(struct pipeline *pipeline, const char *name,
                       enum exit_status (*function)(void *state), void *state);

/*
 * Adds stages or sinks from a list. A word that starts with '-' is an option of the program before
 * it, and any other word is a program.
 */
void pipeline_add_words(struct pipeline *pipeline, struct words words, bool are_sinks);

/* Empties the pipeline into such a list, and adds each word to the command as FLAG=WORD. */
void pipeline_move_to_flags(struct pipeline *pipeline, struct command *command, const char *flag);

/* Makes the stages after the first name these operands in their messages, and not "stdin". */
void pipeline_name_input(struct pipeline *pipeline, struct words operands);

/* One more argument. */
void command_add(struct command *command, const char *format, ...) PRINTF_LIKE(2);

/*
 * Returns whether the pipeline succeeded, and leaves it empty. Its failure or damage is reported as
 * that of this process (diag.h).
 */
bool pipeline_run(struct pipeline *pipeline);

/* The same, but returns the exit status for this process. It is 2 if any program's was. */
enum exit_status pipeline_status(struct pipeline *pipeline);

#endif
