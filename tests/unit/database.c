/* What is written as pages must be what the library makes of the same rows. */
#include "support/unit.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "format/db/database.h"
#include "format/db/table_pages.h"

#define COLUMNS "a INTEGER, b NUMERIC, c REAL, d INTEGER"

enum { WIDTH = 4, KEY = 3 };

static const struct db_table plain = {"plain", COLUMNS};
static const struct db_table keyed = {"keyed", COLUMNS " PRIMARY KEY"};

/* One file gets the rows through the code under test, and its twin one by one through SQL. */
static char *path;
static struct database *db;
static sqlite3 *twin;
static sqlite3_stmt *into_plain, *into_keyed;

static void execute(sqlite3 *sqlite, const char *sql)
{
    assert_int_equal(sqlite3_exec(sqlite, sql, NULL, NULL, NULL), SQLITE_OK);
}

static sqlite3_stmt *prepare(sqlite3 *sqlite, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_prepare_v2(sqlite, sql, -1, &statement, NULL), SQLITE_OK);
    return statement;
}

static void assert_answer(sqlite3 *sqlite, const char *sql, const char *expected)
{
    sqlite3_stmt *const statement = prepare(sqlite, sql);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(statement, 0), expected);
    sqlite3_finalize(statement);
}

static void begin(void)
{
    db = database_open(path);
    db_create(db, &plain);
    db_create(db, &keyed);
    assert_int_equal(sqlite3_open(":memory:", &twin), SQLITE_OK);
    execute(twin, "CREATE TABLE plain (" COLUMNS "); CREATE TABLE keyed (" COLUMNS " PRIMARY KEY);"
                  "BEGIN");
    into_plain = prepare(twin, "INSERT INTO plain VALUES (?, ?, ?, ?)");
    into_keyed = prepare(twin, "INSERT OR IGNORE INTO keyed VALUES (?, ?, ?, ?)");
}

static struct value random_cell(void)
{
    static const double reals[] = {0.0, -0.0, 1.0, 0.5, -3.0, 1e300, 0x1p62, 0x1p63, -0x1p63, NAN};
    const int64_t near_power = (int64_t)((UINT64_C(1) << random_below(64)) - random_below(2));
    switch (random_below(5)) {
    case 0:
        return int_value(ABSENT);
    case 1:
        return (struct value){TYPE_REAL, {.real = reals[random_below(COUNT_OF(reals))]}};
    case 2:
        return int_value(~near_power);
    default:
        return int_value(near_power);
    }
}

static void add_row(const struct db_table *table, struct value last)
{
    const struct value cells[WIDTH] = {random_cell(), random_cell(), random_cell(), last};
    sqlite3_stmt *const insert = table == &plain ? into_plain : into_keyed;
    db_insert(db, table, cells, WIDTH);
    sqlite3_clear_bindings(insert);
    for (int i = 0; i < WIDTH; i++) {
        if (cells[i].type == TYPE_INT)
            sqlite3_bind_int64(insert, i + 1, cells[i].as.integer);
        else if (cells[i].type == TYPE_REAL)
            sqlite3_bind_double(insert, i + 1, cells[i].as.real);
        else if (cells[i].type)
            sqlite3_bind_text(insert, i + 1, cells[i].as.text->bytes, -1, NULL);
    }
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
}

static void assert_same_rows(sqlite3 *written, const char *sql)
{
    sqlite3_stmt *const ours = prepare(written, sql), *const theirs = prepare(twin, sql);
    while (sqlite3_step(theirs) == SQLITE_ROW) {
        assert_int_equal(sqlite3_step(ours), SQLITE_ROW);
        for (int i = 0; i <= WIDTH; i++) {
            assert_int_equal(sqlite3_column_type(ours, i), sqlite3_column_type(theirs, i));
            assert_int_equal(sqlite3_column_int64(ours, i), sqlite3_column_int64(theirs, i));
            assert_true(sqlite3_column_double(ours, i) == sqlite3_column_double(theirs, i));
        }
    }
    assert_int_equal(sqlite3_step(ours), SQLITE_DONE);
    sqlite3_finalize(ours);
    sqlite3_finalize(theirs);
}

static void compare(void)
{
    assert_true(database_close(db));
    sqlite3 *written = NULL;
    assert_int_equal(sqlite3_open(path, &written), SQLITE_OK);
    assert_answer(written, "PRAGMA integrity_check", "ok");
    assert_same_rows(written, "SELECT rowid, * FROM plain");
    assert_same_rows(written, "SELECT rowid, * FROM keyed");
    sqlite3_finalize(into_plain);
    sqlite3_finalize(into_keyed);
    sqlite3_close(written);
    sqlite3_close(twin);
    unlink(path);
}

TEST(tables_of_any_depth_hold_their_rows)
{
    /* No page, one leaf, a few, one batch and more, and more leaves than one parent holds. */
    static const int64_t counts[] = {0, 239, 240, 700, 11000, 12000, 900000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        begin();
        for (int64_t row = 0; row < counts[i]; row++) {
            add_row(&plain, random_cell());
            if (row < 20000)
                add_row(&keyed, int_value(row));
        }
        compare();
    }
}

TEST(keys_have_any_size_and_sign)
{
    begin();
    for (int64_t step = -63000; step < 63000; step += 4) {
        const int64_t size = step < 0 ? -step : step;
        const int64_t key = (INT64_C(1) << size / 1001) + size * 1000;
        add_row(&keyed, int_value(step < 0 ? -key : key));
    }
    add_row(&keyed, int_value(INT64_MAX));
    compare();
    assert_string_equal(messages(), "");
}

TEST(keys_come_in_any_order_and_the_first_row_of_each_is_kept)
{
    for (size_t disorder = 3; disorder < 100000; disorder *= 20) {
        begin();
        for (int64_t row = 0; row < 30000; row++)
            add_row(&keyed, int_value(row + (int64_t)random_below(disorder)));
        compare();
        assert_contains(messages(), "rows of keyed repeat the key of another");
        forget_messages();
    }
}

TEST(a_table_goes_on_after_a_text_or_an_index)
{
    begin();
    for (int64_t row = 0; row < 60000; row++) {
        add_row(&plain, row == 40000 ? text_value(TEXT("word")) : random_cell());
        add_row(&keyed, int_value(row));
        if (row != 20000)
            continue;
        db_index(db, &keyed, "by_b", "b");
        assert_int_equal(db_ask(db, "SELECT count(*) FROM keyed", NULL, 0), row + 1);
    }
    compare();
}

TEST(the_page_at_one_gibibyte_is_left_to_the_library)
{
    enum { PAGES_BEFORE = (1 << 30) / TABLE_PAGE_SIZE - 5, VALID_FOR_OFFSET = 92 };
    db = database_open(path);
    db_create(db, &keyed);
    assert_true(database_close(db));
    /* A hole stands for the other tables. With its header outdated, SQLite measures the file. */
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    assert_int_equal(ftruncate(fd, (int64_t)PAGES_BEFORE * TABLE_PAGE_SIZE), 0);
    assert_int_equal(pwrite(fd, "\xFF", 1, VALID_FOR_OFFSET), 1);
    sqlite3 *written = NULL;
    assert_int_equal(sqlite3_open(path, &written), SQLITE_OK);
    execute(written, "PRAGMA user_version = 1");
    assert_answer(written, "SELECT rootpage FROM sqlite_master", "2");

    struct table_pages *const pages = table_pages_new(WIDTH, KEY);
    for (int64_t row = 0; row < 50000; row++) {
        const struct value cells[WIDTH] = {int_value(row), [KEY] = int_value(row)};
        assert_true(table_pages_add(pages, cells));
        assert_true(!table_pages_are_full(pages) || table_pages_write(pages, fd));
    }
    assert_true(table_pages_finish(pages, fd, 2));
    assert_answer(written, "SELECT count(*) FROM keyed WHERE a = d", "50000");
    assert_answer(written, "SELECT page_count > 65537 FROM pragma_page_count", "1");
    table_pages_free(pages);
    sqlite3_close(written);
    close(fd);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(tables_of_any_depth_hold_their_rows),
        UNIT(keys_have_any_size_and_sign),
        UNIT(keys_come_in_any_order_and_the_first_row_of_each_is_kept),
        UNIT(a_table_goes_on_after_a_text_or_an_index),
        UNIT(the_page_at_one_gibibyte_is_left_to_the_library),
    };
    char *const folder = new_folder();
    path = xformat("%s/db", folder);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    free(folder);
    return failures;
}
