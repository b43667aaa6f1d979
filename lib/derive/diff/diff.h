/* Compares two runs. It produces `change` records for the run, for each op and for each step. */
#ifndef DERIVE_DIFF_DIFF_H
#define DERIVE_DIFF_DIFF_H

#include "derive/diff/run_times.h"
#include "derive/diff/step_contents.h"

struct diff {
    struct run_times a, b;               /* both read, with the same keys */
    double threshold;                    /* a smaller change is `same`, even if certain */
    struct step_contents a_work, b_work; /* read only if a run has no marks */
    bool skips_memory;                   /* its peaks are for the whole run, and not for a phase */

    /* Set by diff_run(): those of step_time, elapsed and op_time that have a `change`. */
    struct change gated[3];
    size_t gated_count;
};

typedef void change_callback(void *context, const struct change *change);

/*
 * Writes the records of the run, then of the ops by size of change, then of the steps. It consumes
 * the data of both runs, but the caller must still free them.
 */
void diff_run(struct diff *diff, change_callback *put, void *context);

#endif
