#include "decode/import/database/db_file.h"

#include "base/memory.h"
#include "decode/import/import.h"

#define VFS_NAME "profpipe-node"

/* SQLite reads the database through a node. It still manages its own temporary files. */
struct node_file {
    sqlite3_file base;
    struct node_reader reader;
};

static sqlite3_vfs node_vfs, *system_vfs;
static const struct node *node_to_open;

bool looks_like_database(struct input *input)
{
    static const char MAGIC[] = "SQLite format 3";
    return input_fill(input, sizeof MAGIC) >= sizeof MAGIC &&
           memcmp(input_bytes(input), MAGIC, sizeof MAGIC) == 0;
}

static int close_file(sqlite3_file *file)
{
    node_close(&((struct node_file *)file)->reader);
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *into, int size, sqlite3_int64 offset)
{
    struct node_reader *const reader = &((struct node_file *)file)->reader;
    reader->offset = MIN(offset, reader->node->size);
    size_t have = 0;
    for (size_t count = 1; count && have < (size_t)size; have += count)
        count = node_read(reader, (char *)into + have, (size_t)size - have);
    memset((char *)into + have, 0, (size_t)size - have);
    return have == (size_t)size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int report_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((struct node_file *)file)->reader.node->size;
    return SQLITE_OK;
}

static int lock_nothing(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int control_nothing(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

/* This avoids all locks, journals and writes on the file. */
static int report_immutable(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_file,
                                               .xFileSize = report_size,
                                               .xLock = lock_nothing,
                                               .xUnlock = lock_nothing,
                                               .xFileControl = control_nothing,
                                               .xDeviceCharacteristics = report_immutable};
    (void)vfs;
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return system_vfs->xOpen(system_vfs, name, file, flags, granted);
    const bool is_open = node_open(&((struct node_file *)file)->reader, node_to_open);
    file->pMethods = is_open ? &methods : NULL;
    if (granted)
        *granted = flags;
    return is_open ? SQLITE_OK : SQLITE_CANTOPEN;
}

static void register_vfs(void)
{
    system_vfs = sqlite3_vfs_find(NULL);
    node_vfs = *system_vfs;
    node_vfs.zName = VFS_NAME;
    node_vfs.szOsFile = MAX(node_vfs.szOsFile, (int)sizeof(struct node_file));
    node_vfs.xOpen = open_file;
    sqlite3_vfs_register(&node_vfs, false);
}

static bool refuse(const struct db_file *db)
{
    return decoder_refuse(
        db->decoder, "%s: cannot read the database: %s%s", db->node->path,
        sqlite3_errmsg(db->handle),
        sqlite3_errcode(db->handle) == SQLITE_CORRUPT ? "; it may have been cut short" : "");
}

bool db_file_open(struct db_file *db, struct decoder *decoder, const struct node *node)
{
    if (!system_vfs)
        register_vfs();
    *db = (struct db_file){decoder, node, NULL};
    node_to_open = node;
    if (sqlite3_open_v2("export", &db->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        VFS_NAME) != SQLITE_OK)
        return refuse(db);
    /* The file is data: it may not bring queries of its own. */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, false, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, false, NULL);
    if (sqlite3_exec(db->handle, "PRAGMA temp_store = FILE; SELECT count(*) FROM sqlite_master",
                     NULL, NULL, NULL) != SQLITE_OK)
        return refuse(db);
    return true;
}

void db_file_close(struct db_file *db)
{
    sqlite3_close(db->handle);
}

bool db_file_has(const struct db_file *db, const char *table)
{
    return sqlite3_table_column_metadata(db->handle, NULL, table, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

sqlite3_stmt *db_file_query(const struct db_file *db, const char *table, const char *sql)
{
    sqlite3_stmt *query = NULL;
    if (db_file_has(db, table) &&
        sqlite3_prepare_v2(db->handle, sql, -1, &query, NULL) != SQLITE_OK)
        refuse(db);
    return query;
}

void db_file_execute(const struct db_file *db, const char *sql)
{
    if (!db->decoder->refusal && sqlite3_exec(db->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        refuse(db);
}

bool db_file_step(const struct db_file *db, sqlite3_stmt *query)
{
    if (!query || db->decoder->refusal || failed())
        return false;
    const int status = sqlite3_step(query);
    return status == SQLITE_ROW || (status != SQLITE_DONE && refuse(db));
}

int db_column(sqlite3_stmt *query, const char *names)
{
    for (size_t size; *names; names += size + (names[size] == ',')) {
        size = strcspn(names, ",");
        for (int i = 0; i < sqlite3_column_count(query); i++) {
            const char *const name = sqlite3_column_name(query, i);
            if (name && strlen(name) == size && sqlite3_strnicmp(name, names, (int)size) == 0)
                return i;
        }
    }
    return -1;
}

int64_t db_column_int(sqlite3_stmt *query, int column)
{
    if (column < 0)
        return ABSENT;
    /* The connection has no mutex, so the value needs no protection. */
    sqlite3_value *const value = sqlite3_column_value(query, column);
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return sqlite3_value_int64(value);
    /* SQLite would return 0 for a text that is not a number, such as N/A. */
    const char *const text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    int64_t number = 0;
    return text && parse_decimal(text, strlen(text), 0, &number, NULL) ? number : ABSENT;
}

const struct text *db_column_text(sqlite3_stmt *query, int column)
{
    const unsigned char *const bytes = column < 0 ? NULL : sqlite3_column_text(query, column);
    const size_t size = bytes ? (size_t)sqlite3_column_bytes(query, column) : 0;
    return size ? text_intern(bytes, MIN(size, TEXT_MAX / 4)) : NULL;
}
