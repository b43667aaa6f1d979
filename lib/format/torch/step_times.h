/* The rows of step_trace_time.csv and of StepTraceTime. A zeroed struct is empty and ready. */
#ifndef FORMAT_TORCH_STEP_TIMES_H
#define FORMAT_TORCH_STEP_TIMES_H

#include "base/spill/sorter.h"
#include "stream/record.h"

enum { STEP_TIME_COLUMNS = 9 };

struct step_time_row {
    int64_t device, step;
    int64_t times_ns[STEP_TIME_COLUMNS]; /* from Computing to Preparing */
};

struct step_times {
    struct sorter rows; /* by device; those of one device come in the order of their steps */
    bool has_ops;
    int64_t first_op_ns;
};

/* Uses breakdown and torch_op records, and ignores others. */
void step_times_add(struct step_times *times, const struct record *record);

/* After the last row, it frees the memory. */
bool step_times_take(struct step_times *times, struct step_time_row *row);

#endif
