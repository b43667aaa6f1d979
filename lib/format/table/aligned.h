/*
 * Lines a table up for a terminal. The first page of rows sets the widths; numbers go right.
 * If the whole table fits that page, columns with nothing under the heading are left out.
 */
#ifndef FORMAT_TABLE_ALIGNED_H
#define FORMAT_TABLE_ALIGNED_H

#include "base/io/output.h"

struct aligned *aligned_new(void);

/* Where the cells of a row are written, separated by NUL. The first row is the headings. */
struct buffer *aligned_row(struct aligned *aligned);
void aligned_end_row(struct aligned *aligned, struct output *output);

/* Writes what is still held, and frees it. */
void aligned_finish(struct aligned *aligned, struct output *output);

/* UTF-8 with its control characters spelled out. */
void aligned_put_text(struct buffer *out, const char *bytes, size_t size);

#endif
