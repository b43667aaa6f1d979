/* Holds two runs against each other: `change` records for the run, each op and each step. */
#ifndef DERIVE_DIFF_DIFF_H
#define DERIVE_DIFF_DIFF_H

#include "derive/diff/run_times.h"
#include "derive/diff/step_contents.h"

struct diff {
    struct run_times a, b;               /* both read, with the same keys */
    double threshold;                    /* a smaller change is `same`, however sure it is */
    struct step_contents a_work, b_work; /* read only if a run has no marks */

    /* Set by diff_run(): those of step_time, elapsed and op_time that have a `change`. */
    struct change gated[3];
    size_t gated_count;
};

typedef void change_callback(void *context, const struct change *change);

/*
 * Puts the run's records, then the ops by the size of their change, then the steps.
 * It uses the runs up; they are still the caller's to free.
 */
void diff_run(struct diff *diff, change_callback *put, void *context);

#endif
