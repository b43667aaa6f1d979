/*
 * A map from 64-bit keys to non-null pointers, in spill files: it takes little memory. It is made
 * for many puts that are followed by gets; the first get after a put builds the index anew. Gets
 * are fastest in about the order of the puts.
 */
#ifndef BASE_SPILL_DISK_MAP_H
#define BASE_SPILL_DISK_MAP_H

#include <stdint.h>

struct disk_map *disk_map_new(void);
void disk_map_free(struct disk_map *map); /* accepts null */

void disk_map_put(struct disk_map *map, uint64_t key, const void *value);
const void *disk_map_get(struct disk_map *map, uint64_t key); /* the last value put, or null */

#endif
