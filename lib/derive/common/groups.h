/*
 * Figures and a sketch for each distinct key, for any number of keys: a table that is emptied
 * into a sorter whenever it passes its budget. Set `key_count` in a zeroed one to begin.
 */
#ifndef DERIVE_COMMON_GROUPS_H
#define DERIVE_COMMON_GROUPS_H

#include "base/spill/sorter.h"
#include "derive/common/figures.h"
#include "derive/common/sketch.h"

enum { GROUP_KEYS_MAX = 32 };

struct group {
    struct group *same_hash; /* private */
    struct figures figures;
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

/* The group to add to, valid until the next call. */
struct group *groups_obtain(struct groups *groups, const struct value *keys);

/* Takes out the groups, each one whole, in the order of their keys. Null after the last. */
const struct group *groups_next(struct groups *groups);

void groups_free(struct groups *groups);

#endif
