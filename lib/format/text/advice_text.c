#include "format/text/advice_text.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/readable.h"
#include "model/advice.h"

enum { WIDTH = 79, INDENT = 3 };

#define SMALL_SHARE 0.01 /* parts below this on every device share one line */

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

static void put_right_aligned(struct buffer *out, int width, struct buffer *cell)
{
    const char *const text = buffer_string(cell);
    buffer_format(out, "%*s", width + (strstr(text, "µ") != NULL), text); /* µ has two bytes */
    buffer_free(cell);
}

static void put_mean(struct buffer *out, const struct budget_overview *overview, const char *label,
                     int64_t mean_ns)
{
    struct buffer cell = {0};
    buffer_format(out, "   %-21s", label);
    put_readable_time(&cell, mean_ns);
    put_right_aligned(out, 10, &cell);
    put_readable_share(&cell, (double)mean_ns / (double)MAX(overview->mean_elapsed_ns, 1));
    put_right_aligned(out, 7, &cell);
}

static void put_overview_row(struct buffer *out, const struct budget_overview *overview,
                             enum budget_part part)
{
    const struct budget_overview_row *const row = &overview->parts[part];
    struct buffer cell = {0};
    put_mean(out, overview, budget_part_label(part), row->mean_ns);
    if (overview->devices > 1) {
        put_readable_time(&cell, row->most_ns);
        buffer_add_string(out, "  most:");
        put_right_aligned(out, 9, &cell);
        if (row->most_rank != ABSENT)
            buffer_format(out, " on rank %" PRId64, row->most_rank);
        else if (row->most_device != ABSENT)
            buffer_format(out, " on device %" PRId64, row->most_device);
    }
    if (row->detail && part != BUDGET_COPY && part != BUDGET_DEVICE_STALL) {
        buffer_add_string(out, overview->devices > 1 ? "\n      mostly " : "  mostly ");
        put_paragraph(out, part <= BUDGET_OTHER_COMM ? "for " : "", row->detail);
    } else {
        buffer_add_char(out, '\n');
    }
}

static bool is_small(const struct budget_overview *overview, enum budget_part part)
{
    return (double)overview->parts[part].most_ns < SMALL_SHARE * (double)overview->mean_elapsed_ns;
}

static void put_overview_rows(struct buffer *out, const struct budget_overview *overview)
{
    int64_t small_ns = 0, small_parts = 0;
    for (enum budget_part part = BUDGET_COMPUTE + 1; part < BUDGET_PARTS; part++)
        small_parts += overview->parts[part].most_ns && is_small(overview, part);
    for (enum budget_part part = 0; part < BUDGET_PARTS; part++) {
        if (small_parts > 1 && part != BUDGET_COMPUTE && is_small(overview, part))
            small_ns = add_clamped(small_ns, overview->parts[part].mean_ns);
        else if (overview->parts[part].most_ns)
            put_overview_row(out, overview, part);
    }
    if (small_parts > 1) {
        put_mean(out, overview, text_format("%" PRId64 " smaller parts", small_parts)->bytes,
                 small_ns);
        buffer_add_char(out, '\n');
    }
}

void advice_text_put_overview(void *text, const struct budget_overview *overview)
{
    struct buffer *const out = &((struct advice_text *)text)->output.buffer;
    buffer_add_string(out, "Time budget of the run: ");
    put_readable_time(out, overview->mean_elapsed_ns);
    if (overview->most_steps) {
        buffer_add_string(out, " in ");
        if (overview->least_steps < overview->most_steps)
            buffer_add_string(out, "up to ");
        put_readable_count(out, overview->most_steps);
        buffer_add_string(out, overview->most_steps == 1 ? " step" : " steps");
    }
    if (overview->devices > 1) {
        buffer_add_string(out, ", as the mean of ");
        put_readable_count(out, overview->devices);
        buffer_add_string(out, overview->has_ranks ? " ranks" : " devices");
    }
    buffer_add_char(out, '\n');
    put_overview_rows(out, overview);
    buffer_add_char(out, '\n');
}

static void end_unchecked(struct advice_text *text)
{
    if (text->action)
        put_paragraph(&text->output.buffer, " - ",
                      text_format("%.*s, %.*s.", TEXT_MAX / 4, buffer_string(&text->purposes),
                                  TEXT_MAX / 4, text->action->bytes));
    text->action = NULL;
    buffer_free(&text->purposes);
}

/* Its sentence is "To PURPOSE, ACTION." Those with the same action become one sentence. */
static void put_unchecked(struct advice_text *text, const struct advice *advice)
{
    struct buffer *const out = &text->output.buffer;
    if (!text->findings && !text->unchecked)
        buffer_add_string(out, "The rules that could run found nothing to fix.\n");
    if (!text->unchecked++)
        buffer_add_string(out, "\nRules that could not run:\n");
    if (!text_equal(text->action, advice->cause))
        end_unchecked(text);
    const char *purpose = text_or(advice->text, "");
    const char *const action = advice->cause ? strstr(purpose, advice->cause->bytes) : NULL;
    if (!action || !text_starts_with(advice->text, "To ") ||
        action - purpose < (int)sizeof "To check, ") {
        put_paragraph(out, " - ", advice->text);
        return;
    }
    if (text->action) {
        const bool is_check = text_starts_with(advice->text, "To check ") &&
                              strncmp(text->purposes.bytes, purpose, strlen("To check ")) == 0;
        buffer_add_string(&text->purposes, is_check ? ", " : ", and to ");
        purpose += strlen(is_check ? "To check " : "To ");
    }
    buffer_add(&text->purposes, purpose, (size_t)(action - purpose) - strlen(", "));
    text->action = advice->cause;
}

static void put_all_clear(struct advice_text *text)
{
    if (!text->findings && !text->unchecked && !text->remarks)
        buffer_add_string(&text->output.buffer, "No rule found anything to fix.\n");
}

void advice_text_put(void *text, const struct advice *advice)
{
    struct advice_text *const self = text;
    struct buffer *const out = &self->output.buffer;
    const bool is_unchecked = text_is(advice->rule, "info_unchecked");
    if (!is_unchecked)
        end_unchecked(self);
    if (advice->stake_ns != ABSENT || advice_costs_memory(advice)) {
        buffer_format(out, "%s%" PRId64 ". ", self->findings ? "\n" : "", self->findings + 1);
        self->findings++;
        put_readable_time(out, advice->stake_ns);
        put_paragraph(
            out, advice_costs_memory(advice) ? "Memory at stake: " : " at stake: ", advice->rule);
        put_paragraph(out, "   ", advice->text);
        put_paragraph(out, "   ", advice->remedy);
    } else if (is_unchecked) {
        put_unchecked(self, advice);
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
    end_unchecked(text);
    if (!failed())
        put_all_clear(text);
    output_close(&text->output);
}
