/* Finds iterations without marks. It splits each device's tasks, in time order, at an anchor op. */
#ifndef DERIVE_ITER_ANCHORS_H
#define DERIVE_ITER_ANCHORS_H

#include "derive/iter/windows.h"
#include "stream/reorder.h"

/* Zeroed, with the first five set. */
struct anchors {
    struct reorder *output;
    struct windows *windows;
    const struct text *name; /* of the anchor's op or op type; null to look for a period */
    const struct text *capture;
    bool wants_steps; /* only a period that looks like a step counts, and none is reported */

    int64_t iterations;
    int64_t most_iterations, period_ops; /* of the device that has the most iterations */

    /* private */
    struct map devices, recent_names;
};

void anchors_add(struct anchors *anchors, const struct task *task);

/* Returns the earliest possible start of an iteration that has not closed yet, or INT64_MAX. */
int64_t anchors_earliest_open(const struct anchors *anchors);

/* Closes the last iterations, reports the periods found, and frees the private part. */
void anchors_finish(struct anchors *anchors);

#endif
