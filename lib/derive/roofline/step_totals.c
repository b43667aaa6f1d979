#include "derive/roofline/step_totals.h"

#include "base/memory.h"
#include "derive/roofline/work.h"

enum { OPEN_STEPS_MAX = 1024 };

struct open_step {
    struct iteration *record;
    int64_t end_ns;
    struct work_total total;
};

struct op_of_step {
    int64_t start_ns, device, model, iteration;
    struct work_total work;
};

void step_totals_add_step(struct step_totals *totals, const struct record *step)
{
    memcpy(spool_push(&totals->steps, record_size(step)), step, record_size(step));
}

void step_totals_add_op(struct step_totals *totals, const struct task *op, int64_t iteration,
                        const struct work_total *work)
{
    *(struct op_of_step *)spool_push(&totals->ops, sizeof(struct op_of_step)) =
        (struct op_of_step){op->start_ns, op->device, op->model, iteration, *work};
}

static void set_figures(struct iteration *step, const struct work_total *total)
{
    const double time_ns = (double)step->duration_ns;
    const bool has_flops = total->flops > 0 && time_ns > 0;
    step->flops = has_flops ? round_to_int(total->flops) : ABSENT;
    step->tflops = has_flops ? total->flops / time_ns / 1000 : ABSENT_REAL;
    step->mfu = has_flops ? total->at_peak_ns / time_ns : ABSENT_REAL;
    step->estimate = has_flops ? estimate_name(total->estimate) : NULL;
    step->modeled_share = total->modeled_ns > 0 ? total->modeled_ns / total->time_ns : ABSENT_REAL;
}

static void put_first(struct step_totals *totals, struct writer *writer)
{
    struct open_step *const first = totals->open;
    set_figures(first->record, &first->total);
    writer_put(writer, &first->record->head);
    free(first->record);
    memmove(first, first + 1, --totals->open_count * sizeof *first);
}

static void put_ended(struct step_totals *totals, int64_t time_ns, struct writer *writer)
{
    while (totals->open_count && (totals->open->end_ns < time_ns || time_ns == INT64_MAX))
        put_first(totals, writer);
}

static void open_steps(struct step_totals *totals, int64_t until_ns, struct writer *writer)
{
    for (const struct record *step;
         (step = spool_peek(&totals->steps)) && as_iteration(step)->start_ns <= until_ns;
         spool_pop(&totals->steps)) {
        put_ended(totals, as_iteration(step)->start_ns, writer);
        if (!totals->open)
            totals->open = xcalloc(OPEN_STEPS_MAX, sizeof *totals->open);
        if (totals->open_count == OPEN_STEPS_MAX) { /* no figures are better than partial ones */
            totals->open->total = (struct work_total){0};
            put_first(totals, writer);
        }
        totals->open[totals->open_count++] = (struct open_step){
            .record = memcpy(xmalloc(record_size(step)), step, record_size(step)),
            .end_ns = record_end(kind_get(KIND_ITERATION), step)};
    }
}

static bool agree(int64_t a, int64_t b)
{
    return a == b || a == ABSENT || b == ABSENT;
}

static void add_to_step(struct step_totals *totals, const struct op_of_step *op)
{
    for (size_t i = totals->open_count; i-- > 0;) {
        const struct iteration *const step = totals->open[i].record;
        if (step->iteration == op->iteration && agree(step->device, op->device) &&
            agree(step->model, op->model)) {
            struct work_total *const total = &totals->open[i].total;
            total->time_ns += op->work.time_ns;
            total->modeled_ns += op->work.modeled_ns;
            total->flops += op->work.flops;
            total->at_peak_ns += op->work.at_peak_ns;
            total->estimate |= op->work.estimate;
            return;
        }
    }
}

int64_t step_totals_advance(struct step_totals *totals, int64_t time_ns, struct writer *writer)
{
    for (const struct op_of_step *op; (op = spool_peek(&totals->ops)) && op->start_ns < time_ns;
         spool_pop(&totals->ops)) {
        open_steps(totals, op->start_ns, writer);
        add_to_step(totals, op);
    }
    open_steps(totals, time_ns, writer);
    put_ended(totals, time_ns, writer);
    return totals->open_count ? totals->open->record->start_ns : time_ns;
}

void step_totals_finish(struct step_totals *totals, struct writer *writer)
{
    step_totals_advance(totals, INT64_MAX, writer);
    spool_free(&totals->steps);
    spool_free(&totals->ops);
    free(totals->open);
    *totals = (struct step_totals){0};
}
