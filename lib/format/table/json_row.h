/* A row of a table as a JSON object. Cells are separated by NUL, as they are in aligned.h. */
#ifndef FORMAT_TABLE_JSON_ROW_H
#define FORMAT_TABLE_JSON_ROW_H

#include "base/buffer.h"

/* Fills a cell that stays text, whatever it looks like. The bytes must be UTF-8. */
void json_row_put_text(struct buffer *row, const char *bytes, size_t size);

/*
 * Any other cell becomes a number or a boolean if it reads as one, and null if it is empty.
 * A wall-clock time, which has more digits than a double keeps, becomes a string.
 */
void json_row_put(struct buffer *out, struct buffer *headings, struct buffer *row);

#endif
