#include "base/spill/text_pool.h"

#include <sys/resource.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/spill/spill.h"

enum {
    BLOCK_SIZE = 256 << 10,
    MEMORY_BUDGET = 8 << 20,
    FILE_SIZE = 32 << 20,
    GENERATION_SIZE = 4 << 20,
    FAULT_SIZE = 64 << 10, /* the most that a page fault loads; no page is larger */
    FAULTS_PER_PAGE_OUT = (6 << 20) / FAULT_SIZE,
    READ_BYTES_PER_CHECK = 2 << 20,
    LINE_SIZE = 2048,
    LINES = 1024,
    RELOADS_KEPT = 1024,
};

struct mapped_file {
    char *bytes;
    int fd;
};

static struct {
    char **blocks; /* in memory */
    size_t block_count, block_bytes;
    struct mapped_file *files;
    size_t file_count;
    uint32_t generation;
    char *newest; /* where that generation starts, in the last file */
    char *next;
    size_t room;
} pool;

static size_t stored_size(size_t size)
{
    return (sizeof(struct text) + size + 8) & ~(size_t)7; /* write_text() reads the padding */
}

static void page_out_older(void)
{
    for (size_t i = 0; i < pool.file_count; i++) {
        char *const bytes = pool.files[i].bytes;
        spill_page_out(bytes, i + 1 < pool.file_count ? FILE_SIZE : (size_t)(pool.newest - bytes));
    }
}

/* It starts on a new page, so that nothing older is written again. */
static void start_generation(size_t size)
{
    const char *const last = pool.file_count ? pool.files[pool.file_count - 1].bytes : NULL;
    const size_t used = last ? (size_t)(pool.next - last) : FILE_SIZE;
    size_t start = (used + FAULT_SIZE - 1) / FAULT_SIZE * FAULT_SIZE;
    if (start + size > FILE_SIZE) {
        const int fd = spill_open();
        *APPEND(pool.files, pool.file_count) = (struct mapped_file){spill_map(fd, FILE_SIZE), fd};
        start = 0;
    }
    pool.generation++;
    pool.next = pool.newest = pool.files[pool.file_count - 1].bytes + start;
    pool.room = MIN(GENERATION_SIZE, FILE_SIZE - start);
    page_out_older();
}

struct text *text_pool_allocate(size_t size)
{
    size = stored_size(size);
    if (size > pool.room && pool.block_bytes >= MEMORY_BUDGET) {
        start_generation(size);
    } else if (size > pool.room) {
        pool.block_bytes += pool.room = MAX(size, BLOCK_SIZE);
        *APPEND(pool.blocks, pool.block_count) = pool.next = xmalloc(pool.room);
    }
    struct text *const text = (struct text *)pool.next;
    pool.next += size;
    pool.room -= size;
    return text;
}

uint32_t text_pool_generation(void)
{
    return pool.generation;
}

static const struct mapped_file *file_of(const struct text *text)
{
    for (size_t i = pool.file_count; i-- > 0;) {
        if ((uintptr_t)text - (uintptr_t)pool.files[i].bytes < FILE_SIZE)
            return &pool.files[i];
    }
    return NULL;
}

bool text_is_spilled(const struct text *text)
{
    return file_of(text) != NULL;
}

static bool is_newest(const struct text *text)
{
    return (uintptr_t)text >= (uintptr_t)pool.newest && (uintptr_t)text < (uintptr_t)pool.next;
}

/* Returns null if the text is cheap to read. */
static const struct mapped_file *file_of_older(const struct text *text)
{
    return is_newest(text) ? NULL : file_of(text);
}

void text_pool_limit_resident(void)
{
    static int64_t faults_before;
    struct rusage usage;
    if (!pool.generation || getrusage(RUSAGE_SELF, &usage) != 0)
        return;
    const int64_t faults = usage.ru_minflt + usage.ru_majflt;
    if (faults - faults_before > FAULTS_PER_PAGE_OUT) {
        page_out_older();
        faults_before = faults;
    }
}

/* For an older text that is about to be read through its pointer. */
static const struct text *in_place(const struct text *text, size_t size)
{
    static size_t unchecked;
    if ((unchecked += size + FAULT_SIZE) > READ_BYTES_PER_CHECK) {
        text_pool_limit_resident();
        unchecked = 0;
    }
    return text;
}

/*
 * Reading the file costs a fraction of a page fault, and leaves nothing resident. Lines of it are
 * kept, because texts that were made together are often needed together.
 */
static void read_older(const struct mapped_file *file, const struct text *text, void *to,
                       size_t size)
{
    static const char *sources[LINES];
    static char lines[LINES][LINE_SIZE];
    size_t offset = (size_t)((const char *)text - file->bytes);
    for (char *at = to; size;) {
        const size_t skip = offset % LINE_SIZE, part = MIN(size, LINE_SIZE - skip);
        const char *const source = file->bytes + offset - skip;
        const size_t line = (uintptr_t)source / LINE_SIZE % LINES;
        if (sources[line] != source)
            spill_read(file->fd, lines[line], LINE_SIZE, source - file->bytes);
        sources[line] = source;
        at = write_bytes(at, lines[line] + skip, part);
        offset += part;
        size -= part;
    }
}

static size_t size_of_older(const struct mapped_file *file, const struct text *text)
{
    struct text head;
    read_older(file, text, &head, sizeof head);
    return head.size;
}

const struct text *text_temp_copy(const struct text *text, struct text_copy_space *room)
{
    const struct mapped_file *const file = file_of_older(text);
    if (!file)
        return text;
    const size_t size = size_of_older(file, text);
    if (stored_size(size) > sizeof *room)
        return in_place(text, size);
    read_older(file, text, room, stored_size(size));
    return (const struct text *)room;
}

/* A text that is reloaded often keeps one address, so that a frame holds it once. */
static const struct text *reload(const struct text *text, const struct text *packed)
{
    static struct reloaded {
        const struct text *text, *copy;
    } kept[RELOADS_KEPT];
    const struct mapped_file *const older = file_of_older(text);
    if (!older)
        return text;
    struct reloaded *const known = &kept[hash_word((uintptr_t)text) % RELOADS_KEPT];
    if (known->text == text && is_newest(known->copy))
        return known->copy;
    const struct mapped_file file = *older; /* allocating may move the list */
    const size_t size = packed ? packed->size : size_of_older(&file, text);
    if (size >= FAULT_SIZE)
        return in_place(text, size);
    struct text *const copy = text_pool_allocate(size);
    if (packed)
        memcpy(copy, packed, stored_size(size));
    else
        read_older(&file, text, copy, stored_size(size));
    *known = (struct reloaded){text, copy};
    return copy;
}

const struct text *text_reload(const struct text *text)
{
    return reload(text, NULL);
}

/* A packed text is its address in the pool, and then its copy. */
void text_pack(struct text_packing *packing, const struct text **slot)
{
    const struct text *const text = *slot;
    const struct mapped_file *const file = file_of(text);
    if (!file)
        return;
    const size_t size = stored_size(is_newest(text) ? text->size : size_of_older(file, text));
    const size_t step = sizeof(const struct text *) + size;
    if (packing->added + step > TEXT_PACKING_ROOM)
        return;
    char *const copy = write_bytes(packing->item + packing->size, slot, step - size);
    if (is_newest(text))
        memcpy(copy, text, size);
    else
        read_older(file, text, copy, size);
    memcpy(slot, &(uintptr_t){(uintptr_t)(copy - (char *)slot) + 1}, sizeof(uintptr_t));
    packing->size += step;
    packing->added += step;
}

const struct text *text_unpack(const struct text *const *slot)
{
    const struct text *const text = text_peek(slot);
    return text == *slot ? reload(text, NULL)
                         : reload(((const struct text *const *)text)[-1], text);
}
