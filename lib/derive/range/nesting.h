/*
 * Which range encloses each of many moments. Ranges and questions are collected first, and then
 * swept once in the order of time. Everything spills, however deep the ranges nest.
 * A lane is any number that stands for a thread or the like. A zeroed nesting is empty and ready.
 */
#ifndef DERIVE_RANGE_NESTING_H
#define DERIVE_RANGE_NESTING_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "base/text.h"

struct nested_range {
    uint64_t lane;
    int64_t start_ns, end_ns; /* the end is not part of it */
    const struct text *name;
};

struct nesting {
    bool wants_outermost; /* the one that began first, and not last */

    /* private */
    struct sorter ranges, questions, answers;
    struct map lanes; /* to a sorter of the open ranges, the wanted one first */
};

void nesting_add_range(struct nesting *nesting, const struct nested_range *range);

/* After the last range. The ticket is the caller's number for the question. */
void nesting_ask(struct nesting *nesting, uint64_t lane, int64_t time_ns, int64_t query_id);

/* After the last question. */
void nesting_sweep(struct nesting *nesting);

/* Takes out the answers to tickets below `limit`, and returns that of the least, or null. */
const struct text *nesting_take_answer(struct nesting *nesting, int64_t limit);

void nesting_free(struct nesting *nesting);

#endif
