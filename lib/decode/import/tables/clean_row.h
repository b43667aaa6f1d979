/*
 * A fast path for the rows that tools write. A row is clean if it is one line of ASCII with two or
 * more cells, and each cell either has no quote or is quoted as RFC 4180 says. Its cells are those
 * that libcsv finds, in the form that cell.h describes. Other rows are left to libcsv.
 */
#ifndef DECODE_IMPORT_TABLES_CLEAN_ROW_H
#define DECODE_IMPORT_TABLES_CLEAN_ROW_H

#include "decode/import/tables/saved_csv.h"

enum { CLEAN_ROW_MAX = 8 << 10 };

struct clean_row {
    size_t count;
    bool has_text; /* in some cell, if only N/A */
    struct cell cells[CSV_COLUMNS_MAX];
    char bytes[CLEAN_ROW_MAX]; /* holds the cells */
};

/*
 * Splits the row at the start of `bytes`. Returns its size, including the first CR or LF. Returns 0
 * if it is not clean, or is too long, or ends within 64 bytes of `size`.
 */
size_t clean_row_split(struct clean_row *row, const uint8_t *bytes, size_t size, char separator);

#endif
