/*
 * Looks for the period of one device's ops in a single pass. Every op name is a candidate for an
 * anchor, and so is every short run of names on a stream, for steps in which no op is alone of
 * its name. A candidate is good if the same ops lie between one occurrence and the next.
 * A zeroed search is empty and ready.
 */
#ifndef DERIVE_ITER_PERIOD_H
#define DERIVE_ITER_PERIOD_H

#include "base/map.h"
#include "stream/record.h"

/* The two candidates that an op is an occurrence of. */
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
    uint64_t sum; /* of the names so far; a difference of two tells what lies between */
    struct map candidates;
};

/* `recent` is the caller's zeroed state for the op's stream. */
struct op_keys period_keys(uint64_t *recent, const struct text *name);

void period_add(struct period_search *search, struct op_keys keys, const struct text *name);

/* The longest period that holds for most of the ops, if any. `is_whole`: no more ops will come. */
bool period_find(const struct period_search *search, bool is_whole, struct period *period);

void period_free(struct period_search *search);

#endif
