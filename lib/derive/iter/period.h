/*
 * Finds the period of one device's ops in a single pass. Every op name is a candidate anchor. Every
 * short sequence of names on a stream is also a candidate, for steps in which no op name is unique.
 * A candidate is good if the same ops run between each occurrence and the next. A zeroed search is
 * empty and ready to use.
 */
#ifndef DERIVE_ITER_PERIOD_H
#define DERIVE_ITER_PERIOD_H

#include "base/map.h"
#include "stream/record.h"

/* The keys of the two candidates that an op counts for. */
struct op_keys {
    uint64_t name, run;
};

struct period {
    uint64_t anchor;         /* one of the op_keys */
    const struct text *name; /* of that op */
    int64_t ops;             /* in one period */
    int64_t lead;            /* how many of them come before the anchor */
    int64_t repeats;
};

struct period_search {
    int64_t ops;

    /* private */
    uint64_t sum; /* of the names so far; a difference of two covers the ops between */
    struct map candidates;
};

/* `recent` is the caller's zeroed state for the op's stream. */
struct op_keys period_keys(uint64_t *recent, const struct text *name);

void period_add(struct period_search *search, struct op_keys keys, const struct text *name);

/* Finds the longest period that fits most ops, if any. `is_final` means that no more ops follow. */
bool period_find(const struct period_search *search, bool is_final, struct period *period);

/*
 * False for one kernel in a loop, and for the layers of a single step. Layers are recognised by
 * ops that run only before the repeats, together with ops that run only after them.
 */
bool period_is_step(const struct period_search *search, const struct period *period);

void period_free(struct period_search *search);

#endif
