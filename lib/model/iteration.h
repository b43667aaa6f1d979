/* Interpretations of an iteration record that several layers must agree on. */
#ifndef MODEL_ITERATION_H
#define MODEL_ITERATION_H

#include "base/spill/spool.h"
#include "stream/record.h"

/* The model id that msprof gives to a step, which has no model. */
#define STEP_MODEL INT64_C(4294967295)

static inline int64_t iteration_end(const struct iteration *iteration)
{
    return add_clamped(iteration->start_ns, or_else(iteration->duration_ns, 0));
}

/*
 * Whether it is a step, from the framework or found from the ops. If not, it is a run of a model.
 */
static inline bool iteration_is_step(const struct iteration *iteration)
{
    return iteration->model == ABSENT && !text_is(iteration->source, "model");
}

/*
 * Decides which of a capture's iterations count as its steps. Steps enclose the runs of models, so
 * counting both would count the work twice. A run counts only if it ended before the first step
 * began. To start, set the first two members and zero the rest.
 */
struct counted_steps {
    void (*take)(void *context, const struct iteration *counted);
    void *context;

    /* private */
    bool has_steps;
    struct spool runs; /* in which a step may still begin */
};

/*
 * Add them in order of start. Those that count go to `take`; a run of a model goes a little later.
 */
void counted_steps_add(struct counted_steps *steps, const struct iteration *iteration);

/* Call it at the end of each capture. It passes on what it holds, and is ready for the next. */
void counted_steps_finish(struct counted_steps *steps);

#endif
