/*
 * The log has the entries in the order of their puts, in blocks. The index is a hash table that
 * gives the place of each key in the log; sorting lets it be written from start to end. A get that
 * reads the log leaves the whole block in a cache.
 */
#include "base/spill/disk_map.h"

#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/spill/sorter.h"
#include "base/spill/spill.h"

enum { BLOCK_ENTRIES = 64, SLOTS_PER_READ = 8, BUFFER_ENTRIES = 4096, CACHE_ENTRIES = 1 << 14 };

struct slot {
    uint64_t hash;
    uint64_t number; /* of the entry in the log, from 1; 0 in a free slot */
};

struct disk_map {
    int log_fd, index_fd;
    size_t count, written, indexed;
    size_t homes; /* the slots where a search can start; a third of them stay free */
    struct map_entry buffer[BUFFER_ENTRIES], cache[CACHE_ENTRIES];
    struct slot slots[BUFFER_ENTRIES];
};

struct disk_map *disk_map_new(void)
{
    struct disk_map *const map = xcalloc(1, sizeof *map);
    map->log_fd = spill_open();
    map->index_fd = spill_open();
    return map;
}

void disk_map_free(struct disk_map *map)
{
    if (map) {
        close(map->log_fd);
        close(map->index_fd);
    }
    free(map);
}

static int64_t log_offset(size_t entry)
{
    return (int64_t)(entry * sizeof(struct map_entry));
}

static void flush_log(struct disk_map *map)
{
    spill_write(map->log_fd, map->buffer, (size_t)log_offset(map->count - map->written),
                log_offset(map->written));
    map->written = map->count;
}

void disk_map_put(struct disk_map *map, uint64_t key, const void *value)
{
    map->buffer[map->count++ - map->written] = (struct map_entry){key, (void *)value};
    if (map->count - map->written == BUFFER_ENTRIES)
        flush_log(map);
}

/* Reads at most `count` entries into the buffer, and returns their number. */
static size_t read_log(struct disk_map *map, size_t first, size_t count)
{
    count = MIN(count, map->count - first);
    spill_read(map->log_fd, map->buffer, (size_t)log_offset(count), log_offset(first));
    return count;
}

/* Each step can be undone, so no two keys have the same hash. */
static uint64_t hash_of(uint64_t key)
{
    key *= 0x9E3779B97F4A7C15U;
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93U;
}

/* It never falls when the hash rises. */
static size_t home_of(const struct disk_map *map, uint64_t hash)
{
    return (size_t)((__uint128_t)hash * map->homes >> 64);
}

static void sort_log(struct disk_map *map, struct sorter *sorter)
{
    for (size_t first = 0; first < map->count; first += BUFFER_ENTRIES) {
        const size_t count = read_log(map, first, BUFFER_ENTRIES);
        for (size_t i = 0; i < count; i++) {
            const struct slot slot = {hash_of(map->buffer[i].key), first + i + 1};
            if (map->buffer[i].value)
                sorter_push(sorter, (int64_t)(slot.hash ^ UINT64_C(1) << 63), &slot, sizeof slot);
        }
    }
}

static void append_slot(struct disk_map *map, size_t *count, struct slot slot)
{
    map->slots[(*count)++ % BUFFER_ENTRIES] = slot;
    if (*count % BUFFER_ENTRIES == 0)
        spill_write(map->index_fd, map->slots, sizeof map->slots,
                    (int64_t)((*count - BUFFER_ENTRIES) * sizeof slot));
}

static void build_index(struct disk_map *map)
{
    flush_log(map);
    map->indexed = map->count;
    map->homes = map->count * 3 / 2;
    memset(map->cache, 0, sizeof map->cache);
    struct sorter sorter = {0};
    sort_log(map, &sorter);
    size_t count = 0;
    for (const struct slot *next = sorter_peek(&sorter, NULL); next;) {
        const struct slot slot = *next;
        sorter_pop(&sorter);
        next = sorter_peek(&sorter, NULL);
        if (next && next->hash == slot.hash) { /* a replaced value must not reach the cache */
            spill_write(map->log_fd, &(struct map_entry){0}, sizeof(struct map_entry),
                        log_offset(slot.number - 1));
            continue;
        }
        while (count < home_of(map, slot.hash))
            append_slot(map, &count, (struct slot){0});
        append_slot(map, &count, slot);
    }
    sorter_free(&sorter);
    const size_t end = MAX(count, map->homes) + SLOTS_PER_READ;
    while (count < end || count % BUFFER_ENTRIES)
        append_slot(map, &count, (struct slot){0});
}

static size_t find_number(const struct disk_map *map, uint64_t hash)
{
    for (size_t first = home_of(map, hash);; first += SLOTS_PER_READ) {
        struct slot slots[SLOTS_PER_READ];
        spill_read(map->index_fd, slots, sizeof slots, (int64_t)(first * sizeof *slots));
        for (size_t i = 0; i < SLOTS_PER_READ; i++) {
            if (!slots[i].number || slots[i].hash == hash)
                return slots[i].number;
        }
    }
}

static struct map_entry *cached(struct disk_map *map, uint64_t key)
{
    return &map->cache[hash_word(key) % CACHE_ENTRIES];
}

const void *disk_map_get(struct disk_map *map, uint64_t key)
{
    if (map->indexed < map->count)
        build_index(map);
    struct map_entry *const entry = cached(map, key);
    if (entry->value && entry->key == key)
        return entry->value;
    const size_t number = map->count ? find_number(map, hash_of(key)) : 0;
    if (!number)
        return NULL;
    const size_t within = (number - 1) % BLOCK_ENTRIES;
    for (size_t i = read_log(map, number - 1 - within, BLOCK_ENTRIES); i-- > 0;) {
        if (map->buffer[i].value)
            *cached(map, map->buffer[i].key) = map->buffer[i];
    }
    *entry = map->buffer[within];
    return entry->value;
}
