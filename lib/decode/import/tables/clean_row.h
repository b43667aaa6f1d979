/*
 * A fast path for the rows that tools write. A row is clean if it is one line of ASCII, has the
 * right number of cells and some text, and each cell either has no quote or is quoted as RFC 4180
 * says. Its cells are those that libcsv finds, in the form that cell.h describes. Other rows are
 * left to libcsv.
 */
#ifndef DECODE_IMPORT_TABLES_CLEAN_ROW_H
#define DECODE_IMPORT_TABLES_CLEAN_ROW_H

#include "decode/import/tables/saved_csv.h"

enum { CLEAN_ROW_MAX = 8 << 10 };

struct row_form {
    char separator;
    size_t column_count;
};

/*
 * Splits the row at the start of `bytes`, and returns its size with its line end. Returns 0 if it
 * is not clean or is too long, and perhaps if it ends within 64 bytes of `size`. The cells point
 * into `room`, which has CLEAN_ROW_MAX bytes or else is `bytes` itself.
 */
size_t clean_row_split(struct row_form form, const char *bytes, size_t size, char *room,
                       struct cell cells[CSV_COLUMNS_MAX]);

#endif
