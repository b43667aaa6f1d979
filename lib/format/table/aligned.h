/*
 * Aligns a table for a terminal. The first page of rows sets the column widths. Numbers are aligned
 * right. If all rows fit on that page, empty columns are omitted.
 */
#ifndef FORMAT_TABLE_ALIGNED_H
#define FORMAT_TABLE_ALIGNED_H

#include "base/io/output.h"

struct aligned *aligned_new(void);

/* Returns the buffer for a row's cells, which NUL separates. The first row holds the headings. */
struct buffer *aligned_row(struct aligned *aligned);
void aligned_end_row(struct aligned *aligned, struct output *output);

/* Writes the remaining rows, and frees the table. */
void aligned_finish(struct aligned *aligned, struct output *output);

/* Writes UTF-8 text, with control characters replaced by visible escapes. */
void aligned_put_text(struct buffer *out, const char *bytes, size_t size);

#endif
