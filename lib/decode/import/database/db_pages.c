#include "decode/import/database/db_pages.h"

#include "base/memory.h"

/* A primary key is the rowid unless SQLite has made an index for it. */
#define DESCRIBE_TABLE                                                                             \
    "SELECT rootpage, (SELECT page_size FROM pragma_page_size), "                                  \
    "(SELECT count(*) FROM pragma_table_xinfo(?1)), (SELECT cid FROM pragma_table_xinfo(?1) "      \
    "WHERE pk AND 'pk' NOT IN (SELECT origin FROM pragma_index_list(?1))) "                        \
    "FROM sqlite_master WHERE type = 'table' AND name = ?1 COLLATE NOCASE"

enum {
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    DEPTH_MAX = 16,
    CACHE_SIZE = 512 << 10,
    PAGES_CACHED_MAX = 128,
    PAYLOAD_MAX = 445, /* a larger one may overflow from the smallest page */
    /* A cell is checked after it is read, and a damaged one may reach this far. */
    CACHE_PADDING = (64 << 10) + (8 << 10),
};

struct page {
    const uint8_t *bytes, *pointers;
    uint32_t cell_count;
    bool is_leaf;
};

struct db_pages {
    struct node_reader reader;
    uint32_t root, page_size, column_count;
    int key_column;

    struct page leaf;          /* valid until another page is loaded */
    uint32_t next_cell;        /* of the leaf */
    int64_t first_id, last_id; /* of the leaf for db_pages_find(); else the last is the latest */
    struct {
        uint32_t page, next_child;
    } path[DEPTH_MAX];
    size_t depth;

    uint32_t cached[PAGES_CACHED_MAX]; /* page numbers */
    uint8_t cache[CACHE_SIZE + CACHE_PADDING];
};

static uint32_t load_be16(const uint8_t *at)
{
    return __builtin_bswap16(load_u16(at));
}

static uint32_t load_be32(const uint8_t *at)
{
    return __builtin_bswap32(load_u32(at));
}

ALWAYS_INLINE int64_t take_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        const uint8_t byte = *(*at)++;
        value = value << 7 | (byte & 0x7F);
        if (byte < 0x80)
            return (int64_t)value;
    }
    return (int64_t)(value << 8 | *(*at)++);
}

struct db_pages *db_pages_open(const struct db_file *db, const char *table)
{
    sqlite3_stmt *query = NULL;
    struct db_pages *pages = NULL;
    if (sqlite3_prepare_v2(db->handle, DESCRIBE_TABLE, -1, &query, NULL) == SQLITE_OK &&
        sqlite3_bind_text(query, 1, table, -1, SQLITE_STATIC) == SQLITE_OK &&
        sqlite3_step(query) == SQLITE_ROW && db_column_int(query, 2) <= DB_PAGE_COLUMNS_MAX) {
        pages = xcalloc(1, sizeof *pages);
        pages->path[0].page = pages->root = (uint32_t)db_column_int(query, 0);
        pages->page_size = (uint32_t)db_column_int(query, 1);
        pages->column_count = (uint32_t)db_column_int(query, 2);
        pages->key_column = (int)or_else(db_column_int(query, 3), -1);
        pages->depth = 1;
        pages->last_id = ABSENT;
        if (!node_open(&pages->reader, db->node)) {
            free(pages);
            pages = NULL;
        }
    }
    sqlite3_finalize(query);
    return pages;
}

void db_pages_close(struct db_pages *pages)
{
    if (pages)
        node_close(&pages->reader);
    free(pages);
}

int db_pages_key_column(const struct db_pages *pages)
{
    return pages->key_column;
}

/* Returns false if it is not a page of a table, or is empty. Page 1 belongs to the schema. */
static bool load_page(struct db_pages *pages, uint32_t number, struct page *page)
{
    const uint32_t size = pages->page_size;
    const size_t place = number % MIN(CACHE_SIZE / size, PAGES_CACHED_MAX);
    uint8_t *const bytes = pages->cache + place * size;
    if (number < 2 || (int64_t)number * size > pages->reader.node->size)
        return false;
    if (pages->cached[place] != number) {
        pages->reader.offset = (int64_t)(number - 1) * size;
        pages->cached[place] = node_read(&pages->reader, bytes, size) == size ? number : 0;
    }
    const bool is_leaf = *bytes == LEAF_PAGE;
    const uint32_t header_size = is_leaf ? 8 : 12;
    *page = (struct page){bytes, bytes + header_size, load_be16(bytes + 3), is_leaf};
    return pages->cached[place] && (is_leaf || *bytes == INTERIOR_PAGE) && page->cell_count &&
           page->cell_count <= (size - header_size) / 6;
}

static const uint8_t *cell_at(const struct page *page, size_t index)
{
    return page->bytes + load_be16(page->pointers + 2 * index);
}

static uint32_t child_at(const struct page *page, uint32_t index)
{
    return load_be32(index < page->cell_count ? cell_at(page, index) : page->bytes + 8);
}

/* In an interior page, no rowid of the cell's child is greater. */
ALWAYS_INLINE int64_t key_at(const struct page *page, uint32_t index)
{
    const uint8_t *at = cell_at(page, index);
    if (page->is_leaf)
        take_varint(&at);
    else
        at += 4;
    return take_varint(&at);
}

/* Reads values of those serial types, and returns where they end. */
static const uint8_t *read_values(const uint8_t *types, size_t count, struct db_page_row *row)
{
    enum { NULL_TYPE = 0, INT64_TYPE = 6, REAL_TYPE, ZERO_TYPE, ONE_TYPE, FIRST_TEXT_TYPE = 12 };
    const uint8_t *at = types + count;
    uint64_t reals = 0, unread = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned type = types[i];
        union slot *const value = &row->values[i];
        value->integer = (int64_t)__builtin_bswap64(load_u64(at));
        if (type - 1 < INT64_TYPE - 1) {
            const unsigned size = type + (type == 5);
            value->integer >>= 64 - 8 * size;
            at += size;
        } else if (type == INT64_TYPE && value->integer != ABSENT) {
            at += 8;
        } else if (type == ZERO_TYPE || type == ONE_TYPE) {
            value->integer = type - ZERO_TYPE;
        } else if (type == NULL_TYPE) {
            value->integer = ABSENT;
        } else if (type == REAL_TYPE && fabs(value->real) < 9e18) {
            reals |= UINT64_C(1) << i;
            at += 8;
        } else if (type <= REAL_TYPE || (type >= FIRST_TEXT_TYPE && type < 0x80)) {
            unread |= UINT64_C(1) << i;
            at += type <= REAL_TYPE ? 8 : (type - FIRST_TEXT_TYPE) / 2;
        } else {
            return NULL;
        }
    }
    row->reals = reals;
    row->unread = unread;
    return at;
}

static bool read_row(const struct db_pages *pages, uint32_t index, struct db_page_row *row)
{
    const struct page *const leaf = &pages->leaf;
    const uint8_t *const cell = cell_at(leaf, index), *at = cell;
    const int64_t payload_size = take_varint(&at);
    row->rowid = take_varint(&at);
    /* A row from before ALTER TABLE, or with a generated column, has fewer values. */
    if (*at != 1 + pages->column_count || payload_size > PAYLOAD_MAX ||
        cell < leaf->pointers + 2 * (size_t)leaf->cell_count)
        return false;
    const uint8_t *const end = read_values(at + 1, pages->column_count, row);
    if (!end || end - at != payload_size || end > leaf->bytes + pages->page_size)
        return false;
    row->values[pages->column_count].integer = row->rowid;
    if (pages->key_column < 0)
        return true;
    row->values[pages->key_column].integer = row->rowid;
    return at[1 + pages->key_column] == 0;
}

static enum db_page_result next_leaf(struct db_pages *pages)
{
    for (struct page page; pages->depth;) {
        const size_t top = pages->depth - 1;
        if (!load_page(pages, pages->path[top].page, &page) || pages->depth == DEPTH_MAX)
            return DB_PAGE_GAVE_UP;
        if (page.is_leaf) {
            pages->depth--;
            pages->leaf = page;
            pages->next_cell = 0;
            return DB_PAGE_ROW;
        }
        if (pages->path[top].next_child > page.cell_count) {
            pages->depth--;
        } else {
            pages->path[top + 1].page = child_at(&page, pages->path[top].next_child++);
            pages->path[pages->depth++].next_child = 0;
        }
    }
    return DB_PAGE_NO_ROW;
}

enum db_page_result db_pages_next(struct db_pages *pages, struct db_page_row *row)
{
    if (pages->next_cell == pages->leaf.cell_count) {
        const enum db_page_result result = next_leaf(pages);
        if (result != DB_PAGE_ROW)
            return result;
    }
    /* The rowids must rise, so a damaged tree cannot lead to a page twice. */
    if (!read_row(pages, pages->next_cell++, row) || row->rowid <= pages->last_id)
        return DB_PAGE_GAVE_UP;
    pages->last_id = row->rowid;
    return DB_PAGE_ROW;
}

/* The first cell from `low` on whose key is not less, or `high`. */
static uint32_t search(const struct page *page, uint32_t low, uint32_t high, int64_t rowid)
{
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (key_at(page, middle) < rowid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_leaf(struct db_pages *pages, int64_t rowid)
{
    struct page page;
    uint32_t number = pages->root;
    pages->leaf.cell_count = pages->next_cell = 0;
    for (size_t depth = 0; depth < DEPTH_MAX && load_page(pages, number, &page); depth++) {
        if (page.is_leaf) {
            pages->leaf = page;
            pages->first_id = key_at(&page, 0);
            pages->last_id = key_at(&page, page.cell_count - 1);
            return true;
        }
        number = child_at(&page, search(&page, 0, page.cell_count, rowid));
    }
    return false;
}

enum db_page_result db_pages_find(struct db_pages *pages, int64_t rowid, struct db_page_row *row)
{
    enum { NEAR_CELLS = 8 };
    const struct page *const leaf = &pages->leaf;
    if ((!leaf->cell_count || rowid < pages->first_id || rowid > pages->last_id) &&
        !find_leaf(pages, rowid))
        return DB_PAGE_GAVE_UP;
    /* As a rule, the row comes soon after the one before. */
    uint32_t index = pages->next_cell;
    const uint32_t near = MIN(index + NEAR_CELLS, leaf->cell_count);
    while (index < near && key_at(leaf, index) < rowid)
        index++;
    if (index == near || key_at(leaf, index) != rowid)
        index = search(leaf, 0, leaf->cell_count, rowid);
    pages->next_cell = index;
    if (index == leaf->cell_count || key_at(leaf, index) != rowid)
        return DB_PAGE_NO_ROW;
    return read_row(pages, index, row) ? DB_PAGE_ROW : DB_PAGE_GAVE_UP;
}
