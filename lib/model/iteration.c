#include "model/iteration.h"

static void take_runs_until(struct counted_steps *steps, int64_t time_ns)
{
    for (const struct iteration *run;
         (run = spool_peek(&steps->runs)) && iteration_end(run) <= time_ns; spool_pop(&steps->runs))
        steps->take(steps->context, run);
}

void counted_steps_add(struct counted_steps *steps, const struct iteration *iteration)
{
    take_runs_until(steps, iteration->start_ns);
    if (iteration_is_step(iteration)) {
        steps->has_steps = true;
        while (spool_peek(&steps->runs))
            spool_pop(&steps->runs);
        steps->take(steps->context, iteration);
    } else if (!steps->has_steps) {
        const size_t size = record_size(&iteration->head);
        memcpy(spool_push(&steps->runs, size), iteration, size);
    }
}

void counted_steps_finish(struct counted_steps *steps)
{
    take_runs_until(steps, INT64_MAX);
    spool_free(&steps->runs);
    *steps = (struct counted_steps){.take = steps->take, .context = steps->context};
}
