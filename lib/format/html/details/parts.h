/* Cells and colours that several sections use. */
#ifndef FORMAT_HTML_DETAILS_PARTS_H
#define FORMAT_HTML_DETAILS_PARTS_H

#include "format/html/html.h"

/* A cell with one bar. `style` is a class, such as s0. */
void html_cell_bar(struct buffer *out, const char *style, int64_t part, int64_t whole);

/* A cell that sorts by its value. It is empty for NaN. */
void html_cell_ratio(struct buffer *out, double ratio);

/* Writes the first `size` bytes or fewer, in whole characters, and marks a cut. */
void html_text_cut(struct buffer *out, const struct text *text, size_t size);

/* A CSS colour. Neighbours differ clearly. */
const char *series_colour(size_t index);

#endif
