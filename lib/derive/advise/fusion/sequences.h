/*
 * Adds up the sequences of ops on one device that could be fused: those of fusions.def, and runs of
 * small ops that repeat. A zeroed struct is empty and ready.
 */
#ifndef DERIVE_ADVISE_FUSION_SEQUENCES_H
#define DERIVE_ADVISE_FUSION_SEQUENCES_H

#include "base/map.h"
#include "derive/advise/fusion/patterns.h"

struct sequence_sum {
    const struct fusion *fusion; /* null for a run that no row knows */
    const struct text *types;    /* of the first such sequence, separated by commas */
    int64_t count, ops;
    double time_ns;
    double kept_ns; /* what a fused op would still take: the matmuls, or else the longest op */
    double idle_ns; /* before the ops whose launches would be saved */
};

struct sequences {
    struct map sums; /* of struct sequence_sum */
    double op_time_ns;

    /* private */
    struct map streams;
    int64_t busy_until_ns;
    bool has_begun;
};

/* Add the ops in order of start. */
void sequences_add(struct sequences *sequences, const struct task *op);

/* Completes the sums, and frees the private part. The caller frees `sums` with free(). */
void sequences_finish(struct sequences *sequences);

#endif
