/*
 * Drops the first calls of a benchmark from one capture. A call can run one kernel several times,
 * so the records of each name and device are counted first:
 *
 *     dropped = records * skip / calls, rounded up; without `calls`, it is `skip`
 *
 * The records wait in a sorter until the capture ends. To begin, zero it and set the first two.
 */
#ifndef DERIVE_STAT_FIRST_CALLS_H
#define DERIVE_STAT_FIRST_CALLS_H

#include "base/spill/sorter.h"
#include "stream/record.h"

struct first_calls {
    int64_t skip;
    int64_t calls; /* including those to skip; 0 if unknown */

    /* private */
    struct sorter by_name;
};

void first_calls_add(struct first_calls *first, const struct record *record);

/* Calls `keep` for each record that is not dropped, and leaves none. */
void first_calls_finish(struct first_calls *first,
                        void (*keep)(void *context, const struct record *record), void *context);

#endif
