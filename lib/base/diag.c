#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_MAX = 4096 };

static struct diag_handlers installed;
static bool has_failed, has_damage;
static char failure[MESSAGE_MAX];

void diag_install(struct diag_handlers handlers)
{
    installed = handlers;
    has_failed = has_damage = false;
    failure[0] = '\0';
}

__attribute__((format(printf, 1, 0))) static void report(const char *format, va_list arguments)
{
    char message[MESSAGE_MAX];
    vsnprintf(message, sizeof message, format, arguments);
    /* Names come from the input: keep them from breaking the line or driving a terminal. */
    for (char *c = message; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        if (byte == 0xC2 && ((unsigned char)c[1] & 0xE0) == 0x80)
            c[0] = c[1] = '?';
        else if (byte < ' ' || byte == 0x7F)
            *c = '?';
    }
    if (has_failed && !failure[0])
        memcpy(failure, message, strlen(message) + 1);
    if (installed.message)
        installed.message(message);
}

void diag_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
}

bool fail(const char *format, ...)
{
    if (has_failed)
        return false;
    has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    return false;
}

bool failed(void)
{
    return has_failed;
}

const char *diag_failure(void)
{
    return failure[0] ? failure : "a stage failed; its message is on stderr";
}

void fatal(const char *format, ...)
{
    has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments);
    va_end(arguments);
    if (installed.give_up)
        installed.give_up();
    abort();
}

void diag_mark_failed(void)
{
    has_failed = true;
}

void diag_mark_damaged(void)
{
    has_damage = true;
}

enum exit_status diag_status(void)
{
    if (has_failed)
        return EXIT_FAILED;
    return has_damage ? EXIT_DAMAGED : EXIT_DONE;
}
