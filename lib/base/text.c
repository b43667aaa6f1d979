#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/spill/spill.h"
#include "base/utf8.h"

enum {
    CHUNK_SIZE = 256 << 10,
    MEMORY_BUDGET = 8 << 20,
    SPILL_CHUNK_SIZE = 32 << 20,
    PAGE_OUT_STEP = 4 << 20,
    INDEX_MAX = 1 << 18,
    TEMP_COPIES_KEPT = 1 << 15,
    READS_PER_CHECK = 32,
    FAULTS_PER_PAGE_OUT = 192, /* a fault brings in up to 64 KiB */
};

struct chunk {
    char *bytes;
    bool spilled;
    int fd; /* if it is */
};

static struct {
    const struct text **index;
    size_t count, capacity;
    struct chunk *chunks;
    size_t chunk_count;
    char *next;
    size_t room, in_memory, since_page_out;
} pool;

static void page_out(void)
{
    for (size_t i = 0; i < pool.chunk_count; i++) {
        if (pool.chunks[i].spilled)
            spill_page_out(pool.chunks[i].bytes, SPILL_CHUNK_SIZE);
    }
    pool.since_page_out = 0;
}

static struct text *allocate(size_t size)
{
    size = (sizeof(struct text) + size + 8) & ~(size_t)7; /* write_text() reads the padding */
    if (size > pool.room) {
        struct chunk *const chunk = APPEND(pool.chunks, pool.chunk_count);
        chunk->spilled = pool.in_memory >= MEMORY_BUDGET;
        pool.room = chunk->spilled ? SPILL_CHUNK_SIZE : MAX(size, CHUNK_SIZE);
        chunk->fd = chunk->spilled ? spill_open() : -1;
        pool.next = chunk->bytes =
            chunk->spilled ? spill_map(chunk->fd, pool.room) : xmalloc(pool.room);
        pool.in_memory += chunk->spilled ? 0 : pool.room;
    }
    pool.since_page_out += size;
    if (pool.since_page_out > PAGE_OUT_STEP)
        page_out();
    struct text *const text = (struct text *)pool.next;
    pool.next += size;
    pool.room -= size;
    return text;
}

/* Most texts are so short that a call of memcmp() would cost more than the comparison. */
ALWAYS_INLINE bool same_bytes(const char *a, const char *b, size_t size)
{
    if (size < 8) {
        while (size && a[size - 1] == b[size - 1])
            size--;
        return !size;
    }
    for (size_t at = 0; at < size - 8; at += 8) {
        if (load_u64(a + at) != load_u64(b + at))
            return false;
    }
    return load_u64(a + size - 8) == load_u64(b + size - 8);
}

ALWAYS_INLINE const struct text **probe(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = hash;; at++) {
        const struct text **const entry = &pool.index[at & (pool.capacity - 1)];
        const struct text *const text = *entry;
        if (!text ||
            (text->hash == hash && text->size == size && same_bytes(text->bytes, bytes, size)))
            return entry;
    }
}

static void renew_index(void)
{
    const struct text **const old = pool.index;
    const size_t kept = pool.capacity < INDEX_MAX ? pool.capacity : 0;
    pool.capacity = pool.capacity ? MIN(2 * pool.capacity, INDEX_MAX) : 1024;
    pool.index = xcalloc(pool.capacity, sizeof(const struct text *));
    pool.count = kept ? pool.count : 0;
    for (size_t i = 0; i < kept; i++) {
        if (old[i])
            *probe(old[i]->hash, old[i]->bytes, old[i]->size) = old[i];
    }
    free(old);
}

/* Returns false if the bytes are not UTF-8. */
static bool find_traits(const uint8_t *bytes, size_t size, uint32_t *traits)
{
    for (size_t at = 0, length; at < size; at += length) {
        length = utf8_sequence_length(bytes + at, size - at);
        if (!length)
            return false;
        const uint8_t c = bytes[at];
        if (c < ' ' || c == 0x7F || (c == 0xC2 && bytes[at + 1] < 0xA0))
            *traits |= TEXT_HAS_CONTROL | TEXT_NEEDS_JSON_ESCAPE | TEXT_NEEDS_CSV_QUOTES;
        if (c == '"' || c == '\\')
            *traits |= TEXT_NEEDS_JSON_ESCAPE;
        if (c == '"' || c == ',')
            *traits |= TEXT_NEEDS_CSV_QUOTES;
    }
    return true;
}

static const struct text *intern_if_valid(const void *bytes, size_t size)
{
    if (size > TEXT_MAX)
        fatal("a text of %zu bytes is over the limit of %d", size, TEXT_MAX);
    if (2 * pool.count >= pool.capacity)
        renew_index();
    const uint64_t hash = hash_bytes(bytes, size);
    const struct text **const entry = probe(hash, bytes, size);
    uint32_t traits = 0;
    if (*entry || !find_traits(bytes, size, &traits))
        return *entry;
    struct text *const text = allocate(size);
    *text = (struct text){.hash = hash, .size = (uint32_t)size, .traits = traits};
    memcpy(text->bytes, bytes, size);
    text->bytes[size] = '\0';
    pool.count++;
    return *entry = text;
}

__attribute__((noinline)) static const struct text *intern_new(const void *bytes, size_t size)
{
    const struct text *text = intern_if_valid(size ? bytes : "", size);
    if (text)
        return text;
    const uint8_t *const raw = bytes;
    struct buffer fixed = {0};
    for (size_t at = 0; at < size;) {
        const size_t length = utf8_sequence_length(raw + at, size - at);
        if (length)
            buffer_add(&fixed, raw + at, length);
        else
            buffer_format(&fixed, "\\x%02X", raw[at]);
        at += MAX(length, 1);
    }
    text = intern_if_valid(buffer_string(&fixed), fixed.size);
    buffer_free(&fixed);
    return text;
}

const struct text *text_intern(const void *bytes, size_t size)
{
    const struct text *const known =
        pool.capacity ? *probe(hash_bytes(bytes, size), bytes, size) : NULL;
    return known ? known : intern_new(bytes, size);
}

const struct text *text_of(const char *string)
{
    return string ? text_intern(string, strlen(string)) : NULL;
}

const struct text *text_of_buffer(const struct buffer *buffer)
{
    return text_intern(buffer->bytes, buffer->size);
}

const struct text *text_format(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (length < 0)
        fatal("out of memory");
    const struct text *const text = text_intern(string, (size_t)length);
    free(string);
    return text;
}

static void limit_resident(void)
{
    static unsigned reads;
    static int64_t faults_before;
    struct rusage usage;
    if (++reads % READS_PER_CHECK || getrusage(RUSAGE_SELF, &usage) != 0)
        return;
    const int64_t faults = usage.ru_minflt + usage.ru_majflt;
    if (faults - faults_before > FAULTS_PER_PAGE_OUT) {
        page_out();
        faults_before = faults;
    }
}

static const struct chunk *spilled_chunk_of(const struct text *text)
{
    for (size_t i = pool.chunk_count; i > 0 && pool.chunks[i - 1].spilled; i--) {
        if ((uintptr_t)text - (uintptr_t)pool.chunks[i - 1].bytes < SPILL_CHUNK_SIZE)
            return &pool.chunks[i - 1];
    }
    return NULL;
}

/* Reading the file costs a fraction of a page fault, and leaves nothing resident. */
const struct text *text_temp_copy(const struct text *text, struct text_copy_space *room)
{
    static struct {
        const struct text *of;
        struct text_copy_space copy;
    } kept[TEMP_COPIES_KEPT];
    const struct chunk *const chunk = spilled_chunk_of(text);
    if (!chunk)
        return text;
    const size_t at = hash_word((uintptr_t)text) % TEMP_COPIES_KEPT;
    if (kept[at].of != text) {
        const size_t offset = (size_t)((const char *)text - chunk->bytes);
        spill_read(chunk->fd, &kept[at].copy, MIN(sizeof *room, SPILL_CHUNK_SIZE - offset),
                   (int64_t)offset);
        kept[at].of = text;
    }
    *room = kept[at].copy;
    const struct text *const copy = (const struct text *)room;
    if (sizeof *copy + copy->size < sizeof *room)
        return copy;
    limit_resident();
    return text;
}

const struct text *text_reload(const struct text *text)
{
    if (!spilled_chunk_of(text))
        return text;
    struct text_copy_space room;
    text = text_temp_copy(text, &room);
    return memcpy(allocate(text->size), text, sizeof *text + text->size + 1);
}

int text_compare(const struct text *a, const struct text *b)
{
    if (!a || !b || a == b)
        return (a != NULL) - (b != NULL);
    const int order = memcmp(a->bytes, b->bytes, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

bool list_contains(const char *list, const char *item)
{
    const size_t length = strlen(item);
    while (list && *list) {
        const size_t span = strcspn(list, ",");
        if (span == length && memcmp(list, item, length) == 0)
            return true;
        list += span + (list[span] == ',');
    }
    return false;
}
