/* Holds two runs against each other: `change` records for the run, each op and each step. */
#ifndef DERIVE_DIFF_H
#define DERIVE_DIFF_H

#include "derive/run_times.h"

struct diff {
    struct run_times a, b; /* both read, with the same keys */
    double threshold;      /* a smaller change is `same`, however sure it is */

    /* Set by diff_run(): of step_time and op_time, the one that is `slower` by more, if any. */
    const struct text *worst_measure;
    double worst_change;
};

typedef void change_taker(void *context, const struct change *change);

/*
 * Puts the run's records, then the ops by the size of their change, then the steps.
 * It uses the runs up; they are still the caller's to free.
 */
void diff_run(struct diff *diff, change_taker *put, void *context);

#endif
