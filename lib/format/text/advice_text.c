#include "format/text/advice_text.h"

#include <inttypes.h>

#include "base/readable.h"

enum { WIDTH = 79, INDENT = 3 };

/* Indented and wrapped. Names come from the input, and must not drive the terminal. */
static void put_paragraph(struct buffer *out, const char *lead, const struct text *text)
{
    if (!text)
        return;
    buffer_add_string(out, lead);
    size_t column = INDENT;
    for (const char *word = text->bytes; *word; word += *word == ' ') {
        const size_t size = strcspn(word, " ");
        if (column > INDENT) {
            const bool fits = column + 1 + size <= WIDTH;
            buffer_add_string(out, fits ? " " : "\n   ");
            column = fits ? column + 1 : INDENT;
        }
        for (const char *const end = word + size; word < end; word++, column++)
            buffer_add(out, (unsigned char)*word < ' ' || *word == 0x7f ? "?" : word, 1);
    }
    buffer_add_char(out, '\n');
}

static void put_all_clear(struct advice_text *text)
{
    if (!text->findings && !text->remarks)
        buffer_add_string(&text->output.buffer, "No rule found anything to fix.\n");
}

void advice_text_put(void *text, const struct advice *advice)
{
    struct advice_text *const self = text;
    struct buffer *const out = &self->output.buffer;
    if (advice->stake_ns != ABSENT) {
        buffer_format(out, "%s%" PRId64 ". ", self->findings ? "\n" : "", self->findings + 1);
        self->findings++;
        put_readable_time(out, advice->stake_ns);
        put_paragraph(out, " at stake: ", advice->rule);
        put_paragraph(out, "   ", advice->text);
        put_paragraph(out, "   ", advice->remedy);
    } else if (!self->omits_input || !text_starts_with(advice->rule, "input_")) {
        put_all_clear(self);
        if (!self->remarks++)
            buffer_add_string(out, "\nFor information:\n");
        put_paragraph(out, " - ", advice->text);
    }
    output_drain(&self->output);
}

void advice_text_finish(struct advice_text *text)
{
    if (!failed())
        put_all_clear(text);
    output_close(&text->output);
}
