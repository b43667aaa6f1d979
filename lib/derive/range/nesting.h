/*
 * Finds the range that contains each of many points in time. It first collects ranges and
 * questions, and then reads them once in time order. All data can spill, at any nesting depth. A
 * lane is a number that identifies a thread or similar. A zeroed struct is empty and ready to use.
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

/* Call this after the last range is added. The ticket is the caller's number for the question. */
void nesting_ask(struct nesting *nesting, uint64_t lane, int64_t time_ns, int64_t query_id);

/* Call this after the last question. */
void nesting_sweep(struct nesting *nesting);

/* Removes the answers to tickets below `limit`. Returns the answer to the lowest one, or null. */
const struct text *nesting_take_answer(struct nesting *nesting, int64_t limit);

void nesting_free(struct nesting *nesting);

#endif
