#include "format/text/diff_text.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/readable.h"

static void end_table(struct diff_text *text)
{
    if (!text->scope)
        return;
    if (text->shown)
        table_writer_close(&text->table_writer);
    struct output out;
    output_open_fd(&out, STDOUT_FILENO);
    if (text_is(text->scope, "op") || text_is(text->scope, "step")) {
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
    struct table_writer *const table_writer = &text->table_writer;
    text->per_step = first->per_step == true;
    table_writer_open(table_writer, NULL, TABLE_STYLE_ALIGNED);
    table_writer_begin_headings(table_writer);
    table_writer_list(table_writer, "verdict,A,B,delta,change");
    const bool is_memory = text_is(first->scope, "memory");
    table_writer_word(table_writer, is_memory ? "memory of the whole run" : "noise");
    if (text_is(first->scope, "op")) {
        table_writer_word(table_writer, "calls");
        for (size_t i = 0; i < text->key_count; i++)
            table_writer_text(table_writer, text->keys[i], "");
    } else if (text_is(first->scope, "step")) {
        table_writer_word(table_writer, "step");
    } else if (!is_memory) {
        table_writer_word(table_writer, text->per_step ? "per step" : "whole run");
    }
    table_writer_end_headings(table_writer);
}

static void put_figures(struct table_writer *table_writer, const struct change *change)
{
    table_writer_text(table_writer, change->verdict, "");
    const bool is_memory = text_is(change->scope, "memory");
    void (*const put)(struct buffer *, int64_t) = is_memory ? put_readable_size : put_readable_time;
    const int64_t delta = is_memory ? change->delta_bytes : change->delta_ns;
    put(table_writer_cell(table_writer), is_memory ? change->a_bytes : change->a_ns);
    put(table_writer_cell(table_writer), is_memory ? change->b_bytes : change->b_ns);
    table_writer_word(table_writer, delta > 0 ? "+" : "");
    put(table_writer->cells, delta);
    table_writer_word(table_writer, change->change > 0 ? "+" : "");
    put_readable_share(table_writer->cells, change->change);
    if (is_memory)
        return;
    table_writer_word(table_writer, isfinite(change->noise) ? "±" : "");
    put_readable_share(table_writer->cells, change->noise);
}

static void put_op(struct diff_text *text, const struct change *change)
{
    struct table_writer *const table_writer = &text->table_writer;
    put_int(table_writer_cell(table_writer), change->a_count);
    if (change->b_count != change->a_count)
        buffer_format(table_writer->cells, " to %" PRId64, change->b_count);
    const struct kind *const kind = kind_get(KIND_CHANGE);
    for (size_t i = 0; i < text->key_count; i++)
        table_writer_value(table_writer,
                           record_value(kind, &change->head, kind_find_slot(kind, text->keys[i])),
                           "");
}

static void put_phase(const char *phase)
{
    struct output out;
    output_open_fd(&out, STDOUT_FILENO);
    buffer_format(&out.buffer, "Phase: %s\n\n", phase);
    output_close(&out);
}

void diff_text_put(void *context, const struct change *change)
{
    struct diff_text *const text = context;
    if (text->phase && !text->scope)
        put_phase(text->phase);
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
    put_figures(&text->table_writer, change);
    if (change->measure)
        buffer_format(table_writer_cell(&text->table_writer), "%s%s", change->measure->bytes,
                      text->per_step && change->per_step != true ? " (whole run)" : "");
    else if (change->step != ABSENT)
        table_writer_int(&text->table_writer, change->step, "");
    else
        put_op(text, change);
    table_writer_end_row(&text->table_writer);
}

void diff_text_finish(struct diff_text *text)
{
    end_table(text);
}
