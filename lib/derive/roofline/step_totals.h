/*
 * Adds up the work of each step. A step's record comes before its ops, so it waits here until a
 * watermark passes its end. The ops do not wait: only their figures do.
 */
#ifndef DERIVE_ROOFLINE_STEP_TOTALS_H
#define DERIVE_ROOFLINE_STEP_TOTALS_H

#include "base/spill/spool.h"
#include "stream/writer.h"

/* The figures of one op, or their sums. */
struct work_total {
    double time_ns, modeled_ns;
    double flops, at_peak_ns; /* the time of those flops at the peak; NaN if that is unknown */
    unsigned estimate;
};

/* Zero it to begin. */
struct step_totals {
    struct spool steps, ops;
    struct open_step *open; /* in order of start */
    size_t open_count;
};

/* Steps and ops must each come in order of start. */
void step_totals_add_step(struct step_totals *totals, const struct record *step);
void step_totals_add_op(struct step_totals *totals, const struct task *op, int64_t iteration,
                        const struct work_total *work);

/* Writes the steps that end before `time_ns`. Returns the watermark that may follow them. */
int64_t step_totals_advance(struct step_totals *totals, int64_t time_ns, struct writer *writer);

/* Writes all steps, and leaves the totals zeroed. */
void step_totals_finish(struct step_totals *totals, struct writer *writer);

#endif
