/*
 * A table on its way out, cell by cell: as CSV, as JSON, or lined up for a terminal.
 * Text stays text: it is quoted as needed, a spreadsheet will not take it for a formula,
 * and a terminal will not take it for a command. A file is made only once it has a row.
 */
#ifndef FORMAT_TABLE_SHEET_H
#define FORMAT_TABLE_SHEET_H

#include "base/digits.h"
#include "base/io/output.h"
#include "stream/record.h"

enum sheet_style { SHEET_CSV, SHEET_ALIGNED, SHEET_JSON /* an array of an object for each row */ };

struct sheet {
    enum sheet_style style;
    int64_t row_count;
    /* If set after opening STEM_STAMP.csv, further rows go to STEM_slice_1_STAMP.csv and so on. */
    int64_t rows_per_file;

    /* private */
    char *path;
    struct output output;
    bool is_open, is_inside_row;
    char separator;
    struct buffer headings, new_headings, row;
    struct buffer *cells; /* where the next cell goes */
    struct aligned *aligned;
    struct draft **full_files; /* they get their names with the last */
    size_t full_count;
};

/* A null path is stdout. */
void sheet_open(struct sheet *sheet, const char *path, enum sheet_style style);
bool sheet_close(struct sheet *sheet);

/*
 * Cells between these two calls are the headings. They may be given again, for a further
 * capture: that fails if they differ and there are rows already.
 */
void sheet_begin_headings(struct sheet *sheet);
void sheet_end_headings(struct sheet *sheet);

/* A cell for each item of a comma-separated list. */
void sheet_list(struct sheet *sheet, const char *items);

/* Starts a cell with so much room, for what needs no quoting; then buffer_commit() to `cells`. */
ALWAYS_INLINE char *sheet_cell_room(struct sheet *sheet, size_t room)
{
    const bool follows = sheet->is_inside_row;
    sheet->is_inside_row = true;
    char *const at = buffer_reserve(sheet->cells, 1 + room);
    *at = sheet->separator;
    return at + follows;
}

/* Starts a cell, for the caller to fill with what needs no quoting. */
static inline struct buffer *sheet_cell(struct sheet *sheet)
{
    buffer_commit(sheet->cells, sheet_cell_room(sheet, 0));
    return sheet->cells;
}

ALWAYS_INLINE void sheet_word(struct sheet *sheet, const char *word)
{
    buffer_commit(sheet->cells, write_string(sheet_cell_room(sheet, strlen(word)), word));
}

/* Bytes that are UTF-8, and may hold anything. */
void sheet_bytes(struct sheet *sheet, const char *bytes, size_t size);

void sheet_present_text(struct sheet *sheet, const struct text *text);

/* The following write `absent` for an absent value. */
void sheet_value(struct sheet *sheet, struct value value, const char *absent);

ALWAYS_INLINE void sheet_text(struct sheet *sheet, const struct text *text, const char *absent)
{
    if (text)
        sheet_present_text(sheet, text);
    else
        sheet_word(sheet, absent);
}

static inline void sheet_int(struct sheet *sheet, int64_t value, const char *absent)
{
    if (value == ABSENT)
        sheet_word(sheet, absent);
    else
        buffer_commit(sheet->cells, write_int(sheet_cell_room(sheet, DIGITS_ROOM), value));
}

void sheet_end_row(struct sheet *sheet);

#endif
