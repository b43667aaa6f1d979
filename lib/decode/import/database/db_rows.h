/* Reads the rows of a table in the vendor's database into records, by column name. */
#ifndef DECODE_IMPORT_DATABASE_DB_ROWS_H
#define DECODE_IMPORT_DATABASE_DB_ROWS_H

#include "decode/import/database/db_file.h"

enum db_reading {
    DB_INT,
    DB_ID,     /* absent where the vendor writes -1 or all ones */
    DB_END,    /* the end, for a duration; start_ns must come before it */
    DB_THREAD, /* the low half of a global thread id */
    DB_STRING, /* a key of STRING_IDS */
    DB_SHAPES, /* the same, with quotes to remove */
    DB_ENUM,   /* a key of the table `names` */
    DB_DIGITS, /* an unsigned number, as text */
    DB_YES,    /* a key of STRING_IDS, for YES or NO */
    DB_BOOL,
    DB_REAL,
};

/* A list of fields ends with a zeroed one. Columns that a release lacks stay absent. */
struct db_field {
    const char *columns; /* its names in different releases, separated by commas */
    const char *field;
    enum db_reading reading;
    const char *names;
};

/* The file, and its tables of names, which are loaded when they are needed. */
struct db_source {
    struct db_file file;
    struct map name_tables;
    const struct map *strings;
};

enum { DB_FIELDS_MAX = 24 };

struct db_rows {
    struct db_source *source;
    sqlite3_stmt *query;
    const struct kind *kind;
    bool has_row;
    int key_column;
    struct {
        int column;
        uint32_t slot;
        enum db_reading reading;
        const struct map *names;
    } bound[DB_FIELDS_MAX];
    size_t count;
};

bool db_source_open(struct db_source *source, struct decoder *decoder, const struct node *node);
void db_source_close(struct db_source *source);

/* Returns null for N/A and for a key that does not exist. */
const struct text *db_string(const struct db_source *source, int64_t key);

/* Moves to the first row, if any. `sql` selects from `table`, which may be missing. */
void db_rows_open(struct db_rows *rows, struct db_source *source, const char *table,
                  const char *sql, enum kind_id kind, const struct db_field *fields);
void db_rows_next(struct db_rows *rows);
void db_rows_close(struct db_rows *rows);

/* Sets those fields of the record that the row has a value for. */
void db_rows_fill(const struct db_rows *rows, struct record *record);

/* Advances to the task's row, and returns whether it exists. Rows are in globalTaskId order. */
bool db_rows_seek(struct db_rows *rows, int64_t task);

static inline int64_t db_rows_task(const struct db_rows *rows)
{
    return db_column_int(rows->query, rows->key_column);
}

#endif
