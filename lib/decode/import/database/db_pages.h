/*
 * A fast path for large tables of numbers: reads their rows straight from the pages of the file
 * (sqlite.org/fileformat2.html). It gives up on anything else, valid or not, and reports nothing.
 * The caller then asks SQLite.
 */
#ifndef DECODE_IMPORT_DATABASE_DB_PAGES_H
#define DECODE_IMPORT_DATABASE_DB_PAGES_H

#include "decode/import/database/db_file.h"

enum { DB_PAGE_COLUMNS_MAX = 63 };

struct db_page_row {
    /* The columns of SELECT *, and then the rowid. NULL is ABSENT. */
    union slot values[DB_PAGE_COLUMNS_MAX + 1];
    uint64_t reals,
        unread; /* a bit for each column that is a real; or a text, blob or huge number */
    int64_t rowid;
};

enum db_page_result { DB_PAGE_ROW, DB_PAGE_NO_ROW, DB_PAGE_GAVE_UP };

/* Returns null if the table cannot be read in this way. Close it before the file. */
struct db_pages *db_pages_open(const struct db_file *db, const char *table);
void db_pages_close(struct db_pages *pages); /* accepts null */

/* The column that is another name for the rowid, or -1. */
int db_pages_key_column(const struct db_pages *pages);

/* Reads the rows in the order of their rowids. Do not call it again after any other result. */
enum db_page_result db_pages_next(struct db_pages *pages, struct db_page_row *row);

/* Looks up one row. A table is read either with this function or with the one above. */
enum db_page_result db_pages_find(struct db_pages *pages, int64_t rowid, struct db_page_row *row);

#endif
