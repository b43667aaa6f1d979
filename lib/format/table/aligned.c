#include "format/table/aligned.h"

#include <stdint.h>

#include "base/memory.h"

enum { PAGE_ROWS = 1000, PAGE_BYTES = 4 << 20, GAP = 2 };

struct column {
    size_t width;
    bool has_text, has_value;
};

struct aligned {
    struct buffer page; /* cells end with NUL, rows with a newline after that */
    size_t row_at, row_count;
    bool is_settled;
    struct column *columns;
    size_t column_count;
};

struct aligned *aligned_new(void)
{
    return xcalloc(1, sizeof(struct aligned));
}

struct buffer *aligned_row(struct aligned *aligned)
{
    return &aligned->page;
}

void aligned_put_text(struct buffer *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const uint8_t c = (uint8_t)bytes[i];
        if (c < ' ' || c == 0x7F)
            buffer_format(out, "\\x%02X", c);
        else if (c == 0xC2 && i + 1 < size && (uint8_t)bytes[i + 1] < 0xA0)
            buffer_format(out, "\\x%02X", (uint8_t)bytes[++i]);
        else
            buffer_add_char(out, (char)c);
    }
}

/* From U+3000 on, characters are mostly the wide ones of Chinese and its neighbours. */
static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (const uint8_t *c = (const uint8_t *)cell; *c; c++)
        width += (size_t)((*c & 0xC0) != 0x80) + (size_t)(*c >= 0xE3);
    return width;
}

static void measure_row(struct aligned *aligned)
{
    const char *cell = aligned->page.bytes + aligned->row_at;
    for (size_t i = 0; *cell != '\n'; i++, cell += strlen(cell) + 1) {
        if (i == aligned->column_count)
            (void)APPEND(aligned->columns, aligned->column_count);
        struct column *const column = &aligned->columns[i];
        if (aligned->is_settled)
            continue;
        column->width = MAX(column->width, width_of(cell));
        if (aligned->row_count && *cell) {
            column->has_value = true;
            column->has_text |= cell[strspn(cell, "0123456789.-+e")] && strcmp(cell, "N/A") != 0;
        }
    }
}

static void pad(struct buffer *out, size_t width)
{
    memset(buffer_extend(out, width), ' ', width);
}

static void write_page(struct aligned *aligned, struct output *output, bool hides_empty)
{
    struct buffer *const out = &output->buffer;
    for (const char *cell = aligned->page.bytes; cell < aligned->page.bytes + aligned->page.size;
         cell++) {
        size_t owed = 0; /* spaces are put off, so that no line ends in them */
        for (const struct column *column = aligned->columns; *cell != '\n';
             column++, cell += strlen(cell) + 1) {
            if (hides_empty && !column->has_value)
                continue;
            const size_t slack = column->width - MIN(width_of(cell), column->width);
            if (*cell) {
                pad(out, owed + (column->has_text ? 0 : slack));
                buffer_add_string(out, cell);
                owed = 0;
            }
            owed += GAP + (column->has_text || !*cell ? slack : 0);
        }
        buffer_add_char(out, '\n');
    }
    aligned->page.size = aligned->row_at = 0;
    aligned->is_settled = true;
    output_drain(output);
}

void aligned_end_row(struct aligned *aligned, struct output *output)
{
    buffer_add(&aligned->page, "\0\n", 2);
    measure_row(aligned);
    aligned->row_at = aligned->page.size;
    if (++aligned->row_count >= PAGE_ROWS || aligned->page.size >= PAGE_BYTES)
        write_page(aligned, output, false);
}

void aligned_finish(struct aligned *aligned, struct output *output)
{
    if (aligned->page.size && !failed())
        write_page(aligned, output, !aligned->is_settled && aligned->row_count > 1);
    buffer_free(&aligned->page);
    free(aligned->columns);
    free(aligned);
}
