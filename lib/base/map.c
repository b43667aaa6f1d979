#include "base/map.h"

#include "base/memory.h"

static void grow(struct map *map)
{
    const struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value)
            *map_probe(map, old.entries[i].key) = old.entries[i];
    }
    free(old.entries);
}

void *map_put(struct map *map, uint64_t key, const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *const entry = map_probe(map, key);
    void *const before = entry->value;
    map->count += !before;
    *entry = (struct map_entry){key, (void *)value};
    return before;
}

void *map_remove(struct map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_probe(map, key) - map->entries);
    void *const before = map->entries[hole].value;
    if (!before)
        return NULL;
    /* Pull later entries back over the hole, so that probes need no tombstones. */
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        const size_t home = hash_word(map->entries[at].key) & mask;
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
    return before;
}

void *map_obtain(struct map *map, uint64_t key, size_t size)
{
    void *value = map_get(map, key);
    if (!value) {
        value = xcalloc(1, size);
        map_put(map, key, value);
    }
    return value;
}

void map_free(struct map *map, void (*release)(void *))
{
    for (size_t i = 0; release && i < map->capacity; i++) {
        if (map->entries[i].value)
            release(map->entries[i].value);
    }
    free(map->entries);
    *map = (struct map){0};
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *const value = map->entries[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}
