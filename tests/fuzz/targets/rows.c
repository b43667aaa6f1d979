/*
 * The input replaces one table in a database of a capture (see members.h), since few changes to
 * the bytes of a database get past SQLite. Its lines are the table's name, the names of the
 * columns, and the rows. Tabs separate the cells. A cell is null, a number, or else a text.
 */
#include <sqlite3.h>

#include "../members.h"
#include "base/hash.h"
#include "base/memory.h"

void target_start(void)
{
}

static void bind_cell(sqlite3_stmt *insert, int column, const char *cell)
{
    int64_t integer = 0;
    char *end = NULL;
    const double real = strtod(cell, &end);
    if (strcmp(cell, "null") == 0)
        sqlite3_bind_null(insert, column);
    else if (!strchr(cell, '.') && parse_int(cell, &integer))
        sqlite3_bind_int64(insert, column, integer);
    else if (*cell && !*end)
        sqlite3_bind_double(insert, column, real);
    else
        sqlite3_bind_text(insert, column, cell, -1, SQLITE_STATIC);
}

/* Returns the statement that adds a row, or null. Names are quoted, so they cannot hold SQL. */
static sqlite3_stmt *create_table(sqlite3 *db, const char *table, char *columns)
{
    char *create =
        sqlite3_mprintf("DROP TABLE IF EXISTS \"%w\"; CREATE TABLE \"%w\"", table, table);
    char *insert = sqlite3_mprintf("INSERT INTO \"%w\" VALUES", table);
    for (const char *name, *mark = "("; (name = strsep(&columns, "\t")); mark = ",") {
        create = sqlite3_mprintf("%z%s\"%w\"%s", create, mark, name, columns ? "" : ")");
        insert = sqlite3_mprintf("%z%s?%s", insert, mark, columns ? "" : ")");
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_exec(db, create, NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_prepare_v2(db, insert, -1, &statement, NULL);
    sqlite3_free(create);
    sqlite3_free(insert);
    return statement;
}

static void replace_table(const char *path, char *lines)
{
    sqlite3 *db = NULL;
    if (sqlite3_open(path, &db) != SQLITE_OK ||
        sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                     NULL) != SQLITE_OK)
        finding("cannot open %s: %s", path, sqlite3_errmsg(db));
    const char *const table = strsep(&lines, "\n");
    sqlite3_stmt *const insert = create_table(db, table, strsep(&lines, "\n"));
    for (char *row; insert && (row = strsep(&lines, "\n")) && *row;) {
        for (int column = 1; row; column++)
            bind_cell(insert, column, strsep(&row, "\t"));
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(db);
}

void target_run(const uint8_t *bytes, size_t size)
{
    if (size < MEMBER_CHOICE_SIZE)
        return;
    const char *const path = member_take(bytes);
    char *const lines =
        strndup((const char *)bytes + MEMBER_CHOICE_SIZE, size - MEMBER_CHOICE_SIZE);
    replace_table(path, lines);
    free(lines);
    member_decode(path, crc32c(0, bytes, size));
}
