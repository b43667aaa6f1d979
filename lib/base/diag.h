/*
 * Diagnostics. The library never prints or exits: it reports here, and the program decides what
 * happens through the handlers it installs (program.h installs the usual ones).
 *
 * Messages read "file: offset: what; what to do", without the program's name or a newline. A
 * failure stays set. Only the first one is reported, and loops check failed() to stop.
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

/*
 * It also clears any earlier failure or damage. With null handlers, nothing is printed and giving
 * up aborts.
 */
void diag_install(struct diag_handlers handlers);

/* Reports something that the user should know. It does not change the exit status. */
void diag_note(const char *format, ...) PRINTF_LIKE(1);

/* Always returns false, so that callers can `return fail(...)`. */
bool fail(const char *format, ...) PRINTF_LIKE(1);
bool failed(void);
const char *diag_failure(void); /* its message */

/* For errors that no caller can handle: no memory, or no disk space to spill. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* Records a failure that another program has already reported. */
void diag_mark_failed(void);

void diag_mark_damaged(void);
enum exit_status diag_status(void);

#endif
