#include "derive/comm/outlet.h"

#include <stdarg.h>
#include <stdio.h>

void outlet_note(const struct outlet *outlet, const char *code, int64_t count, const char *format,
                 ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(message, sizeof message, format, arguments) < 0)
        message[0] = '\0';
    va_end(arguments);
    struct note note = note_blank;
    note.code = text_of(code);
    note.text = text_of(message);
    note.count = count;
    note.damage = false;
    diag_note("%s: %s", text_or(outlet->scene->capture->name, "input"), message);
    outlet_put(outlet, &note.head);
}
