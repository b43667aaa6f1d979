#include "decode/import/database/db_rows.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/import.h"

enum { SORTER_BUDGET = 1 << 20 };

static const struct map *names_of(struct db_source *source, const char *table)
{
    const uint64_t key = hash_bytes(table, strlen(table));
    struct map *names = map_get(&source->name_tables, key);
    if (names)
        return names;
    names = map_obtain(&source->name_tables, key, sizeof *names);
    char *const sql = xformat("SELECT * FROM %s", table);
    sqlite3_stmt *const query = db_file_query(&source->file, table, sql);
    const int id = db_column(query, "id"), value = db_column(query, "value,name");
    while (db_file_step(&source->file, query)) {
        const struct text *const name = db_column_text(query, value);
        if (name && !text_is(name, "N/A") && !text_is(name, "INVALID_TYPE"))
            map_put(names, (uint64_t)db_column_int(query, id), name);
    }
    sqlite3_finalize(query);
    free(sql);
    return names;
}

bool db_source_open(struct db_source *source, struct decoder *decoder, const struct node *node)
{
    *source = (struct db_source){0};
    if (db_file_open(&source->file, decoder, node))
        source->strings = names_of(source, "STRING_IDS");
    return !decoder->refusal;
}

static void free_names(void *names)
{
    map_free(names, NULL);
    free(names);
}

void db_source_close(struct db_source *source)
{
    map_free(&source->name_tables, free_names);
    db_file_close(&source->file);
}

const struct text *db_string(const struct db_source *source, int64_t key)
{
    return map_get(source->strings, (uint64_t)key);
}

static void bind_fields(struct db_rows *rows, const struct db_field *fields)
{
    for (; fields->columns && rows->count < DB_FIELDS_MAX; fields++, rows->count++) {
        const int column = db_column(rows->query, fields->columns);
        rows->bound[rows->count].column = column;
        rows->bound[rows->count].slot =
            fields->field ? kind_find_slot(rows->kind, text_of(fields->field)) : NO_SLOT;
        rows->bound[rows->count].reading = fields->reading;
        rows->bound[rows->count].names = fields->names && column >= 0
                                             ? names_of(rows->source, fields->names)
                                             : rows->source->strings;
        rows->has_reals |= fields->reading == DB_REAL || fields->reading == DB_ANY_REAL;
        if (rows->pages && column >= 0)
            rows->used_columns |= UINT64_C(1) << column;
    }
}

static void prepare(struct db_rows *rows, struct db_source *source, const char *table,
                    const char *sql, enum kind_id kind, const struct db_field *fields)
{
    bool has_rowid = false;
    for (const struct db_field *field = fields; field->columns; field++)
        has_rowid |= strcmp(field->columns, DB_ROWID) == 0;
    char *const whole =
        xformat("SELECT *%s FROM %s", has_rowid ? ", rowid AS " DB_ROWID : "", table);
    *rows = (struct db_rows){.source = source,
                             .query = db_file_query(&source->file, table, sql ? sql : whole),
                             .kind = kind_get(kind),
                             .table = table,
                             .task_column = -1};
    free(whole);
    if (rows->query && !sql)
        rows->pages = db_pages_open(&source->file, table);
    bind_fields(rows, fields);
}

/* Gives the query of a whole table a clause with one parameter. */
static void narrow_query(struct db_rows *rows, const char *clause, int64_t parameter)
{
    char *const sql = xformat("%s %s", sqlite3_sql(rows->query), clause);
    sqlite3_finalize(rows->query);
    rows->query = db_file_query(&rows->source->file, rows->table, sql);
    sqlite3_bind_int64(rows->query, 1, parameter);
    free(sql);
}

/* Whether the cell holds a real. Adding 0 to one turns -0, which has the bits of ABSENT, into 0. */
static bool is_real(enum db_reading reading, int column, int64_t as_integer)
{
    return (reading == DB_REAL && as_integer != ABSENT) || (reading == DB_ANY_REAL && column >= 0);
}

static void read_cells(struct db_rows *rows)
{
    rows->task = db_column_int(rows->query, rows->task_column);
    for (size_t i = 0; i < rows->count; i++) {
        const int column = rows->bound[i].column;
        rows->cells[i].integer = db_column_int(rows->query, column);
        if (is_real(rows->bound[i].reading, column, rows->cells[i].integer))
            rows->cells[i].real = sqlite3_column_double(rows->query, column) + 0.0;
    }
}

static int64_t integer_in(const struct db_page_row *row, int column)
{
    if (column < 0)
        return ABSENT;
    return row->reals >> column & 1 ? (int64_t)row->values[column].real
                                    : row->values[column].integer;
}

/* Like read_cells(). Returns false if SQLite must read the row. */
static bool take_cells(struct db_rows *rows, const struct db_page_row *row)
{
    if (row->unread & rows->used_columns)
        return false;
    rows->taken++;
    rows->task = integer_in(row, rows->task_column);
    const size_t count = rows->count;
    if (!row->reals && !rows->has_reals) {
        for (size_t i = 0; i < count; i++)
            rows->cells[i].integer =
                rows->bound[i].column < 0 ? ABSENT : row->values[rows->bound[i].column].integer;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const int column = rows->bound[i].column;
        const int64_t number = rows->cells[i].integer = integer_in(row, column);
        if (is_real(rows->bound[i].reading, column, number))
            rows->cells[i].real = row->reals >> column & 1 ? row->values[column].real + 0.0
                                                           : (double)or_else(number, 0);
    }
    return true;
}

/* Returns false if the remaining rows must come from the query. */
static bool step_in_pages(struct db_rows *rows)
{
    struct db_page_row row;
    const enum db_page_result result = db_pages_next(rows->pages, &row);
    rows->has_row = result == DB_PAGE_ROW && take_cells(rows, &row);
    if (rows->has_row || result == DB_PAGE_NO_ROW)
        return true;
    db_pages_close(rows->pages);
    rows->pages = NULL;
    /* Counting rows makes SQLite meet the damage, which a search by rowid might jump over. */
    narrow_query(rows, "LIMIT -1 OFFSET ?", rows->taken);
    return false;
}

static void step_in_sorter(struct db_rows *rows)
{
    const void *const cells = sorter_peek(&rows->sorter, &rows->task);
    if ((rows->has_row = cells != NULL)) {
        memcpy(rows->cells, cells, rows->count * sizeof *rows->cells);
        sorter_pop(&rows->sorter);
    }
}

static void step_in_query(struct db_rows *rows)
{
    if ((rows->has_row = db_file_step(&rows->source->file, rows->query)))
        read_cells(rows);
}

void db_rows_next(struct db_rows *rows)
{
    if (rows->source->file.decoder->refusal || failed())
        rows->has_row = false;
    else if (rows->is_sorted)
        step_in_sorter(rows);
    else if (!rows->pages || !step_in_pages(rows))
        step_in_query(rows);
}

void db_rows_open(struct db_rows *rows, struct db_source *source, const char *table,
                  const char *sql, enum kind_id kind, const struct db_field *fields)
{
    prepare(rows, source, table, sql, kind, fields);
    db_rows_next(rows);
}

static bool is_key(const struct db_rows *rows, int column)
{
    return rows->pages && column >= 0 && column == db_pages_key_column(rows->pages);
}

bool db_rows_open_by_key(struct db_rows *rows, struct db_source *source, const char *table,
                         const char *key_column, enum kind_id kind, const struct db_field *fields)
{
    prepare(rows, source, table, NULL, kind, fields);
    if (!is_key(rows, db_column(rows->query, key_column)))
        return false;
    narrow_query(rows, "WHERE _rowid_ = ?", 0);
    return true;
}

bool db_rows_find(struct db_rows *rows, int64_t key)
{
    struct db_page_row row;
    const enum db_page_result result =
        key == ABSENT ? DB_PAGE_NO_ROW : db_pages_find(rows->pages, key, &row);
    rows->has_row = result == DB_PAGE_ROW && take_cells(rows, &row);
    if (!rows->has_row && result != DB_PAGE_NO_ROW) {
        sqlite3_bind_int64(rows->query, 1, key);
        step_in_query(rows);
        sqlite3_reset(rows->query);
    }
    return rows->has_row;
}

static int by_first_cell(const void *left, const void *right, void *context)
{
    (void)context;
    const union slot *const a = left, *const b = right;
    return (a->integer > b->integer) - (a->integer < b->integer);
}

/* Tables are nearly in this order, which our sorter makes use of, and that of SQLite does not. */
void db_rows_open_by_task(struct db_rows *rows, struct db_source *source, const char *table,
                          const char *sql, enum kind_id kind, const struct db_field *fields)
{
    prepare(rows, source, table, sql, kind, fields);
    rows->task_column = db_column(rows->query, "globalTaskId");
    if (rows->query && rows->task_column < 0)
        decoder_refuse(source->file.decoder,
                       "%s: cannot read the database: no such column: globalTaskId",
                       source->file.node->path);
    else if (rows->pages)
        rows->used_columns |= UINT64_C(1) << rows->task_column;
    const bool is_in_order = is_key(rows, rows->task_column);
    db_rows_next(rows);
    if (is_in_order)
        return;
    rows->sorter.budget = SORTER_BUDGET;
    rows->sorter.compare = rows->bound[0].slot == rows->kind->start_slot ? by_first_cell : NULL;
    for (; rows->has_row; db_rows_next(rows))
        sorter_push(&rows->sorter, rows->task, rows->cells, rows->count * sizeof *rows->cells);
    rows->is_sorted = true;
    db_rows_next(rows);
}

void db_rows_close(struct db_rows *rows)
{
    db_pages_close(rows->pages);
    sorter_free(&rows->sorter);
    sqlite3_finalize(rows->query);
}

static void read_name(enum db_reading reading, const struct text *name, union slot *slot)
{
    if (name && reading == DB_YES)
        slot->integer = text_is(name, "YES");
    else if (name)
        slot->text = reading == DB_SHAPES ? exported_shapes(name->bytes, name->size) : name;
}

static void report_lost_end(const struct db_rows *rows, const struct record *record)
{
    const struct db_file *const file = &rows->source->file;
    decoder_damage(file->decoder, "lost_time", IN_FILE(file->node->path),
                   "the row with startNs %" PRId64
                   " has lost its end time; its duration is set to 0",
                   record_start(rows->kind, record));
}

void db_rows_fill(const struct db_rows *rows, struct record *record)
{
    for (size_t i = 0, count = rows->count; i < count; i++) {
        const int64_t number = rows->cells[i].integer;
        if (number == ABSENT || rows->bound[i].slot == NO_SLOT)
            continue;
        union slot *const slot = (union slot *)(record + 1) + rows->bound[i].slot;
        switch (rows->bound[i].reading) {
        case DB_INT:
            slot->integer = number;
            break;
        case DB_ID:
            slot->integer = or_else(exported_id(number), slot->integer);
            break;
        case DB_END:
            if (number <= 0 && record_start(rows->kind, record) >= FIRST_WALL_NS &&
                rows->kind != kind_get(KIND_USER_RANGE))
                report_lost_end(rows, record);
            if (record_start(rows->kind, record) != ABSENT)
                slot->integer = MAX(subtract_clamped(number, record_start(rows->kind, record)), 0);
            break;
        case DB_THREAD:
            slot->integer = number & UINT32_MAX;
            break;
        case DB_DIGITS:
            slot->text = exported_id(number) == ABSENT ? NULL : text_format("%" PRId64, number);
            break;
        case DB_BOOL:
            slot->integer = number != 0;
            break;
        case DB_REAL:
        case DB_ANY_REAL:
            *slot = rows->cells[i];
            break;
        default:
            read_name(rows->bound[i].reading, map_get(rows->bound[i].names, (uint64_t)number),
                      slot);
        }
    }
}
