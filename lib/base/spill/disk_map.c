#include "base/spill/disk_map.h"

#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/spill/spill.h"

enum { ENTRIES_PER_READ = 8 };

struct disk_map {
    int fd;
    size_t groups; /* of ENTRIES_PER_READ entries; at least a third stay free */
};

struct disk_map *disk_map_new(size_t keys_at_most)
{
    const struct disk_map map = {spill_open(), keys_at_most * 3 / 2 / ENTRIES_PER_READ + 1};
    spill_write(map.fd, "", 1, (int64_t)(map.groups * ENTRIES_PER_READ * sizeof(struct map_entry)));
    return xmemdup(&map, sizeof map);
}

void disk_map_free(struct disk_map *map)
{
    if (map)
        close(map->fd);
    free(map);
}

/* Returns the offset of the key's entry, or of the free one where it would go. */
static int64_t probe(const struct disk_map *map, uint64_t key, struct map_entry *found)
{
    for (size_t tried = 0; tried < map->groups; tried++) {
        struct map_entry group[ENTRIES_PER_READ];
        const size_t offset = (hash_word(key) + tried) % map->groups * sizeof group;
        spill_read(map->fd, group, sizeof group, (int64_t)offset);
        for (size_t i = 0; i < ENTRIES_PER_READ; i++) {
            *found = group[i];
            if (!found->value || found->key == key)
                return (int64_t)(offset + i * sizeof *found);
        }
    }
    fatal("a map on disk got more keys than it was made for");
}

void disk_map_put(struct disk_map *map, uint64_t key, const void *value)
{
    struct map_entry entry;
    const int64_t offset = probe(map, key, &entry);
    spill_write(map->fd, &(struct map_entry){key, (void *)value}, sizeof entry, offset);
}

const void *disk_map_get(const struct disk_map *map, uint64_t key)
{
    struct map_entry entry;
    probe(map, key, &entry);
    return entry.value;
}
