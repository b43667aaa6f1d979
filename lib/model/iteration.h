/* Readings of an iteration record that several layers need to agree on. */
#ifndef MODEL_ITERATION_H
#define MODEL_ITERATION_H

#include "base/spill/spool.h"
#include "stream/record.h"

/* What msprof calls the model of a step, which has none. */
#define STEP_MODEL INT64_C(4294967295)

static inline int64_t iteration_end(const struct iteration *iteration)
{
    return add_clamped(iteration->start_ns, or_else(iteration->duration_ns, 0));
}

/* A step of the framework, or one found from the ops; else it is a run of a model. */
static inline bool iteration_is_step(const struct iteration *iteration)
{
    return iteration->model == ABSENT && !text_is(iteration->source, "model");
}

/*
 * Which of a capture's iterations count as its steps. Steps enclose the runs of models, so to
 * count both would count the work twice. A run counts only if it closed before the first step
 * opened. Set the first two in a zeroed one.
 */
struct counted_steps {
    void (*take)(void *context, const struct iteration *counted);
    void *context;

    /* private */
    bool has_steps;
    struct spool runs; /* that a step may yet open in */
};

/* In the order of their starts. Those that count go to `take`, a run of a model a little later. */
void counted_steps_add(struct counted_steps *steps, const struct iteration *iteration);

/* At the end of each capture: hands over what is held, and is ready for the next. */
void counted_steps_finish(struct counted_steps *steps);

#endif
