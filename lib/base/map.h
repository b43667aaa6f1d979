/*
 * A hash map from 64-bit keys to non-null pointers. A zeroed map is empty and ready.
 * The map does not own its values.
 */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "base/hash.h"

struct map_entry {
    uint64_t key;
    void *value; /* null in a free entry */
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

static inline uint64_t map_pair(int64_t high, int64_t low)
{
    return (uint64_t)high << 32 | (uint32_t)low;
}

/* Returns the entry of `key`, or the free one where it would go. The map must have a capacity. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t at = hash_word(key) & mask;
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_probe(map, key)->value : NULL;
}

/* For a key that will be looked up soon. The map must have a capacity. */
static inline void map_prefetch(const struct map *map, uint64_t key)
{
    __builtin_prefetch(&map->entries[hash_word(key) & (map->capacity - 1)]);
}

/* Both return the value that the key had before, or null. */
void *map_put(struct map *map, uint64_t key, const void *value);
void *map_remove(struct map *map, uint64_t key);

/*
 * Returns the value of `key`. If there is none, it adds a zeroed block of `size` bytes for free().
 */
void *map_obtain(struct map *map, uint64_t key, size_t size);

/* Leaves the map empty. `release`, unless null, is called on each value. */
void map_free(struct map *map, void (*release)(void *));

/* Visits the values in no particular order. The map must not change meanwhile. */
void *map_next(const struct map *map, size_t *cursor);
#define MAP_EACH(variable, map)                                                                    \
    for (size_t variable##_cursor = 0; ((variable) = map_next((map), &variable##_cursor));)

#endif
