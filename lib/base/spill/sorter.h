/*
 * A stable priority queue that spills: the one way to sort more than fits in memory.
 * Pushes and pops may alternate, and input that is nearly in order costs little more than a copy.
 *
 * Items are ordered by `key`, then by `compare` if it is set, then by arrival.
 * A zeroed sorter is empty and ready. Items are plain bytes, as in spool.h.
 */
#ifndef BASE_SPILL_SORTER_H
#define BASE_SPILL_SORTER_H

#include <stddef.h>
#include <stdint.h>

#include "base/spill/spool.h"

enum { SORTER_ITEM_MAX = SPOOL_ITEM_MAX - 16 };

struct sorter_entry {
    int64_t key;
    uint64_t arrival;
    char item[];
};

struct sorter {
    int (*compare)(const void *a, const void *b, void *context);
    void *context;
    size_t budget; /* bytes of unordered items to keep in memory; 0 means 4 MiB */
    size_t count;

    /* private */
    uint64_t arrivals;
    struct sorter_lane *lanes;
    struct sorter_run **runs; /* by their heads, the least last */
    size_t lane_count, run_count;
    struct sorter_node *heap;
    size_t heap_count, heap_capacity, heap_bytes;
    struct sorter_entry *least; /* cached by sorter_peek() */
    struct spool *least_from;   /* null: the heap */
};

void sorter_push(struct sorter *sorter, int64_t key, const void *item, size_t size);

void sorter_find_least(struct sorter *sorter);

/* Returns the least item, valid until a push or pop, or null. `key`, unless null, gets its key. */
static inline void *sorter_peek(struct sorter *sorter, int64_t *key)
{
    if (!sorter->count)
        return NULL;
    if (!sorter->least)
        sorter_find_least(sorter);
    if (key)
        *key = sorter->least->key;
    return sorter->least->item;
}

/* Returns the least item if its key is below `limit`, or else null. */
static inline void *sorter_peek_before(struct sorter *sorter, int64_t limit)
{
    int64_t key = 0;
    void *const item = sorter_peek(sorter, &key);
    return item && (key < limit || limit == INT64_MAX) ? item : NULL;
}

/* Removes the item that was just peeked at. */
void sorter_pop(struct sorter *sorter);

/* Empties the sorter, and keeps its settings. */
void sorter_free(struct sorter *sorter);

#endif
