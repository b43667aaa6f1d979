/* Readings of an iteration record that several layers need to agree on. */
#ifndef STREAM_ITERATION_H
#define STREAM_ITERATION_H

#include "stream/record.h"

/* What msprof calls the model of a step, which has none. */
#define STEP_MODEL INT64_C(4294967295)

static inline int64_t iteration_end(const struct iteration *iteration)
{
    return add_clamped(iteration->start_ns, or_else(iteration->duration_ns, 0));
}

#endif
