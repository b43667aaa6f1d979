/*
 * Diagnostics. The library never prints or exits: it reports here, and the program decides
 * what happens through the handlers it installs (program.h installs the usual ones).
 *
 * Messages read "file: offset: what; what to do", without the program's name or a newline.
 * A failure is sticky: the first one is reported, and loops stop by asking failed().
 */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_DAMAGED = 3, /* output written and kept, but bytes of the input were lost */
};

struct diag_handlers {
    void (*message)(const char *text);
    void (*give_up)(void); /* must not return */
};

/* Also forgets any earlier failure or damage. Null handlers stay silent, and abort. */
void diag_install(struct diag_handlers handlers);

/* Something the user should know that does not change the exit status. */
void diag_note(const char *format, ...) PRINTF_LIKE(1);

/* Always returns false, so that callers can `return fail(...)`. */
bool fail(const char *format, ...) PRINTF_LIKE(1);
bool failed(void);
const char *diag_failure(void); /* its message */

/* For what no caller can fix: no memory, or no room to spill. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* A failure that another program has already reported. */
void diag_mark_failed(void);

void diag_mark_damaged(void);
enum exit_status diag_status(void);

#endif
