#include "format/table/sheet.h"

#include <csv.h>

#include "base/memory.h"
#include "format/table/aligned.h"
#include "format/table/json_row.h"

static struct buffer *row_buffer(struct sheet *sheet)
{
    if (sheet->style == SHEET_JSON)
        return &sheet->row;
    return sheet->aligned ? aligned_row(sheet->aligned) : &sheet->output.buffer;
}

void sheet_open(struct sheet *sheet, const char *path, enum sheet_style style)
{
    *sheet = (struct sheet){.style = style, .path = path ? xstrdup(path) : NULL};
    sheet->separator = style == SHEET_CSV ? ',' : '\0';
    sheet->aligned = style == SHEET_ALIGNED ? aligned_new() : NULL;
    sheet->cells = row_buffer(sheet);
}

static char *slice_path(const struct sheet *sheet, size_t slice)
{
    const char *const stamp = strrchr(sheet->path, '_');
    return xformat("%.*s_slice_%zu%s", (int)(stamp - sheet->path), sheet->path, slice, stamp);
}

/* Opens the file, and puts the headings ahead of the row at hand. */
static void start_output(struct sheet *sheet)
{
    struct buffer first_row = *sheet->cells;
    *sheet->cells = (struct buffer){0};
    const bool is_slice = sheet->path && sheet->full_count;
    char *const path = is_slice ? slice_path(sheet, sheet->full_count) : NULL;
    sheet->is_open = output_open(&sheet->output, path ? path : sheet->path);
    free(path);
    if (sheet->style != SHEET_JSON)
        buffer_add(sheet->cells, sheet->headings.bytes, sheet->headings.size);
    if (sheet->aligned)
        aligned_end_row(sheet->aligned, &sheet->output);
    else
        buffer_add_char(&sheet->output.buffer, sheet->style == SHEET_JSON ? '[' : '\n');
    buffer_add(sheet->cells, first_row.bytes, first_row.size);
    buffer_free(&first_row);
}

static void end_full_file(struct sheet *sheet)
{
    *APPEND(sheet->full_files, sheet->full_count) = sheet->output.draft;
    sheet->output.draft = NULL;
    output_close(&sheet->output);
    sheet->is_open = false;
}

static void finish_slices(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->full_count; i++) {
        if (sheet->full_files[i])
            draft_finish(sheet->full_files[i]);
    }
    free(sheet->full_files);
}

bool sheet_close(struct sheet *sheet)
{
    if (!sheet->row_count && !sheet->path && sheet->headings.size && !failed())
        start_output(sheet);
    if (sheet->aligned)
        aligned_finish(sheet->aligned, &sheet->output);
    if (sheet->style == SHEET_JSON && !failed())
        buffer_add_string(&sheet->output.buffer, "\n]\n");
    if (sheet->is_open)
        output_close(&sheet->output);
    finish_slices(sheet);
    buffer_free(&sheet->output.buffer);
    buffer_free(&sheet->headings);
    buffer_free(&sheet->new_headings);
    buffer_free(&sheet->row);
    free(sheet->path);
    return !failed();
}

void sheet_begin_headings(struct sheet *sheet)
{
    sheet->new_headings.size = 0;
    sheet->cells = &sheet->new_headings;
}

void sheet_end_headings(struct sheet *sheet)
{
    const struct buffer *const fresh = &sheet->new_headings;
    if (sheet->row_count && (fresh->size != sheet->headings.size ||
                             memcmp(fresh->bytes, sheet->headings.bytes, fresh->size) != 0))
        fail("%s: the captures have different columns, so they do not fit one table; export them "
             "apart",
             sheet->path ? sheet->path : "stdout");
    sheet->headings.size = 0;
    buffer_add(&sheet->headings, fresh->bytes, fresh->size);
    sheet->cells = row_buffer(sheet);
    sheet->is_inside_row = false;
}

void sheet_list(struct sheet *sheet, const char *items)
{
    for (const char *end = items; *end; items = end + 1) {
        end = items + strcspn(items, ",");
        buffer_add(sheet_cell(sheet), items, (size_t)(end - items));
    }
}

static inline bool starts_like_formula(const char *bytes)
{
    return *bytes == '=' || *bytes == '+' || *bytes == '-' || *bytes == '@' || *bytes == '\t' ||
           *bytes == '\r';
}

void sheet_bytes(struct sheet *sheet, const char *bytes, size_t size)
{
    struct buffer *const out = sheet_cell(sheet);
    if (sheet->aligned) {
        aligned_put_text(out, bytes, size);
        return;
    }
    if (sheet->style == SHEET_JSON) {
        json_row_put_text(out, bytes, size);
        return;
    }
    const size_t room = 2 * size + 2, guard = size && starts_like_formula(bytes);
    char *const at = buffer_reserve(out, room + guard);
    out->size += guard + csv_write(at + guard, room, bytes, size);
    if (guard) {
        at[0] = '"';
        at[1] = '\'';
    }
}

void sheet_present_text(struct sheet *sheet, const struct text *text)
{
    if (text->traits & TEXT_NEEDS_CSV_QUOTES || sheet->style == SHEET_JSON ||
        starts_like_formula(text->bytes))
        sheet_bytes(sheet, text->bytes, text->size);
    else
        buffer_commit(sheet->cells, write_text(sheet_cell_room(sheet, text_room(text)), text));
}

void sheet_value(struct sheet *sheet, struct value value, const char *absent)
{
    if (!value.type)
        sheet_word(sheet, absent);
    else if (type_is_text(value.type))
        sheet_text(sheet, value.as.text, absent);
    else if (value.type == TYPE_BOOL)
        sheet_word(sheet, value.as.integer ? "true" : "false");
    else if (value.type == TYPE_INT)
        put_int(sheet_cell(sheet), value.as.integer);
    else if (sheet->aligned && fabs(value.as.real) >= 0.001)
        put_fixed(sheet_cell(sheet), value.as.real, 4);
    else
        put_real(sheet_cell(sheet), value.as.real);
}

void sheet_end_row(struct sheet *sheet)
{
    const int64_t limit = sheet->rows_per_file;
    sheet->is_inside_row = false;
    if (!sheet->is_open && !failed())
        start_output(sheet);
    sheet->row_count++;
    if (!sheet->is_open) {
        sheet->cells->size = 0;
    } else if (sheet->aligned) {
        aligned_end_row(sheet->aligned, &sheet->output);
    } else if (sheet->style == SHEET_JSON) {
        buffer_add_string(&sheet->output.buffer, sheet->row_count > 1 ? ",\n" : "\n");
        json_row_put(&sheet->output.buffer, &sheet->headings, &sheet->row);
        sheet->row.size = 0;
        output_drain(&sheet->output);
    } else {
        buffer_add_char(sheet->cells, '\n');
        output_drain(&sheet->output);
        if (limit && sheet->row_count % limit == 0)
            end_full_file(sheet);
    }
}
