/*
 * An SQLite file on its way out, in flat memory. It gets its name only when it is complete.
 * A table is made with its first row. Errors go to fail().
 */
#ifndef FORMAT_DB_DATABASE_H
#define FORMAT_DB_DATABASE_H

#include "base/memory.h"
#include "stream/record.h"

/* Its address identifies it, so it must be static, and the only one of its name. */
struct db_table {
    const char *name;
    const char *columns; /* as in CREATE TABLE: each typed, with commas only between them */
};

/* Null or "-" is stdout. Never null; after a failure it takes rows and drops them. */
struct database *database_open(const char *path);
bool database_close(struct database *db);

/* Adds a row: DB_INSERT(db, &table, db_int(1), db_name(db, text), ...). */
#define DB_INSERT(db, table, ...)                                                                  \
    do {                                                                                           \
        const struct value cells_[] = {__VA_ARGS__};                                               \
        db_insert((db), (table), cells_, COUNT_OF(cells_));                                        \
    } while (0)

void db_insert(struct database *db, const struct db_table *table, const struct value *cells,
               size_t count);

/* Makes the table, even if it is to have no rows. */
void db_create(struct database *db, const struct db_table *table);

/* Cells. An absent value is NULL. */
static inline struct value db_int(int64_t value)
{
    return (struct value){value == ABSENT ? 0 : TYPE_INT, {.integer = value}};
}

static inline struct value db_real(double value)
{
    return (struct value){isfinite(value) ? TYPE_REAL : 0, {.real = value}};
}

static inline struct value db_text(const struct text *text)
{
    return (struct value){text ? TYPE_STRING : 0, {.text = text}};
}

/* The text's number in STRING_IDS; for an absent one, that of "N/A". */
struct value db_name(struct database *db, const struct text *text);

/* Puts all of the table's rows so far into it, and indexes it. Later rows take longer to add. */
void db_index(struct database *db, const struct db_table *table, const char *name,
              const char *columns);

/* Runs statements that do not touch a db_table. */
void db_execute(struct database *db, const char *sql);

/*
 * The first cell that a statement yields for these integer parameters, or ABSENT. `sql` must be
 * static. Of a db_table, it sees the rows that were added before its last db_index().
 */
int64_t db_ask(struct database *db, const char *sql, const int64_t *parameters, size_t count);

#endif
