/* A cell of a CSV file. */
#ifndef DECODE_IMPORT_TABLES_CELL_H
#define DECODE_IMPORT_TABLES_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A reader gets it as UTF-8, trimmed and NUL-terminated. N/A and similar values have size 0. */
struct cell {
    const char *bytes;
    size_t size;
};

/* Removes blanks, and what protects a text from a spreadsheet: ="..." or a leading apostrophe. */
struct cell cell_trim(const char *bytes, size_t size);

static inline bool cell_means_absent(struct cell cell)
{
    const char *const c = cell.bytes;
    return (cell.size == 3 && c[1] == '/' && (c[0] | ' ') == 'n' && (c[2] | ' ') == 'a') ||
           (cell.size == 4 && memcmp(c, "#N/A", 4) == 0);
}

#endif
