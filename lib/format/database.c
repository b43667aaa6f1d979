#include "format/database.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/output.h"
#include "format/string_ids.h"

enum { CELLS_PER_INSERT = 960 };

/* Rows wait here, because one statement for many costs far less than one for each. */
struct pending {
    const struct db_table *table;
    size_t width, count, capacity; /* in cells */
    sqlite3_stmt *insert_full;
    int64_t repeated_keys;
    struct value cells[CELLS_PER_INSERT];
};

struct database {
    sqlite3 *sqlite;
    char *name;
    struct draft *draft;
    bool is_copied; /* to stdout, a device or a link, which a rename would replace */
    struct map tables, questions;
    struct string_ids *strings;
};

static bool check(const struct database *db, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE || result == SQLITE_ROW)
        return true;
    const int error = result == SQLITE_IOERR ? sqlite3_system_errno(db->sqlite) : 0;
    return fail("%s: cannot write: %s", db->name,
                error ? strerror(error) : sqlite3_errmsg(db->sqlite));
}

static void run(struct database *db, const char *sql)
{
    if (!failed())
        check(db, sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct database *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!failed())
        check(db, sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL));
    return statement;
}

static struct draft *create_file(struct database *db, const char *path)
{
    struct stat status;
    db->is_copied = !path || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
    const char *const folder = getenv("TMPDIR");
    char *const place =
        db->is_copied ? xformat("%s/db", folder && *folder ? folder : "/tmp") : xstrdup(path);
    int fd = -1;
    struct draft *const draft = draft_create(place, &fd);
    if (draft)
        close(fd);
    free(place);
    return draft;
}

struct database *database_open(const char *path)
{
    struct database *const db = xcalloc(1, sizeof *db);
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    db->name = xstrdup(path ? path : "-");
    db->strings = string_ids_new(db);
    if (!(db->draft = create_file(db, path)))
        return db;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* A name that starts with file: would be taken for a URI. */
    const char *const hidden = db->draft->hidden_path;
    char *const file = xformat("%s%s", *hidden == '/' ? "" : "./", hidden);
    check(db,
          sqlite3_open_v2(file, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    free(file);
    /* An unfinished file is thrown away, so nothing needs to be undone. */
    run(db, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF;"
            "PRAGMA cache_size = -4096; PRAGMA temp_store = FILE; BEGIN");
    return db;
}

static sqlite3_stmt *prepare_insert(struct database *db, const struct pending *pending)
{
    struct buffer sql = {0};
    buffer_format(&sql, "INSERT OR IGNORE INTO %s VALUES (", pending->table->name);
    for (size_t i = 0; i < pending->count; i++)
        buffer_add_string(&sql, !i ? "?" : i % pending->width ? ",?" : "),(?");
    buffer_add_char(&sql, ')');
    sqlite3_stmt *const statement = prepare(db, buffer_string(&sql));
    buffer_free(&sql);
    return statement;
}

static void bind_cell(sqlite3_stmt *statement, int at, struct value cell)
{
    if (cell.type == TYPE_INT || cell.type == TYPE_BOOL)
        sqlite3_bind_int64(statement, at, cell.as.integer);
    else if (cell.type == TYPE_REAL)
        sqlite3_bind_double(statement, at, cell.as.real);
    else if (cell.type)
        sqlite3_bind_text(statement, at, cell.as.text->bytes, (int)cell.as.text->size, NULL);
    else
        sqlite3_bind_null(statement, at);
}

static void flush(struct database *db, struct pending *pending)
{
    const bool is_full = pending->count == pending->capacity;
    if (is_full && !pending->insert_full)
        pending->insert_full = prepare_insert(db, pending);
    sqlite3_stmt *const statement = is_full          ? pending->insert_full
                                    : pending->count ? prepare_insert(db, pending)
                                                     : NULL;
    if (statement && !failed()) {
        for (size_t i = 0; i < pending->count; i++)
            bind_cell(statement, (int)i + 1, pending->cells[i]);
        check(db, sqlite3_step(statement));
        pending->repeated_keys +=
            (int64_t)(pending->count / pending->width) - sqlite3_changes(db->sqlite);
        sqlite3_reset(statement);
    }
    if (!is_full)
        sqlite3_finalize(statement);
    pending->count = 0;
}

static struct pending *pending_of(struct database *db, const struct db_table *table)
{
    struct pending *pending = map_get(&db->tables, (uintptr_t)table);
    if (pending)
        return pending;
    pending = map_obtain(&db->tables, (uintptr_t)table, sizeof *pending);
    pending->table = table;
    pending->width = 1;
    for (const char *c = table->columns; *c; c++)
        pending->width += *c == ',';
    pending->capacity = CELLS_PER_INSERT / pending->width * pending->width;
    char *const sql = xformat("CREATE TABLE IF NOT EXISTS %s (%s)", table->name, table->columns);
    run(db, sql);
    free(sql);
    return pending;
}

void db_create(struct database *db, const struct db_table *table)
{
    pending_of(db, table);
}

void db_insert(struct database *db, const struct db_table *table, const struct value *cells,
               size_t count)
{
    struct pending *const pending = pending_of(db, table);
    if (count != pending->width)
        fatal("%s: a row of %zu cells does not fit %zu columns", table->name, count,
              pending->width);
    memcpy(pending->cells + pending->count, cells, count * sizeof *cells);
    pending->count += count;
    if (pending->count == pending->capacity)
        flush(db, pending);
}

struct value db_name(struct database *db, const struct text *text)
{
    return db_int(string_id(db->strings, text ? text : TEXT("N/A")));
}

void db_execute(struct database *db, const char *sql)
{
    struct pending *pending;
    MAP_EACH (pending, &db->tables)
        flush(db, pending);
    run(db, sql);
}

int64_t db_ask(struct database *db, const char *sql, const int64_t *parameters, size_t count)
{
    sqlite3_stmt *statement = map_get(&db->questions, (uintptr_t)sql);
    if (!statement && (statement = prepare(db, sql)))
        map_put(&db->questions, (uintptr_t)sql, statement);
    if (failed())
        return ABSENT;
    for (size_t i = 0; i < count; i++)
        bind_cell(statement, (int)i + 1, db_int(parameters[i]));
    const int result = sqlite3_step(statement);
    const int64_t answer = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : ABSENT;
    check(db, result);
    sqlite3_reset(statement);
    return answer;
}

static void copy_out(const struct database *db)
{
    struct input input;
    struct output output;
    if (failed() || !input_open(&input, db->draft->hidden_path))
        return;
    if (output_open(&output, db->name)) {
        for (size_t size; !failed() && (size = input_fill(&input, 1));) {
            buffer_add(&output.buffer, input_bytes(&input), size);
            input_consume(&input, size);
            output_flush(&output);
        }
        output_close(&output);
    }
    input_close(&input);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

bool database_close(struct database *db)
{
    db_execute(db, "COMMIT");
    struct pending *pending;
    MAP_EACH (pending, &db->tables) {
        if (pending->repeated_keys && !failed())
            diag_note("%s: %" PRId64 " rows of %s repeat the key of another and were left out",
                      db->name, pending->repeated_keys, pending->table->name);
        sqlite3_finalize(pending->insert_full);
    }
    map_free(&db->tables, free);
    map_free(&db->questions, finalize);
    check(db, sqlite3_close(db->sqlite));
    if (db->draft && db->is_copied) {
        copy_out(db);
        draft_discard(db->draft);
    } else if (db->draft) {
        draft_finish(db->draft);
    }
    string_ids_free(db->strings);
    free(db->name);
    free(db);
    return !failed();
}
