/* What the fields of prof-roofline say about lost time. */
#ifndef MODEL_OPS_ROOF_H
#define MODEL_OPS_ROOF_H

#include "model/task.h"

/* The time that an op would save at the roof, or at least save. NaN if that is unknown. */
static inline double task_below_roof_ns(const struct task *task)
{
    if (!(task->peak_share >= 0) || task->duration_ns <= 0 || text_is(task->estimate, "at_least"))
        return ABSENT_REAL;
    return (double)task->duration_ns * (1 - fmin(task->peak_share, 1));
}

#endif
