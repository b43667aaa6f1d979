/*
 * A SQLite file that is read in place, on disk or in a spooled archive. It is never written. An
 * error refuses the capture and ends the rows. A refusal from other code also ends them.
 */
#ifndef DECODE_IMPORT_DATABASE_DB_FILE_H
#define DECODE_IMPORT_DATABASE_DB_FILE_H

#include <sqlite3.h>

#include "decode/decoder.h"

struct db_file {
    struct decoder *decoder;
    const struct node *node;
    sqlite3 *handle;
};

/* Only one file can be open at a time. Close it even after a failure. */
bool db_file_open(struct db_file *db, struct decoder *decoder, const struct node *node);
void db_file_close(struct db_file *db);

bool db_file_has(const struct db_file *db, const char *table);

/* Returns a statement for sqlite3_finalize(), or null if the query's table does not exist. */
sqlite3_stmt *db_file_query(const struct db_file *db, const char *table, const char *sql);

/* For statements that make temporary tables. */
void db_file_execute(const struct db_file *db, const char *sql);

/* Moves to the next row. A null query has none. */
bool db_file_step(const struct db_file *db, sqlite3_stmt *query);

/* Returns the column of the first of these comma-separated names that the query has, or -1. */
int db_column(sqlite3_stmt *query, const char *names);

/* They return ABSENT or null for NULL and for column -1. Digits in a text count as a number. */
int64_t db_column_int(sqlite3_stmt *query, int column);
const struct text *db_column_text(sqlite3_stmt *query, int column);

#endif
