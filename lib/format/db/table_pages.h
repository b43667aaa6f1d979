/*
 * Fills one empty table of an SQLite file by writing its B-tree directly, as SQLite's "Database
 * File Format" describes it. This is several times faster than INSERT, which would take most of an
 * export's time. It accepts only rows of numbers, in key order.
 *
 * The writer acts like a second connection. SQLite must have no open transaction on the file, and
 * notices the change when it begins the next one. It sees no rows until table_pages_finish().
 */
#ifndef FORMAT_DB_TABLE_PAGES_H
#define FORMAT_DB_TABLE_PAGES_H

#include "stream/record.h"

enum { TABLE_PAGE_SIZE = 16384, TABLE_PAGES_WIDTH_MAX = 126 };

/* `key` is the column of the INTEGER PRIMARY KEY, or `width` if there is none. */
struct table_pages *table_pages_new(size_t width, size_t key);
void table_pages_free(struct table_pages *pages);

/*
 * Adds a row that has no texts and has an integer key. If the key is not above all earlier keys, it
 * returns false and the caller must add the row. A real with no fraction becomes an integer, as in
 * a numeric column.
 */
bool table_pages_add(struct table_pages *pages, const struct value *cells);

bool table_pages_are_empty(const struct table_pages *pages);

/* If this returns true, call table_pages_write() before adding the next row. */
bool table_pages_are_full(const struct table_pages *pages);

/* On failure, these return false and set errno. `root` is the table's rootpage in sqlite_schema. */
bool table_pages_write(struct table_pages *pages, int fd);
bool table_pages_finish(struct table_pages *pages, int fd, uint32_t root);

#endif
