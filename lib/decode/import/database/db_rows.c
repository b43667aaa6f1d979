#include "decode/import/database/db_rows.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/import.h"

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

void db_rows_open(struct db_rows *rows, struct db_source *source, const char *table,
                  const char *sql, enum kind_id kind, const struct db_field *fields)
{
    *rows = (struct db_rows){.source = source,
                             .query = db_file_query(&source->file, table, sql),
                             .kind = kind_get(kind)};
    rows->key_column = db_column(rows->query, "globalTaskId");
    for (; fields && fields->columns && rows->count < DB_FIELDS_MAX; fields++) {
        const int column = db_column(rows->query, fields->columns);
        if (column < 0)
            continue;
        rows->bound[rows->count].column = column;
        rows->bound[rows->count].slot = kind_find_slot(rows->kind, text_of(fields->field));
        rows->bound[rows->count].reading = fields->reading;
        rows->bound[rows->count++].names =
            fields->names ? names_of(source, fields->names) : source->strings;
    }
    db_rows_next(rows);
}

void db_rows_next(struct db_rows *rows)
{
    rows->has_row = db_file_step(&rows->source->file, rows->query);
}

void db_rows_close(struct db_rows *rows)
{
    sqlite3_finalize(rows->query);
}

bool db_rows_seek(struct db_rows *rows, int64_t task)
{
    while (rows->has_row && db_rows_task(rows) < task)
        db_rows_next(rows);
    return rows->has_row && db_rows_task(rows) == task;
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
    for (size_t i = 0; i < rows->count; i++) {
        union slot *const slot = (union slot *)(record + 1) + rows->bound[i].slot;
        const int64_t number = db_column_int(rows->query, rows->bound[i].column);
        if (number == ABSENT)
            continue;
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
            slot->real = sqlite3_column_double(rows->query, rows->bound[i].column);
            break;
        default:
            read_name(rows->bound[i].reading, map_get(rows->bound[i].names, (uint64_t)number),
                      slot);
        }
    }
}
