/* What is read from a table's pages must be what SQLite selects from it. */
#include "support/unit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "decode/import/database/db_rows.h"

#define ONE_OF(array) ((array)[random_below(COUNT_OF(array))])

static const struct db_field mixed_fields[] = {
    {"globalTaskId", NULL, DB_INT, NULL}, {"a", NULL, DB_INT, NULL},
    {"a", NULL, DB_REAL, NULL},           {"b", NULL, DB_INT, NULL},
    {"b", NULL, DB_ANY_REAL, NULL},       {"missing", NULL, DB_ANY_REAL, NULL},
    {"late", NULL, DB_INT, NULL},         {0},
};

static const struct db_field integer_fields[] = {{"a", NULL, DB_INT, NULL},
                                                 {"missing", NULL, DB_INT, NULL},
                                                 {"globalTaskId", NULL, DB_INT, NULL},
                                                 {0}};

static const struct db_field *fields;
static char *folder, *path;
static struct node *node;
static struct decoder *decoder;
static struct db_source source;

/* `oddity` is the chance, as one in so many, of a value that is not a plain number. */
static void add_value(struct buffer *sql, size_t oddity)
{
    static const char *const plain[] = {"NULL", "0", "1", "-0.0", "2.5", "-1e17", "3.0"};
    static const char *const odd[] = {"'N/A'", "x'3132'", "1e300", "-9223372036854775808",
                                      "zeroblob(70000)"};
    if (oddity && !random_below(oddity))
        buffer_format(sql, ", %s", ONE_OF(odd));
    else if (!random_below(4))
        buffer_format(sql, ", %s", ONE_OF(plain));
    else
        buffer_format(sql, ", %" PRId64, (int64_t)random_word() >> random_below(64));
}

static void make_file(const char *key, const char *change, size_t row_count, size_t oddity)
{
    static const int page_sizes[] = {512, 512, 4096, 65536};
    struct buffer sql = {0};
    buffer_format(&sql,
                  "PRAGMA page_size = %d; PRAGMA synchronous = OFF; BEGIN; "
                  "CREATE TABLE t (unused TEXT, globalTaskId %s, a, b REAL);",
                  ONE_OF(page_sizes), key);
    for (size_t i = 0; i < row_count; i++) {
        const int64_t id =
            random_below(100) ? (int64_t)random_below(2 * row_count) - 50 : (int64_t)random_word();
        buffer_format(&sql, "INSERT OR IGNORE INTO t VALUES ('text', %" PRId64, id);
        add_value(&sql, oddity);
        add_value(&sql, oddity);
        buffer_add_string(&sql, ");");
    }
    buffer_format(&sql, "%s; COMMIT", change);
    folder = new_folder();
    path = xformat("%s/rows.db", folder);
    sqlite3 *sqlite = NULL;
    assert_int_equal(sqlite3_open(path, &sqlite), SQLITE_OK);
    assert_int_equal(sqlite3_exec(sqlite, buffer_string(&sql), NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(sqlite);
    buffer_free(&sql);
}

static void make_any_file(void)
{
    static const char *const keys[] = {"INTEGER", "INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY",
                                       "INT PRIMARY KEY", "INTEGER PRIMARY KEY DESC"};
    static const char *const changes[] = {
        "", "DELETE FROM t WHERE rowid % 3 = 0",
        "ALTER TABLE t ADD late DEFAULT 7; UPDATE t SET late = 8 WHERE rowid < 900"};
    static const size_t row_counts[] = {0, 1, 30, 2000, 2000}, oddities[] = {0, 10, 2000};
    make_file(ONE_OF(keys), ONE_OF(changes), ONE_OF(row_counts), ONE_OF(oddities));
}

static void open_file(void)
{
    static const struct decode_options options;
    decoder = decoder_new(&options, NULL);
    fields = random_below(2) ? mixed_fields : integer_fields;
    node = node_at(path);
    assert_true(db_source_open(&source, decoder, node));
}

static void remove_file(void)
{
    db_source_close(&source);
    node_free(node);
    decoder_free(decoder);
    unlink(path);
    rmdir(folder);
    free(path);
    free(folder);
}

static void assert_same_cells(const struct db_rows *ours, const struct db_rows *theirs)
{
    assert_memory_equal(ours->cells, theirs->cells, theirs->count * sizeof(union slot));
}

/* Closes the rows. */
static void assert_rows_are(struct db_rows *ours, const char *sql)
{
    struct db_rows theirs;
    db_rows_open(&theirs, &source, "t", sql, KIND_TASK, fields);
    for (; ours->has_row && theirs.has_row; db_rows_next(ours), db_rows_next(&theirs))
        assert_same_cells(ours, &theirs);
    assert_false(ours->has_row || theirs.has_row);
    assert_null(decoder->refusal);
    db_rows_close(ours);
    db_rows_close(&theirs);
}

TEST(a_table_has_the_rows_that_sqlite_selects)
{
    for (int i = 0; i < 80; i++) {
        make_any_file();
        open_file();
        struct db_rows rows;
        db_rows_open(&rows, &source, "T", NULL, KIND_TASK, fields);
        assert_rows_are(&rows, "SELECT * FROM t");
        db_rows_open_by_task(&rows, &source, "t", NULL, KIND_TASK, fields);
        assert_rows_are(&rows, "SELECT * FROM t ORDER BY globalTaskId, rowid");
        remove_file();
    }
}

TEST(a_key_finds_the_row_that_sqlite_selects)
{
    for (size_t oddity = 0; oddity < 60; oddity += 10) {
        make_file("INTEGER PRIMARY KEY", "DELETE FROM t WHERE rowid % 7 = 0", 3000, oddity);
        open_file();
        struct db_rows ours, theirs;
        assert_true(db_rows_open_by_key(&ours, &source, "t", "globalTaskId", KIND_TASK, fields));
        for (int64_t i = 0, key = -60; i < 1000; i++) {
            key = random_below(9) ? key + (int64_t)random_below(30) - 5
                                  : (int64_t)random_below(6100) - 60;
            char *const sql = xformat("SELECT * FROM t WHERE rowid = %" PRId64, key);
            db_rows_open(&theirs, &source, "t", sql, KIND_TASK, fields);
            assert_int_equal(db_rows_find(&ours, key), theirs.has_row);
            if (theirs.has_row)
                assert_same_cells(&ours, &theirs);
            db_rows_close(&theirs);
            free(sql);
        }
        db_rows_close(&ours);
        remove_file();
    }
}

TEST(a_table_of_numbers_needs_no_help_from_sqlite)
{
    make_file("INTEGER", "", 5000, 0);
    open_file();
    struct db_pages *const pages = db_pages_open(&source.file, "t");
    assert_non_null(pages);
    struct db_page_row row;
    for (int64_t rowid = 1; rowid <= 5000; rowid++) {
        assert_int_equal(db_pages_next(pages, &row), DB_PAGE_ROW);
        assert_int_equal(row.rowid, rowid);
        assert_int_equal(row.unread & ~UINT64_C(8), 1); /* a REAL column may hold a huge number */
    }
    assert_int_equal(db_pages_next(pages, &row), DB_PAGE_NO_ROW);
    db_pages_close(pages);
    remove_file();
}

/* Most bytes go to the starts of pages, which have the counts and the links. */
static void damage_file(void)
{
    const int fd = open(path, O_RDWR);
    uint8_t size_bytes[2];
    assert_int_equal(pread(fd, size_bytes, 2, 16), 2);
    const size_t page_size = size_bytes[1] ? 65536 : 256U * size_bytes[0];
    const size_t pages = (size_t)lseek(fd, 0, SEEK_END) / page_size;
    for (size_t count = 1 + random_below(3); count--;) {
        const size_t page = random_below(3) ? 1 + random_below(pages - 1) : 1;
        const size_t at = page * page_size + random_below(random_below(3) ? 16 : page_size);
        assert_int_equal(pwrite(fd, &(uint8_t){(uint8_t)random_word()}, 1, (off_t)at), 1);
    }
    close(fd);
}

static size_t count_rows(const char *sql)
{
    struct db_rows rows;
    size_t count = 0;
    for (db_rows_open(&rows, &source, "t", sql, KIND_TASK, fields); rows.has_row;
         db_rows_next(&rows))
        count++;
    db_rows_close(&rows);
    return count;
}

TEST(damage_is_refused_or_loses_what_it_does_in_sqlite)
{
    size_t refused = 0;
    for (int i = 0; i < 300; i++) {
        make_file("INTEGER", "", 400, 0);
        damage_file();
        open_file();
        const size_t ours = count_rows(NULL);
        if (decoder->refusal) {
            assert_contains(decoder->refusal->bytes, "cannot read the database");
            refused++;
        } else {
            assert_int_equal(ours, count_rows("SELECT * FROM t"));
            assert_null(decoder->refusal);
        }
        remove_file();
    }
    assert_in_range(refused, 30, 270);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_table_has_the_rows_that_sqlite_selects),
        UNIT(a_key_finds_the_row_that_sqlite_selects),
        UNIT(a_table_of_numbers_needs_no_help_from_sqlite),
        UNIT(damage_is_refused_or_loses_what_it_does_in_sqlite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
