/*
 * Fills one empty table of an SQLite file by writing its B-tree directly, as the library's
 * "Database File Format" lays it out. That is several times faster than INSERT, which would be
 * most of an export's time, but takes only rows of numbers, in the order of their keys.
 *
 * Writing acts as a second connection would: SQLite must have no transaction open on the file,
 * and notices the change when it begins the next. Until table_pages_finish(), it sees no rows.
 */
#ifndef FORMAT_DB_TABLE_PAGES_H
#define FORMAT_DB_TABLE_PAGES_H

#include "stream/record.h"

enum { TABLE_PAGE_SIZE = 16384, TABLE_PAGES_WIDTH_MAX = 126 };

/* `key` is the column of the INTEGER PRIMARY KEY, or `width` if there is none. */
struct table_pages *table_pages_new(size_t width, size_t key);
void table_pages_free(struct table_pages *pages);

/*
 * Takes a row without texts, whose key is an integer. Returns false, and leaves it to the caller,
 * if that is not above all keys so far. Whole reals become integers, as in a numeric column.
 */
bool table_pages_add(struct table_pages *pages, const struct value *cells);

bool table_pages_are_empty(const struct table_pages *pages);

/* If so, table_pages_write() must come before the next row. */
bool table_pages_are_full(const struct table_pages *pages);

/* These return false with errno set. `root` is the table's rootpage in sqlite_schema. */
bool table_pages_write(struct table_pages *pages, int fd);
bool table_pages_finish(struct table_pages *pages, int fd, uint32_t root);

#endif
