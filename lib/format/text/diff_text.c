#include "format/text/diff_text.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/readable.h"

static void end_table(struct diff_text *text)
{
    if (!text->scope)
        return;
    if (text->shown)
        sheet_close(&text->sheet);
    struct output out;
    output_open_fd(&out, STDOUT_FILENO);
    if (!text_is(text->scope, "run")) {
        buffer_format(&out.buffer, "%ss: %" PRId64 " changed", text->scope->bytes, text->changed);
        if (text->changed > text->limit)
            buffer_format(&out.buffer, " (-n shows more than %" PRId64 ")", text->limit);
        buffer_format(&out.buffer, ", %" PRId64 " the same within noise\n", text->same);
    }
    buffer_add_char(&out.buffer, '\n');
    output_close(&out);
}

static void begin_table(struct diff_text *text, const struct change *first)
{
    struct sheet *const sheet = &text->sheet;
    sheet_open(sheet, NULL, SHEET_ALIGNED);
    sheet_begin_headings(sheet);
    sheet_list(sheet, "verdict,A,B,delta,change,noise");
    if (text_is(first->scope, "op")) {
        sheet_word(sheet, "calls");
        for (size_t i = 0; i < text->key_count; i++)
            sheet_text(sheet, text->keys[i], "");
    } else if (text_is(first->scope, "step")) {
        sheet_word(sheet, "step");
    } else {
        sheet_word(sheet, first->per_step == true ? "per step" : "whole run");
    }
    sheet_end_headings(sheet);
}

static void put_figures(struct sheet *sheet, const struct change *change)
{
    sheet_text(sheet, change->verdict, "");
    put_readable_time(sheet_cell(sheet), change->a_ns);
    put_readable_time(sheet_cell(sheet), change->b_ns);
    sheet_word(sheet, change->delta_ns > 0 ? "+" : "");
    put_readable_time(sheet->cells, change->delta_ns);
    sheet_word(sheet, change->change > 0 ? "+" : "");
    put_readable_share(sheet->cells, change->change);
    sheet_word(sheet, isfinite(change->noise) ? "±" : "");
    put_readable_share(sheet->cells, change->noise);
}

static void put_op(struct diff_text *text, const struct change *change)
{
    struct sheet *const sheet = &text->sheet;
    put_int(sheet_cell(sheet), change->a_count);
    if (change->b_count != change->a_count)
        buffer_format(sheet->cells, " to %" PRId64, change->b_count);
    const struct kind *const kind = kind_get(KIND_CHANGE);
    for (size_t i = 0; i < text->key_count; i++)
        sheet_value(sheet, record_value(kind, &change->head, kind_find_slot(kind, text->keys[i])),
                    "");
}

void diff_text_put(void *context, const struct change *change)
{
    struct diff_text *const text = context;
    if (!text_equal(text->scope, change->scope)) {
        end_table(text);
        text->scope = change->scope;
        text->changed = text->same = text->shown = 0;
    }
    if (!change->measure && text_is(change->verdict, "same")) {
        text->same++;
        return;
    }
    if (!change->measure && ++text->changed > text->limit)
        return;
    if (!text->shown++)
        begin_table(text, change);
    put_figures(&text->sheet, change);
    if (change->measure)
        sheet_text(&text->sheet, change->measure, "");
    else if (change->step != ABSENT)
        sheet_int(&text->sheet, change->step, "");
    else
        put_op(text, change);
    sheet_end_row(&text->sheet);
}

void diff_text_finish(struct diff_text *text)
{
    end_table(text);
}
