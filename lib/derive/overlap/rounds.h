/*
 * Computes the main figure of a fused operator's pipeline chart: how much of each communication
 * round is hidden by compute.
 *
 * In MC2, each TaskExecute is a round. LCCL has one round, the PROCESS phase of its blocks. A block
 * computes while it runs and is not in WAIT or, for LCCL, in OVERALL. A zeroed struct is ready to
 * use.
 */
#ifndef DERIVE_OVERLAP_ROUNDS_H
#define DERIVE_OVERLAP_ROUNDS_H

#include "stream/reorder.h"

struct rounds {
    struct sorter edges;
    bool has_blocks;
};

/* Accepts any events, in time order. It ignores the events of other timelines. */
void rounds_add(struct rounds *rounds, const struct rows *events);

/* Returns the earliest possible start of a round, or INT64_MAX. */
int64_t rounds_earliest(struct rounds *rounds);

/* Writes the rounds, and resets the struct. */
void rounds_finish(struct rounds *rounds, struct reorder *output);

#endif
