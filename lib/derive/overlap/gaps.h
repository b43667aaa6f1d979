/*
 * Finds the gaps between one device's compute ops, and what delayed the next op. The caller adds
 * everything in order of start time. A zeroed finder is empty and ready to use.
 */
#ifndef DERIVE_OVERLAP_GAPS_H
#define DERIVE_OVERLAP_GAPS_H

#include "derive/overlap/cover.h"
#include "derive/overlap/latency.h"

/* All private. */
struct gap_finder {
    bool has_computed;
    int64_t computed_until_ns;
    const struct text *last_op;
    struct cover communication;
    struct task_covers others;
};

/* Returns whether a gap of `shortest_ns` or more ends with this op, and then fills in `gap`. */
bool gaps_add_compute(struct gap_finder *finder, const struct task *op, struct launch_time launch,
                      int64_t shortest_ns, struct gap *gap);
void gaps_add_communication(struct gap_finder *finder, struct time_range time_range);

/* Adds a task that does not compute. Waits and copies can explain a gap. */
void gaps_add_other(struct gap_finder *finder, const struct task *task);

/* Returns the earliest start of a gap that is not yet found, or INT64_MAX before the first op. */
static inline int64_t gaps_earliest(const struct gap_finder *finder)
{
    return finder->has_computed ? finder->computed_until_ns : INT64_MAX;
}

void gaps_free(struct gap_finder *finder);

#endif
