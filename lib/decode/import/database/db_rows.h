/* Reads the rows of a table in the vendor's database into records, by column name. */
#ifndef DECODE_IMPORT_DATABASE_DB_ROWS_H
#define DECODE_IMPORT_DATABASE_DB_ROWS_H

#include "base/spill/sorter.h"
#include "decode/import/database/db_pages.h"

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
    DB_ANY_REAL, /* 0 if it is not a number */
};

/* A list of fields ends with a zeroed one. Columns that a release lacks stay absent. */
struct db_field {
    const char *columns; /* its names in different releases, separated by commas */
    const char *field;   /* or null, for a value that is only read from `cells` */
    enum db_reading reading;
    const char *names;
};

/* The file, and its tables of names, which are loaded when they are needed. */
struct db_source {
    struct db_file file;
    struct map name_tables;
    const struct map *strings;
};

#define DB_ROWID "rowNumber"

enum { DB_FIELDS_MAX = 24 };

struct db_rows {
    struct db_source *source;
    sqlite3_stmt *query; /* at the row, if that is from db_rows_open() with an `sql` */
    const struct kind *kind;
    bool has_row;
    int64_t task;                    /* its globalTaskId, if the rows are read by task */
    union slot cells[DB_FIELDS_MAX]; /* the row's numbers, in the order of the fields */

    /* private */
    const char *table;
    int task_column;
    struct db_pages *pages; /* while it is set, the rows come from there */
    uint64_t used_columns;
    bool has_reals;
    int64_t taken;  /* rows from the pages */
    bool is_sorted; /* then the rows come from `sorter` */
    struct sorter sorter;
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

/*
 * Moves to the first row, if any. `sql` selects from `table`, which may be missing. Null selects
 * the whole table, which is much faster; a field can then name the column DB_ROWID too.
 */
void db_rows_open(struct db_rows *rows, struct db_source *source, const char *table,
                  const char *sql, enum kind_id kind, const struct db_field *fields);

/*
 * The same, in the order of globalTaskId. Rows of one task keep their order, or come by their first
 * field if that is start_ns.
 */
void db_rows_open_by_task(struct db_rows *rows, struct db_source *source, const char *table,
                          const char *sql, enum kind_id kind, const struct db_field *fields);

/*
 * Prepares for db_rows_find(). Returns false if `key_column` is not the table's INTEGER PRIMARY
 * KEY. Close the rows in either case.
 */
bool db_rows_open_by_key(struct db_rows *rows, struct db_source *source, const char *table,
                         const char *key_column, enum kind_id kind, const struct db_field *fields);

/* Moves to the row with that key, and returns whether it exists. */
bool db_rows_find(struct db_rows *rows, int64_t key);

void db_rows_next(struct db_rows *rows);
void db_rows_close(struct db_rows *rows);

static inline bool db_rows_have_column(const struct db_rows *rows, size_t field)
{
    return rows->bound[field].column >= 0;
}

/* Sets those fields of the record that the row has a value for. */
void db_rows_fill(const struct db_rows *rows, struct record *record);

/* Advances to the task's row, and returns whether it exists. For rows that are read by task. */
static inline bool db_rows_seek(struct db_rows *rows, int64_t task)
{
    while (rows->has_row && rows->task < task)
        db_rows_next(rows);
    return rows->has_row && rows->task == task;
}

#endif
