/*
 * Sums one device's time into a `breakdown` record for each step, or into one record for a run
 * without steps. The caller adds steps and work together, in order of start time.
 *
 * A step lasts from its first op to the first op of the next step, so no time is lost between
 * consecutive steps. It ends with its last op if it closed before the device became idle, or if no
 * step follows.
 */
#ifndef DERIVE_OVERLAP_BREAKDOWN_H
#define DERIVE_OVERLAP_BREAKDOWN_H

#include "base/spill/spool.h"
#include "derive/overlap/idle/causes.h"
#include "stream/writer.h"

/* Zero the struct, and set the first four members. */
struct breakdown_builder {
    struct writer *writer;
    int64_t rank, device;
    struct idle_causes *idle; /* gets each idle interval that is booked */

    /* private */
    struct spool announced; /* iterations whose work has not begun */
    bool is_open, has_steps, has_framework_steps;
    struct breakdown sums;
    int64_t closes_ns, now_ns, compute_until_ns, comm_until_ns;
    int64_t pure_until_ns; /* as compute_until_ns, without the kernels that communicate */
};

struct work {
    enum activity activity; /* COMPUTE or COMMUNICATION */
    struct time_range time_range;
    int64_t iteration; /* the number in its record, or ABSENT */
    bool is_receive, is_comm_kernel;
};

/* `opens_ns` is the step's start, or earlier if the host opened it before the device did. */
void breakdown_builder_add_step(struct breakdown_builder *breakdown_builder,
                                const struct iteration *step, int64_t opens_ns);
void breakdown_builder_add_work(struct breakdown_builder *breakdown_builder,
                                const struct work *work);

/* Writes the last record and frees what is held. */
void breakdown_builder_finish(struct breakdown_builder *breakdown_builder);

#endif
