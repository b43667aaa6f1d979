/*
 * Iterations as hiprof.sh defines them. They count from 0, are measured from the end of the
 * previous iteration, and include their reduces. Iteration and reduce records may come in any order
 * relative to each other. A zeroed struct is empty and ready to use.
 */
#ifndef FORMAT_HIPROF_TRACE_STEPS_H
#define FORMAT_HIPROF_TRACE_STEPS_H

#include "base/map.h"
#include "format/hiprof/clock.h"

/* Any of the times may be absent. */
struct trace_step {
    int64_t device, id;
    int64_t fp_start_ns, bp_end_ns, end_ns;
    int64_t time_ns, fp_bp_ns, refresh_ns, data_aug_ns;
    int64_t opening_ns; /* the forward pass's start; without one, the iteration's */
    int64_t next_fp_start_ns;
    const struct reduce *reduces; /* those that ended */
    size_t reduce_count;
};

#define STEPS_LACKING "no iterations were collected there, or prof-iter has not run"

typedef void step_visitor(void *context, const struct trace_step *step);

struct trace_steps {
    step_visitor *visit;
    void *context;
    struct map lanes;
    struct buffer reduces;
};

/* Takes an iteration or a reduce, and visits the steps that are complete. */
void trace_steps_add(struct trace_steps *steps, const struct record *record, step_visitor *visit,
                     void *context);

/* Visits the remaining steps, and frees all memory. */
void trace_steps_finish(struct trace_steps *steps);

#endif
