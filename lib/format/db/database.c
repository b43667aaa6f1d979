#include "format/db/database.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/input.h"
#include "base/io/output.h"
#include "base/spill/spool.h"
#include "base/spill/text_pool.h"
#include "format/db/string_ids.h"
#include "format/db/table_pages.h"

enum { CELLS_PER_INSERT = 960, TEXT_BYTES_PER_INSERT = 1 << 20 };

/*
 * Rows wait here, in the order of their keys. A table that outgrows this is written as pages for as
 * long as it can be. Otherwise one statement for many rows costs far less than one for each.
 */
struct pending {
    const struct db_table *table;
    struct pending *older;
    size_t width, count, capacity; /* in cells */
    size_t text_bytes;             /* of the cells that wait */
    size_t key;                    /* the column of the integer primary key, else `width` */
    struct table_pages *pages;     /* null once the table is in SQLite's hands */
    struct spool late_rows;        /* whose keys the pages had passed */
    sqlite3_stmt *insert_full;
    int64_t repeated_keys;
    struct value cells[CELLS_PER_INSERT];
};

struct database {
    sqlite3 *sqlite;
    char *name;
    struct temp_file *temp_file;
    int fd;         /* the temporary file's */
    bool is_copied; /* to stdout, a device or a link, which a rename would replace */
    struct map tables, questions;
    struct pending *newest; /* they are completed in this order, so that the bytes never vary */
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

void db_execute(struct database *db, const char *sql)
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

void db_execute_with(struct database *db, const char *sql, const char *text, size_t size)
{
    sqlite3_stmt *const statement = prepare(db, sql);
    if (statement && check(db, sqlite3_bind_text64(statement, 1, text, size, NULL, SQLITE_UTF8)))
        check(db, sqlite3_step(statement));
    sqlite3_finalize(statement);
}

static struct temp_file *create_file(struct database *db, const char *path)
{
    struct stat status;
    db->is_copied = !path || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
    const char *const folder = getenv("TMPDIR");
    char *const place =
        db->is_copied ? xformat("%s/db", folder && *folder ? folder : "/tmp") : xstrdup(path);
    struct temp_file *const temp_file = temp_file_create(place, &db->fd);
    free(place);
    return temp_file;
}

struct database *database_open(const char *path)
{
    struct database *const db = xcalloc(1, sizeof *db);
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    db->name = xstrdup(path ? path : "-");
    db->strings = string_ids_new(db);
    if (!(db->temp_file = create_file(db, path)))
        return db;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* A name that starts with file: would be taken for a URI. */
    const char *const hidden = db->temp_file->hidden_path;
    char *const file = xformat("%s%s", *hidden == '/' ? "" : "./", hidden);
    /* Nobody else knows of the file, so it needs no locks. */
    check(db, sqlite3_open_v2(file, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                              "unix-none"));
    free(file);
    /* An unfinished file is thrown away, so nothing needs to be undone. */
    char *const setup = xformat(
        "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = OFF;"
        "PRAGMA synchronous = OFF; PRAGMA locking_mode = NORMAL; PRAGMA secure_delete = OFF;"
        "PRAGMA cache_size = -4096; PRAGMA temp_store = FILE; BEGIN",
        TABLE_PAGE_SIZE);
    db_execute(db, setup);
    free(setup);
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

static void insert_rows(struct database *db, struct pending *pending)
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
    pending->count = pending->text_bytes = 0;
    text_pool_limit_resident();
}

static void check_write(const struct database *db, bool is_written)
{
    if (!is_written)
        fail("%s: cannot write: %s", db->name, strerror(errno));
}

/* Moves the first `count` cells that wait to the table's pages. */
static void page_rows(struct database *db, struct pending *pending, size_t count)
{
    const size_t row_size = pending->width * sizeof *pending->cells;
    for (const struct value *row = pending->cells; row < pending->cells + count;
         row += pending->width) {
        if (!table_pages_add(pending->pages, row))
            memcpy(spool_push(&pending->late_rows, row_size), row, row_size);
        if (!table_pages_are_full(pending->pages))
            continue;
        db_execute(db, "COMMIT");
        check_write(db, table_pages_write(pending->pages, failed() ? -1 : db->fd));
        db_execute(db, "BEGIN");
    }
    pending->count -= count;
    memmove(pending->cells, pending->cells + count, pending->count * sizeof *pending->cells);
}

static void add_row(struct database *db, struct pending *pending, const struct value *cells)
{
    const size_t width = pending->width, key = pending->key;
    const bool is_ordered = pending->pages && key < width;
    struct value *const end = pending->cells + pending->count, *room = end;
    while (is_ordered && room > pending->cells &&
           (room - width)[key].as.integer > cells[key].as.integer)
        room -= width;
    if (room < end)
        memmove(room + width, room, (size_t)(end - room) * sizeof *cells);
    memcpy(room, cells, width * sizeof *cells);
    for (size_t i = 0; !pending->pages && i < width; i++)
        pending->text_bytes += cells[i].type == TYPE_STRING ? cells[i].as.text->size : 0;
    if ((pending->count += width) < pending->capacity &&
        pending->text_bytes < TEXT_BYTES_PER_INSERT)
        return;
    /* The later half stays, as rows may still come that belong before it. */
    if (pending->pages)
        page_rows(db, pending, is_ordered ? pending->count / width / 2 * width : pending->count);
    else
        insert_rows(db, pending);
}

static uint32_t root_page(struct database *db, const struct db_table *table)
{
    sqlite3_stmt *const statement =
        prepare(db, "SELECT rootpage FROM sqlite_master WHERE name = ?");
    uint32_t root = 0;
    if (statement) {
        sqlite3_bind_text(statement, 1, table->name, -1, NULL);
        if (check(db, sqlite3_step(statement)))
            root = (uint32_t)sqlite3_column_int64(statement, 0);
    }
    sqlite3_finalize(statement);
    return root;
}

static void hand_to_sqlite(struct database *db, struct pending *pending)
{
    if (!pending->pages)
        return;
    if (!table_pages_are_empty(pending->pages)) {
        page_rows(db, pending, pending->count);
        const uint32_t root = root_page(db, pending->table);
        db_execute(db, "COMMIT");
        check_write(db, failed() || table_pages_finish(pending->pages, db->fd, root));
        db_execute(db, "BEGIN");
    }
    table_pages_free(pending->pages);
    pending->pages = NULL;
    for (; pending->late_rows.count; spool_pop(&pending->late_rows))
        add_row(db, pending, spool_peek(&pending->late_rows));
    spool_free(&pending->late_rows);
}

static void complete(struct database *db, struct pending *pending)
{
    hand_to_sqlite(db, pending);
    insert_rows(db, pending);
}

static size_t count_commas(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == ',';
    return count;
}

static struct pending *pending_of(struct database *db, const struct db_table *table)
{
    struct pending *pending = map_get(&db->tables, (uintptr_t)table);
    if (pending)
        return pending;
    pending = map_obtain(&db->tables, (uintptr_t)table, sizeof *pending);
    pending->table = table;
    pending->older = db->newest;
    db->newest = pending;
    const char *const columns = table->columns, *const key = strstr(columns, "INTEGER PRIMARY KEY");
    pending->width = count_commas(columns, strchr(columns, '\0')) + 1;
    pending->key = key ? count_commas(columns, key) : pending->width;
    pending->capacity = CELLS_PER_INSERT / pending->width * pending->width;
    if (pending->width <= TABLE_PAGES_WIDTH_MAX && !strstr(columns, "TEXT"))
        pending->pages = table_pages_new(pending->width, pending->key);
    char *const sql = xformat("CREATE TABLE %s (%s)", table->name, columns);
    db_execute(db, sql);
    free(sql);
    return pending;
}

void db_create(struct database *db, const struct db_table *table)
{
    pending_of(db, table);
}

static bool suits_pages(const struct pending *pending, const struct value *cells)
{
    bool has_text = false;
    for (size_t i = 0; i < pending->width; i++)
        has_text |= cells[i].type == TYPE_STRING;
    return !has_text && (pending->key == pending->width || cells[pending->key].type == TYPE_INT);
}

void db_insert(struct database *db, const struct db_table *table, const struct value *cells,
               size_t count)
{
    struct pending *const pending = pending_of(db, table);
    if (count != pending->width)
        fatal("%s: a row of %zu cells does not fit %zu columns", table->name, count,
              pending->width);
    if (pending->pages && !suits_pages(pending, cells))
        hand_to_sqlite(db, pending);
    add_row(db, pending, cells);
}

struct value db_name(struct database *db, const struct text *text)
{
    return int_value(string_id(db->strings, text ? text : TEXT("N/A")));
}

void db_index(struct database *db, const struct db_table *table, const char *name,
              const char *columns)
{
    complete(db, pending_of(db, table));
    char *const sql =
        xformat("CREATE INDEX IF NOT EXISTS %s ON %s (%s)", name, table->name, columns);
    db_execute(db, sql);
    free(sql);
}

int64_t db_ask(struct database *db, const char *sql, const int64_t *parameters, size_t count)
{
    sqlite3_stmt *statement = map_get(&db->questions, (uintptr_t)sql);
    if (!statement && (statement = prepare(db, sql)))
        map_put(&db->questions, (uintptr_t)sql, statement);
    if (failed())
        return ABSENT;
    for (size_t i = 0; i < count; i++)
        bind_cell(statement, (int)i + 1, int_value(parameters[i]));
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
    if (failed() || !input_open(&input, db->temp_file->hidden_path))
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
    for (struct pending *pending = db->newest; pending; pending = pending->older) {
        complete(db, pending);
        if (pending->repeated_keys && !failed())
            diag_note("%s: %" PRId64 " rows of %s repeat the key of another and were left out",
                      db->name, pending->repeated_keys, pending->table->name);
        sqlite3_finalize(pending->insert_full);
    }
    db_execute(db, "COMMIT");
    map_free(&db->tables, free);
    map_free(&db->questions, finalize);
    check(db, sqlite3_close(db->sqlite));
    check_write(db, !db->temp_file || close(db->fd) == 0);
    if (db->temp_file && db->is_copied) {
        copy_out(db);
        temp_file_discard(db->temp_file);
    } else if (db->temp_file) {
        temp_file_finish(db->temp_file);
    }
    string_ids_free(db->strings);
    free(db->name);
    free(db);
    return !failed();
}
