#include "format/hiprof/trace_steps.h"

#include "base/memory.h"
#include "base/spill/spool.h"
#include "model/iteration.h"

/* One model on one device. */
struct lane {
    struct spool iterations, reduces;
    struct iteration current; /* it waits for its reduces and for its successor */
    int64_t visited, previous_end_ns;
    bool has_current;
};

static void gather_reduces(struct trace_steps *steps, struct lane *lane, struct trace_step *step)
{
    steps->reduces.size = 0;
    for (const struct reduce *reduce;
         (reduce = spool_peek(&lane->reduces)) && reduce->iteration <= lane->current.iteration;
         spool_pop(&lane->reduces)) {
        if (reduce->iteration == lane->current.iteration && reduce->start_ns != ABSENT &&
            reduce->duration_ns != ABSENT)
            buffer_add(&steps->reduces, reduce, sizeof *reduce);
    }
    step->reduces = (const struct reduce *)steps->reduces.bytes;
    step->reduce_count = steps->reduces.size / sizeof(struct reduce);
}

static void visit_current(struct trace_steps *steps, struct lane *lane)
{
    const struct iteration *const it = &lane->current, *const next = spool_peek(&lane->iterations);
    const int64_t previous_end_ns = lane->visited ? lane->previous_end_ns : ABSENT;
    struct trace_step step = {.device = it->device,
                              .id = lane->visited++,
                              .fp_start_ns = it->fp_start_ns,
                              .bp_end_ns = it->bp_end_ns,
                              .end_ns = iteration_end(it),
                              .fp_bp_ns = it->fp_bp_ns,
                              .refresh_ns = it->refresh_ns,
                              .data_aug_ns = time_between(previous_end_ns, it->fp_start_ns),
                              .opening_ns = or_else(it->fp_start_ns, it->start_ns),
                              .next_fp_start_ns = next ? next->fp_start_ns : ABSENT};
    step.time_ns = time_between(or_else(previous_end_ns, step.opening_ns), step.end_ns);
    gather_reduces(steps, lane, &step);
    steps->visit(steps->context, &step);
    lane->previous_end_ns = step.end_ns;
    lane->has_current = false;
}

static void advance(struct trace_steps *steps, struct lane *lane, bool is_over)
{
    while (lane->has_current || lane->iterations.count) {
        if (!lane->has_current) {
            lane->current = *(const struct iteration *)spool_peek(&lane->iterations);
            lane->has_current = true;
            spool_pop(&lane->iterations);
        }
        if (!is_over &&
            (!lane->iterations.count || (int64_t)lane->reduces.count < lane->current.reduces))
            return;
        visit_current(steps, lane);
    }
}

static struct lane *lane_of(struct trace_steps *steps, int64_t device, int64_t model)
{
    return map_obtain(&steps->lanes, map_pair(device, or_else(model, STEP_MODEL)),
                      sizeof(struct lane));
}

void trace_steps_add(struct trace_steps *steps, const struct record *record, step_visitor *visit,
                     void *context)
{
    struct lane *lane = NULL;
    steps->visit = visit;
    steps->context = context;
    if (record->kind == KIND_REDUCE) {
        const struct reduce *const reduce = as_reduce(record);
        lane = lane_of(steps, reduce->device, reduce->model);
        memcpy(spool_push(&lane->reduces, sizeof *reduce), reduce, sizeof *reduce);
    } else {
        const struct iteration *const iteration = as_iteration(record);
        if (iteration->start_ns == ABSENT)
            return;
        lane = lane_of(steps, iteration->device, iteration->model);
        memcpy(spool_push(&lane->iterations, sizeof *iteration), iteration, sizeof *iteration);
    }
    advance(steps, lane, false);
}

void trace_steps_finish(struct trace_steps *steps)
{
    struct lane *lane;
    MAP_EACH (lane, &steps->lanes) {
        advance(steps, lane, true);
        spool_free(&lane->iterations);
        spool_free(&lane->reduces);
    }
    map_free(&steps->lanes, free);
    buffer_free(&steps->reduces);
}
