/*
 * Writes a table cell by cell: as CSV, as JSON, or aligned for a terminal. Text stays text. It is
 * quoted as needed, a spreadsheet does not read it as a formula, and a terminal does not read it as
 * a command. A file is created only when it has a row.
 */
#ifndef FORMAT_TABLE_TABLE_WRITER_H
#define FORMAT_TABLE_TABLE_WRITER_H

#include "base/digits.h"
#include "base/io/output.h"
#include "stream/record.h"

enum table_style {
    TABLE_STYLE_CSV,
    TABLE_STYLE_ALIGNED,
    TABLE_STYLE_JSON /* an array with one object for each row */
};

struct table_writer {
    enum table_style style;
    int64_t row_count;
    /* If set after opening STEM_FILE_DATE.csv, further rows go to STEM_slice_1_FILE_DATE.csv and so
     * on. */
    int64_t rows_per_file;

    /* private */
    char *path;
    struct output output;
    bool is_open, is_inside_row;
    char separator;
    struct buffer headings, new_headings, row;
    struct buffer *cells; /* where the next cell goes */
    struct aligned *aligned;
    struct temp_file **full_files; /* they are renamed together with the last one */
    size_t full_count;
};

/* A null path is stdout. */
void table_writer_open(struct table_writer *writer, const char *path, enum table_style style);
bool table_writer_close(struct table_writer *writer);

/*
 * Cells between these two calls are the headings. They may be given again for a later capture. That
 * fails if they differ and the table already has rows.
 */
void table_writer_begin_headings(struct table_writer *writer);
void table_writer_end_headings(struct table_writer *writer);

/* Writes a cell for each item of a comma-separated list. */
void table_writer_list(struct table_writer *writer, const char *items);

/* Starts a cell with that much room, for unquoted text. Then call buffer_commit() on `cells`. */
ALWAYS_INLINE char *table_writer_cell_room(struct table_writer *writer, size_t room)
{
    const bool follows = writer->is_inside_row;
    writer->is_inside_row = true;
    char *const at = buffer_reserve(writer->cells, 1 + room);
    *at = writer->separator;
    return at + follows;
}

/* Starts a cell. The caller fills it with text that needs no quoting. */
static inline struct buffer *table_writer_cell(struct table_writer *writer)
{
    buffer_commit(writer->cells, table_writer_cell_room(writer, 0));
    return writer->cells;
}

ALWAYS_INLINE void table_writer_word(struct table_writer *writer, const char *word)
{
    buffer_commit(writer->cells, write_string(table_writer_cell_room(writer, strlen(word)), word));
}

/* Writes a cell of any UTF-8 text. */
void table_writer_bytes(struct table_writer *writer, const char *bytes, size_t size);

void table_writer_present_text(struct table_writer *writer, const struct text *text);

/* The following write `absent` for an absent value. */
void table_writer_value(struct table_writer *writer, struct value value, const char *absent);

ALWAYS_INLINE void table_writer_text(struct table_writer *writer, const struct text *text,
                                     const char *absent)
{
    if (text)
        table_writer_present_text(writer, text);
    else
        table_writer_word(writer, absent);
}

static inline void table_writer_int(struct table_writer *writer, int64_t value, const char *absent)
{
    if (value == ABSENT)
        table_writer_word(writer, absent);
    else
        buffer_commit(writer->cells, write_int(table_writer_cell_room(writer, DIGITS_ROOM), value));
}

void table_writer_end_row(struct table_writer *writer);

#endif
