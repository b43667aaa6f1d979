/*
 * The figure that a fused operator's pipeline chart is drawn for: how much of each round of
 * communication is hidden behind compute.
 *
 * A round of MC2 is its TaskExecute; LCCL has one, the PROCESS phase of its blocks. A block
 * computes while it runs and is not in WAIT or, for LCCL, in OVERALL. Zeroed is ready.
 */
#ifndef DERIVE_OVERLAP_ROUNDS_H
#define DERIVE_OVERLAP_ROUNDS_H

#include "stream/reorder.h"

struct rounds {
    struct sorter edges;
    bool has_blocks;
};

/* Takes any events, in the order of time; those of other timelines count for nothing. */
void rounds_add(struct rounds *rounds, const struct rows *events);

/* The earliest start that a round may have, or INT64_MAX. */
int64_t rounds_earliest(struct rounds *rounds);

/* Puts the rounds, and leaves it ready again. */
void rounds_finish(struct rounds *rounds, struct reorder *output);

#endif
