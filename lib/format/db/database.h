/*
 * Writes an SQLite file in constant memory. The file gets its final name only when it is complete.
 * A table is created with its first row. Errors go to fail().
 */
#ifndef FORMAT_DB_DATABASE_H
#define FORMAT_DB_DATABASE_H

#include "base/memory.h"
#include "model/field_ref.h"

/* A table is identified by its address, so it must be static. Its name must be unique. */
struct db_table {
    const char *name;
    const char *columns; /* as in CREATE TABLE: each typed, with commas only between them */
};

/* A null path or "-" means stdout. Never returns null. After a failure, added rows are dropped. */
struct database *database_open(const char *path);
bool database_close(struct database *db);

/* Adds a row: DB_INSERT(db, &table, int_value(1), db_name(db, text), ...). Absent is NULL. */
#define DB_INSERT(db, table, ...)                                                                  \
    do {                                                                                           \
        const struct value cells_[] = {__VA_ARGS__};                                               \
        db_insert((db), (table), cells_, COUNT_OF(cells_));                                        \
    } while (0)

void db_insert(struct database *db, const struct db_table *table, const struct value *cells,
               size_t count);

/* Creates the table, even if it gets no rows. */
void db_create(struct database *db, const struct db_table *table);

/* Returns the text's id in STRING_IDS. An absent text gets the id of "N/A". */
struct value db_name(struct database *db, const struct text *text);

/* Flushes the table's rows so far, and indexes the table. Later rows take longer to add. */
void db_index(struct database *db, const struct db_table *table, const char *name,
              const char *columns);

/* Runs statements that do not touch a db_table. */
void db_execute(struct database *db, const char *sql);

/* Runs one statement with this text as its parameter. It may add rows to a table that has text. */
void db_execute_with(struct database *db, const char *sql, const char *text, size_t size);

/*
 * Runs a statement with these integer parameters, and returns its first cell, or ABSENT. `sql` must
 * be static. In a db_table, it sees only the rows that were added before the last db_index().
 */
int64_t db_ask(struct database *db, const char *sql, const int64_t *parameters, size_t count);

#endif
