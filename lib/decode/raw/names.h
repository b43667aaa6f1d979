/*
 * hash_dic's texts by their hashes. Above a memory budget they go to disk. A zeroed one is ready.
 */
#ifndef DECODE_RAW_NAMES_H
#define DECODE_RAW_NAMES_H

#include "base/map.h"
#include "base/text.h"

struct names {
    struct map in_memory;
    struct disk_map *on_disk;
};

void names_put(struct names *names, uint64_t hash, const struct text *text);
const struct text *names_get(const struct names *names, uint64_t hash); /* or null */
void names_free(struct names *names);

#endif
