#include "format/table/table_writer.h"

#include <csv.h>

#include "base/memory.h"
#include "format/table/aligned.h"
#include "format/table/json_row.h"

static struct buffer *row_buffer(struct table_writer *writer)
{
    if (writer->style == TABLE_STYLE_JSON)
        return &writer->row;
    return writer->aligned ? aligned_row(writer->aligned) : &writer->output.buffer;
}

void table_writer_open(struct table_writer *writer, const char *path, enum table_style style)
{
    *writer = (struct table_writer){.style = style, .path = path ? xstrdup(path) : NULL};
    writer->separator = style == TABLE_STYLE_CSV ? ',' : '\0';
    writer->aligned = style == TABLE_STYLE_ALIGNED ? aligned_new() : NULL;
    writer->cells = row_buffer(writer);
}

static char *slice_path(const struct table_writer *writer, size_t slice)
{
    const char *const file_date = strrchr(writer->path, '_');
    return xformat("%.*s_slice_%zu%s", (int)(file_date - writer->path), writer->path, slice,
                   file_date);
}

/* Opens the file, and puts the headings before the current row. */
static void start_output(struct table_writer *writer)
{
    struct buffer first_row = *writer->cells;
    *writer->cells = (struct buffer){0};
    const bool is_slice = writer->path && writer->full_count;
    char *const path = is_slice ? slice_path(writer, writer->full_count) : NULL;
    writer->is_open = output_open(&writer->output, path ? path : writer->path);
    free(path);
    if (writer->style != TABLE_STYLE_JSON)
        buffer_add(writer->cells, writer->headings.bytes, writer->headings.size);
    if (writer->aligned)
        aligned_end_row(writer->aligned, &writer->output);
    else
        buffer_add_char(&writer->output.buffer, writer->style == TABLE_STYLE_JSON ? '[' : '\n');
    buffer_add(writer->cells, first_row.bytes, first_row.size);
    buffer_free(&first_row);
}

static void end_full_file(struct table_writer *writer)
{
    *APPEND(writer->full_files, writer->full_count) = writer->output.temp_file;
    writer->output.temp_file = NULL;
    output_close(&writer->output);
    writer->is_open = false;
}

static void finish_slices(struct table_writer *writer)
{
    for (size_t i = 0; i < writer->full_count; i++) {
        if (writer->full_files[i])
            temp_file_finish(writer->full_files[i]);
    }
    free(writer->full_files);
}

bool table_writer_close(struct table_writer *writer)
{
    if (!writer->row_count && !writer->path && writer->headings.size && !failed())
        start_output(writer);
    if (writer->aligned)
        aligned_finish(writer->aligned, &writer->output);
    if (writer->style == TABLE_STYLE_JSON && !failed())
        buffer_add_string(&writer->output.buffer, "\n]\n");
    if (writer->is_open)
        output_close(&writer->output);
    finish_slices(writer);
    buffer_free(&writer->output.buffer);
    buffer_free(&writer->headings);
    buffer_free(&writer->new_headings);
    buffer_free(&writer->row);
    free(writer->path);
    return !failed();
}

void table_writer_begin_headings(struct table_writer *writer)
{
    writer->new_headings.size = 0;
    writer->cells = &writer->new_headings;
}

void table_writer_end_headings(struct table_writer *writer)
{
    const struct buffer *const fresh = &writer->new_headings;
    if (writer->row_count && (fresh->size != writer->headings.size ||
                              memcmp(fresh->bytes, writer->headings.bytes, fresh->size) != 0))
        fail("%s: the captures have different columns, so they do not fit one table; export them "
             "separately",
             writer->path ? writer->path : "stdout");
    writer->headings.size = 0;
    buffer_add(&writer->headings, fresh->bytes, fresh->size);
    writer->cells = row_buffer(writer);
    writer->is_inside_row = false;
}

void table_writer_list(struct table_writer *writer, const char *items)
{
    for (const char *end = items; *end; items = end + 1) {
        end = items + strcspn(items, ",");
        buffer_add(table_writer_cell(writer), items, (size_t)(end - items));
    }
}

static inline bool starts_like_formula(const char *bytes)
{
    return *bytes == '=' || *bytes == '+' || *bytes == '-' || *bytes == '@' || *bytes == '\t' ||
           *bytes == '\r';
}

void table_writer_bytes(struct table_writer *writer, const char *bytes, size_t size)
{
    struct buffer *const out = table_writer_cell(writer);
    if (writer->aligned) {
        aligned_put_text(out, bytes, size);
        return;
    }
    if (writer->style == TABLE_STYLE_JSON) {
        json_row_put_text(out, bytes, size);
        return;
    }
    const size_t room = 2 * size + 2, guard = size && starts_like_formula(bytes);
    char *const at = buffer_reserve(out, room + guard);
    if (size && !guard && !memchr(bytes, '"', size)) { /* as libcsv would, but not byte by byte */
        buffer_commit(out, write_string(write_bytes(write_string(at, "\""), bytes, size), "\""));
        return;
    }
    out->size += guard + csv_write(at + guard, room, bytes, size);
    if (guard) {
        at[0] = '"';
        at[1] = '\'';
    }
}

void table_writer_present_text(struct table_writer *writer, const struct text *text)
{
    if (text->traits & TEXT_NEEDS_CSV_QUOTES || writer->style == TABLE_STYLE_JSON ||
        starts_like_formula(text->bytes))
        table_writer_bytes(writer, text->bytes, text->size);
    else
        buffer_commit(writer->cells,
                      write_text(table_writer_cell_room(writer, text_room(text)), text));
}

void table_writer_value(struct table_writer *writer, struct value value, const char *absent)
{
    if (!value.type)
        table_writer_word(writer, absent);
    else if (type_is_text(value.type))
        table_writer_text(writer, value.as.text, absent);
    else if (value.type == TYPE_BOOL)
        table_writer_word(writer, value.as.integer ? "true" : "false");
    else if (value.type == TYPE_INT)
        put_int(table_writer_cell(writer), value.as.integer);
    else if (writer->aligned && fabs(value.as.real) >= 0.001)
        put_fixed(table_writer_cell(writer), value.as.real, 4);
    else
        put_real(table_writer_cell(writer), value.as.real);
}

void table_writer_end_row(struct table_writer *writer)
{
    const int64_t limit = writer->rows_per_file;
    writer->is_inside_row = false;
    if (!writer->is_open && !failed())
        start_output(writer);
    writer->row_count++;
    if (!writer->is_open) {
        writer->cells->size = 0;
    } else if (writer->aligned) {
        aligned_end_row(writer->aligned, &writer->output);
    } else if (writer->style == TABLE_STYLE_JSON) {
        buffer_add_string(&writer->output.buffer, writer->row_count > 1 ? ",\n" : "\n");
        json_row_put(&writer->output.buffer, &writer->headings, &writer->row);
        writer->row.size = 0;
        output_drain(&writer->output);
    } else {
        buffer_add_char(writer->cells, '\n');
        output_drain(&writer->output);
        if (limit && writer->row_count % limit == 0)
            end_full_file(writer);
    }
}
