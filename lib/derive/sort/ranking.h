/*
 * Sorts records stably by some of their values, and returns all of them or one page. A page near
 * the top is kept in a heap. A larger result uses a sorter. To begin, set the first three members.
 */
#ifndef DERIVE_SORT_RANKING_H
#define DERIVE_SORT_RANKING_H

#include "base/spill/sorter.h"
#include "model/field_ref.h"
#include "stream/writer.h"

enum { SORT_KEYS_MAX = 32, RANKING_HEAP_MAX = 4096 };

struct sort_keys {
    size_t count;
    struct sort_key {
        const struct text *name;
        bool descending; /* absent values come last either way */
    } items[SORT_KEYS_MAX];
};

struct ranking {
    const struct sort_keys *keys; /* at least one */
    int64_t offset, limit;        /* INT64_MAX is no limit */
    struct sorter sorter;         /* the caller sets its budget */

    /* private */
    struct heap_entry **heap; /* the worst on top */
    size_t heap_count;
    int64_t arrivals;
};

/* `values` has one value for each key. */
void ranking_add(struct ranking *ranking, const struct value *values, const struct record *record);

/* Both leave it empty. */
void ranking_write(struct ranking *ranking, struct writer *writer);
void ranking_clear(struct ranking *ranking);

#endif
