/*
 * Adds up one device's time into a `breakdown` record for each step, or into one for the run if
 * it has no steps. Steps and work are given together, in the order of their starts.
 *
 * A step runs from its first op to the first op of the next, so that steps which follow one
 * another leave no time out. If it has closed before the device falls idle, or if no step
 * follows, it ends with its last op.
 */
#ifndef DERIVE_OVERLAP_BREAKDOWN_H
#define DERIVE_OVERLAP_BREAKDOWN_H

#include "base/spill/spool.h"
#include "derive/overlap/sweep.h"
#include "stream/writer.h"

/* Set the first three in a zeroed one. */
struct breakdown_builder {
    struct writer *writer;
    int64_t rank, device;

    /* private */
    struct spool announced; /* iterations whose work has not begun */
    bool is_open, has_steps, has_framework_steps;
    struct breakdown sums;
    int64_t closes_ns, now_ns, compute_until_ns, comm_until_ns;
};

struct work {
    enum activity activity; /* COMPUTE or COMMUNICATION */
    struct time_range time_range;
    int64_t iteration; /* that its record is stamped with, or ABSENT */
    bool is_receive;
};

/* `opens_ns` is the step's start, or earlier if the host opened it before the device did. */
void breakdown_builder_add_step(struct breakdown_builder *breakdown_builder,
                                const struct iteration *step, int64_t opens_ns);
void breakdown_builder_add_work(struct breakdown_builder *breakdown_builder,
                                const struct work *work);

/* Writes the last record and frees what is held. */
void breakdown_builder_finish(struct breakdown_builder *breakdown_builder);

#endif
