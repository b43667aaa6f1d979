#include "format/db/table_pages.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "base/spill/spool.h"

enum {
    BATCH_PAGES = 16,
    VARINT_MAX = 9,
    LOCK_PAGE = (1 << 30) / TABLE_PAGE_SIZE + 1, /* SQLite keeps it unused, for its locks */
};

/* Offsets in the file's header, and in a page's. */
enum { FILE_CHANGES = 24, FILE_PAGES = 28, FILE_VALID_FOR = 92, FILE_HEADER_SIZE = 100 };
enum {
    CELL_COUNT = 3,
    CELLS_START = 5,
    LEAF_HEADER_SIZE = 8,
    LAST_CHILD = 8,
    INNER_HEADER_SIZE = 12
};

enum page_type { INNER_PAGE = 5, LEAF_PAGE = 13 };
enum serial_type { SERIAL_NULL, SERIAL_48_BITS = 5, SERIAL_64_BITS, SERIAL_REAL, SERIAL_ZERO };

/* A cell of an inner page is a page number and a key, and has an entry in the page's index. */
enum { CHILDREN_MAX = (TABLE_PAGE_SIZE - INNER_HEADER_SIZE) / (4 + VARINT_MAX + 2) };

struct child {
    int64_t last_key;
    uint32_t number;
};

struct table_pages {
    size_t width, key;
    int64_t row_count, last_key;
    struct spool orphans; /* the pages in the file that have no parent yet, in order */
    /* The pages that are not in the file yet. Cells go to the last, from its end downwards. */
    size_t count, index_end, cells_start, cell_count;
    int64_t last_keys[BATCH_PAGES + 1];
    uint8_t batch[BATCH_PAGES + 1][TABLE_PAGE_SIZE];
};

struct table_pages *table_pages_new(size_t width, size_t key)
{
    struct table_pages *const pages = xcalloc(1, sizeof *pages);
    pages->width = width;
    pages->key = key;
    return pages;
}

void table_pages_free(struct table_pages *pages)
{
    spool_free(&pages->orphans);
    free(pages);
}

bool table_pages_are_empty(const struct table_pages *pages)
{
    return !pages->row_count;
}

bool table_pages_are_full(const struct table_pages *pages)
{
    return pages->count > BATCH_PAGES;
}

/* Cells */

static size_t put_varint(uint8_t *to, uint64_t value)
{
    size_t size = VARINT_MAX, sevens = VARINT_MAX - 1;
    if (value >> 56) {
        to[sevens] = (uint8_t)value;
        value >>= 8;
    } else {
        size = sevens = (size_t)(70 - __builtin_clzll(value | 1)) / 7;
    }
    for (size_t i = sevens; i--; value >>= 7)
        to[i] = (uint8_t)((value & 0x7F) | (i + 1 < size ? 0x80 : 0));
    return size;
}

/* These store 8 bytes, and advance `*to` by as many as count. */
static uint8_t put_integer(uint8_t **to, int64_t value)
{
    if (value == 0 || value == 1)
        return (uint8_t)(SERIAL_ZERO + value);
    const int needed = (71 - __builtin_clrsbll(value)) / 8;
    const int size = needed <= 4 ? needed : needed + needed % 2;
    store_u64(*to, htobe64((uint64_t)value << (64 - 8 * size)));
    *to += size;
    return (uint8_t)(size <= 4 ? size : size == 6 ? SERIAL_48_BITS : SERIAL_64_BITS);
}

static uint8_t put_number(uint8_t **to, double value)
{
    if (isnan(value))
        return SERIAL_NULL;
    if (fabs(value) < 0x1p63 && (double)(int64_t)value == value)
        return put_integer(to, (int64_t)value);
    store_u64(*to, htobe64(load_u64(&value)));
    *to += 8;
    return SERIAL_REAL;
}

/* Its header's size, a type for each column, then the values. The key is stored elsewhere. */
static size_t put_record(uint8_t *record, const struct table_pages *pages,
                         const struct value *cells)
{
    const size_t width = pages->width, key = pages->key;
    uint8_t *end = record + 1 + width;
    record[0] = (uint8_t)(1 + width);
    for (size_t i = 0; i < width; i++) {
        record[1 + i] = i == key || !cells[i].type   ? SERIAL_NULL
                        : cells[i].type == TYPE_REAL ? put_number(&end, cells[i].as.real)
                                                     : put_integer(&end, cells[i].as.integer);
    }
    return (size_t)(end - record);
}

/* Pages */

static void start_page(struct table_pages *pages, enum page_type type)
{
    uint8_t *const page = pages->batch[pages->count++];
    memset(page, 0, TABLE_PAGE_SIZE);
    page[0] = (uint8_t)type;
    pages->index_end = type == LEAF_PAGE ? LEAF_HEADER_SIZE : INNER_HEADER_SIZE;
    pages->cells_start = TABLE_PAGE_SIZE;
    pages->cell_count = 0;
}

static void add_cell(struct table_pages *pages, const uint8_t *cell, size_t size)
{
    uint8_t *const page = pages->batch[pages->count - 1];
    const uint16_t start = htobe16((uint16_t)(pages->cells_start -= size));
    memcpy(page + pages->cells_start, cell, size);
    store_u16(page + pages->index_end, start);
    pages->index_end += 2;
    store_u16(page + CELL_COUNT, htobe16((uint16_t)++pages->cell_count));
    store_u16(page + CELLS_START, start);
}

bool table_pages_add(struct table_pages *pages, const struct value *cells)
{
    const int64_t key =
        pages->key < pages->width ? cells[pages->key].as.integer : pages->row_count + 1;
    if (pages->row_count && key <= pages->last_key)
        return false;
    /* The record's size and the key precede the record, but are known only after it is built. */
    uint8_t head[2 * VARINT_MAX], room[sizeof head + 1 + 9 * (size_t)TABLE_PAGES_WIDTH_MAX];
    const size_t record_size = put_record(room + sizeof head, pages, cells);
    size_t head_size = put_varint(head, record_size);
    head_size += put_varint(head + head_size, (uint64_t)key);
    const uint8_t *const cell = memcpy(room + sizeof head - head_size, head, head_size);

    const size_t size = head_size + record_size;
    if (pages->index_end + 2 + size > pages->cells_start)
        start_page(pages, LEAF_PAGE);
    add_cell(pages, cell, size);
    pages->last_keys[pages->count - 1] = pages->last_key = key;
    pages->row_count++;
    return true;
}

static struct child adopt(struct table_pages *pages)
{
    const struct child child = *(const struct child *)spool_peek(&pages->orphans);
    spool_pop(&pages->orphans);
    return child;
}

/* Makes the batch one page, the parent of the first `count` orphans. */
static void make_parent(struct table_pages *pages, size_t count)
{
    pages->count = 0;
    start_page(pages, INNER_PAGE);
    for (size_t i = 1; i < count; i++) {
        const struct child child = adopt(pages);
        uint8_t cell[4 + VARINT_MAX];
        store_u32(cell, htobe32(child.number));
        add_cell(pages, cell, 4 + put_varint(cell + 4, (uint64_t)child.last_key));
    }
    const struct child last = adopt(pages);
    store_u32(pages->batch[0] + LAST_CHILD, htobe32(last.number));
    pages->last_keys[0] = last.last_key;
}

/* The file */

static bool write_at(int fd, const uint8_t *bytes, size_t size, uint32_t number)
{
    return write_all_at(fd, bytes, size, (int64_t)(number - 1) * TABLE_PAGE_SIZE);
}

/* Moves the batch's first pages to the end of the file, and counts a change in its header. */
static bool append(struct table_pages *pages, int fd, size_t count)
{
    uint8_t header[FILE_HEADER_SIZE];
    errno = EIO;
    if (pread(fd, header, sizeof header, 0) != sizeof header)
        return false;
    uint32_t number = be32toh(load_u32(header + FILE_PAGES));
    for (size_t done = 0; done < count;) {
        number += number + 1 == LOCK_PAGE;
        const size_t run = MIN(count - done, number < LOCK_PAGE ? LOCK_PAGE - 1 - number : count);
        if (!write_at(fd, pages->batch[done], run * TABLE_PAGE_SIZE, number + 1))
            return false;
        for (const size_t end = done + run; done < end; done++) {
            struct child *const child = spool_push(&pages->orphans, sizeof *child);
            *child = (struct child){pages->last_keys[done], ++number};
        }
    }
    const uint32_t changes = htobe32(be32toh(load_u32(header + FILE_CHANGES)) + 1);
    store_u32(header + FILE_CHANGES, changes);
    store_u32(header + FILE_VALID_FOR, changes);
    store_u32(header + FILE_PAGES, htobe32(number));
    return write_at(fd, header, sizeof header, 1);
}

bool table_pages_write(struct table_pages *pages, int fd)
{
    const bool is_written = append(pages, fd, BATCH_PAGES);
    memcpy(pages->batch[0], pages->batch[BATCH_PAGES], TABLE_PAGE_SIZE);
    pages->last_keys[0] = pages->last_keys[BATCH_PAGES];
    pages->count = 1;
    return is_written;
}

/* Gives all orphans parents, which are the next orphans. Even shares leave none a single child. */
static bool add_level(struct table_pages *pages, int fd)
{
    size_t left = pages->orphans.count;
    for (size_t parents = (left + CHILDREN_MAX - 1) / CHILDREN_MAX; parents; parents--) {
        make_parent(pages, left / parents);
        left -= left / parents;
        if (!append(pages, fd, 1))
            return false;
    }
    return true;
}

bool table_pages_finish(struct table_pages *pages, int fd, uint32_t root)
{
    const bool root_is_leaf = pages->count == 1 && !pages->orphans.count;
    if (!append(pages, fd, root_is_leaf ? 0 : pages->count))
        return false;
    while (pages->orphans.count > CHILDREN_MAX) {
        if (!add_level(pages, fd))
            return false;
    }
    if (!root_is_leaf)
        make_parent(pages, pages->orphans.count);
    return write_at(fd, pages->batch[0], TABLE_PAGE_SIZE, root);
}
