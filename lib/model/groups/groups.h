/*
 * Keeps figures and a sketch for each distinct key, for any number of keys. When the table exceeds
 * its memory budget, its groups move to a sorter. To begin, zero the struct and set `key_count`.
 */
#ifndef MODEL_GROUPS_GROUPS_H
#define MODEL_GROUPS_GROUPS_H

#include "base/spill/sorter.h"
#include "model/groups/figures.h"
#include "model/groups/sketch.h"
#include "model/groups/spread.h"

enum { GROUP_KEYS_MAX = 32 };

/* The caller adds to the summaries that it needs; the others stay empty. */
struct group {
    struct group *same_hash; /* private */
    struct figures figures;
    struct spread spread;
    struct sketch sketch;
    struct value keys[];
};

struct groups {
    size_t key_count;
    size_t budget; /* bytes for the table; 0 means 8 MiB */

    /* private */
    struct map table;
    size_t bytes;
    struct group *last_returned; /* what was last returned */
    size_t last_returned_capacity;
    struct sorter parts;
    struct group *drained;
};

/* Returns the group for the keys. It is valid until the next call. */
struct group *groups_obtain(struct groups *groups, const struct value *keys);

/* Removes and returns the next complete group, in key order. Returns null after the last group. */
const struct group *groups_next(struct groups *groups);

void groups_free(struct groups *groups);

#endif
