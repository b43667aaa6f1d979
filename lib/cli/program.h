/*
 * The common start of every main(): flags, --help, --version, messages on stderr, and the removal
 * of unfinished files on a signal. This is the only part of lib/ that prints or exits. Only cmd/
 * may call it.
 */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"
#include "base/words.h"

/* Exactly one target is set. Flags are never abbreviated, so a new one breaks no script. */
struct flag {
    char letter;          /* or 0 */
    const char *name;     /* without the dashes */
    const char *argument; /* its name in the help; null for a switch */
    const char *help;
    bool *on;
    const char **text;
    int64_t *integer;
    struct words *list; /* comma-separated items; the flag may be repeated */
    struct words *each; /* whole arguments; the flag may be repeated */
};

struct program {
    const char *name;
    const char *operands;                     /* as the usage line shows them */
    const char *summary;                      /* a sentence or two */
    const char *examples;                     /* indented lines */
    const struct flag *flags;                 /* ends with a zeroed one */
    void (*on_usage_error)(const char *what); /* optional; called before the exit */
};

/* Returns the operands. Exits by itself after --help, --version or a usage error. */
struct words program_start(const struct program *program, int argc, char **argv);

_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1);

/* Draws a progress bar on stderr, if that is a terminal and the work has taken some time. */
void program_progress(const char *what, int64_t done, int64_t total);

/* The same for a number of captures, in a process that writes a stream or only files. */
void program_count_progress(int64_t done, int64_t total, bool writes_stdout);

/* Erases the bar, before something else is written to stderr. */
void program_clear_progress(void);

/* For a forked process that goes on in this program, once it has its own stdout and stderr. */
void program_enter_child(void);

/* Returns the exit status for main(). */
int program_finish(void);

#endif
