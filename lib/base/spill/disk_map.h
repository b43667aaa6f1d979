/* A map from 64-bit keys to non-null pointers, in a spill file: slow, but it takes no memory. */
#ifndef BASE_SPILL_DISK_MAP_H
#define BASE_SPILL_DISK_MAP_H

#include <stddef.h>
#include <stdint.h>

/* The map does not grow, so give the maximum number of keys. */
struct disk_map *disk_map_new(size_t keys_at_most);
void disk_map_free(struct disk_map *map); /* accepts null */

void disk_map_put(struct disk_map *map, uint64_t key, const void *value);
const void *disk_map_get(const struct disk_map *map, uint64_t key);

#endif
