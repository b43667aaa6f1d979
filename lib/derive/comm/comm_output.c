#include "derive/comm/comm_output.h"

#include <stdarg.h>
#include <stdio.h>

void comm_output_note(const struct comm_output *comm_output, const char *code, int64_t count,
                      const char *format, ...)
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
    diag_note("%s: %s", text_or(comm_output->context->capture->name, "input"), message);
    comm_output_put(comm_output, &note.head);
}
