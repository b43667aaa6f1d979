#include "derive/overlap/breakdown.h"

#include "base/memory.h"
#include "model/iteration.h"

struct step {
    int64_t number, model, opens_ns, closes_ns;
    const struct text *phase;
};

/* How much of the time from `from` to `to` lies before `until`. */
static int64_t time_before(int64_t until, int64_t from, int64_t to)
{
    return until > from ? subtract_clamped(MIN(until, to), from) : 0;
}

static void add_to(int64_t *sum, int64_t more)
{
    *sum = add_clamped(*sum, more);
}

static int64_t busy_until(const struct breakdown_builder *breakdown_builder)
{
    return MAX(breakdown_builder->compute_until_ns, breakdown_builder->comm_until_ns);
}

/* Books the time up to `time_ns`, in which nothing starts. */
static void account_until(struct breakdown_builder *breakdown_builder, int64_t time_ns)
{
    const int64_t from = breakdown_builder->now_ns;
    if (time_ns <= from)
        return;
    const int64_t elapsed = subtract_clamped(time_ns, from);
    const int64_t compute = time_before(breakdown_builder->compute_until_ns, from, time_ns);
    const int64_t comm = time_before(breakdown_builder->comm_until_ns, from, time_ns);
    struct breakdown *const sums = &breakdown_builder->sums;
    add_to(&sums->elapsed_ns, elapsed);
    add_to(&sums->compute_ns, compute);
    const int64_t pure = time_before(breakdown_builder->pure_until_ns, from, time_ns);
    if (compute > pure)
        sums->comm_kernel_ns = add_clamped(or_else(sums->comm_kernel_ns, 0), compute - pure);
    add_to(&sums->comm_ns, comm);
    add_to(&sums->overlapped_ns, MIN(compute, comm));
    add_to(&sums->exposed_comm_ns, comm - MIN(compute, comm));
    const int64_t idle = elapsed - MAX(compute, comm);
    add_to(&sums->idle_ns, idle);
    if (idle > 0)
        idle_causes_explain(breakdown_builder->idle, (struct time_range){time_ns - idle, time_ns});
    breakdown_builder->now_ns = time_ns;
}

static void open_account(struct breakdown_builder *breakdown_builder, const struct step *step,
                         int64_t time_ns)
{
    breakdown_builder->sums = (struct breakdown){
        .head = breakdown_blank.head,
        .rank = breakdown_builder->rank,
        .device = breakdown_builder->device,
        .model = step->model,
        .iteration = step->number,
        .phase = step->phase,
        .comm_kernel_ns = ABSENT,
        .begin_ns = time_ns,
        .preparing_ns =
            step->opens_ns == ABSENT ? ABSENT : subtract_clamped(time_ns, step->opens_ns),
    };
    breakdown_builder->closes_ns = step->closes_ns;
    breakdown_builder->now_ns = time_ns;
    breakdown_builder->is_open = true;
    idle_totals_open_step(&breakdown_builder->idle->totals);
}

static void put_account(struct breakdown_builder *breakdown_builder)
{
    writer_put(breakdown_builder->writer, &breakdown_builder->sums.head);
    idle_totals_close_step(&breakdown_builder->idle->totals, &breakdown_builder->sums);
}

static void close_account(struct breakdown_builder *breakdown_builder, int64_t time_ns)
{
    if (!breakdown_builder->is_open)
        return;
    account_until(breakdown_builder, time_ns);
    if (breakdown_builder->has_steps)
        put_account(breakdown_builder);
    breakdown_builder->is_open = false;
}

/* As in counted_steps, a run of a model does not count if the first step opens in it. */
static void forget_open_runs(struct breakdown_builder *breakdown_builder, int64_t time_ns)
{
    while (spool_peek(&breakdown_builder->announced))
        spool_pop(&breakdown_builder->announced);
    if (breakdown_builder->is_open && time_ns < breakdown_builder->closes_ns &&
        breakdown_builder->closes_ns != INT64_MAX)
        breakdown_builder->is_open = breakdown_builder->has_steps = false;
}

void breakdown_builder_add_step(struct breakdown_builder *breakdown_builder,
                                const struct iteration *step, int64_t opens_ns)
{
    if (!iteration_is_step(step) && breakdown_builder->has_framework_steps)
        return;
    if (iteration_is_step(step) && !breakdown_builder->has_framework_steps) {
        breakdown_builder->has_framework_steps = true;
        forget_open_runs(breakdown_builder, step->start_ns);
    }
    struct step *const kept = spool_push(&breakdown_builder->announced, sizeof *kept);
    *kept = (struct step){step->iteration, step->model, opens_ns, INT64_MAX, step->phase};
    if (step->start_ns != ABSENT && step->duration_ns != ABSENT)
        kept->closes_ns = add_clamped(step->start_ns, step->duration_ns);
}

/* Of the steps that have opened since the last op, the latest that this one belongs to. */
static bool find_announced(struct breakdown_builder *breakdown_builder, const struct work *work,
                           struct step *step)
{
    bool is_found = false;
    for (const struct step *next; (next = spool_peek(&breakdown_builder->announced));
         spool_pop(&breakdown_builder->announced)) {
        const int64_t model = is_found ? step->model : breakdown_builder->sums.model;
        if (work->iteration != ABSENT && next->number > work->iteration && next->model == model)
            break; /* the host has run ahead of the device */
        if (work->iteration != ABSENT ? work->iteration == next->number
                                      : work->time_range.start_ns < next->closes_ns) {
            *step = *next;
            is_found = true;
        }
    }
    return is_found;
}

/* The iteration number overrides the time. Its iteration record may come later, or never. */
static bool find_new_step(struct breakdown_builder *breakdown_builder, const struct work *work,
                          struct step *step)
{
    if (!find_announced(breakdown_builder, work, step)) {
        *step = (struct step){work->iteration, ABSENT, ABSENT, INT64_MAX, NULL};
        return work->iteration >
               (breakdown_builder->has_steps ? breakdown_builder->sums.iteration : ABSENT);
    }
    if (!breakdown_builder->has_steps || !breakdown_builder->is_open ||
        breakdown_builder->sums.preparing_ns != ABSENT ||
        step->number != breakdown_builder->sums.iteration)
        return true;
    breakdown_builder->sums.model = step->model;
    breakdown_builder->sums.phase = step->phase;
    breakdown_builder->closes_ns = step->closes_ns;
    return false;
}

static void choose_account(struct breakdown_builder *breakdown_builder, const struct work *work)
{
    const int64_t start = work->time_range.start_ns,
                  idle_from = MIN(busy_until(breakdown_builder), start);
    struct step step;
    if (find_new_step(breakdown_builder, work, &step)) {
        close_account(breakdown_builder,
                      idle_from < breakdown_builder->closes_ns ? start : idle_from);
        breakdown_builder->has_steps = true;
        open_account(breakdown_builder, &step, start);
    } else if (!breakdown_builder->has_steps && !breakdown_builder->is_open) {
        open_account(breakdown_builder, &(struct step){ABSENT, ABSENT, ABSENT, INT64_MAX, NULL},
                     start);
    } else if (work->iteration == ABSENT && start >= breakdown_builder->closes_ns) {
        close_account(breakdown_builder, idle_from);
    }
}

void breakdown_builder_add_work(struct breakdown_builder *breakdown_builder,
                                const struct work *work)
{
    const struct time_range time_range = work->time_range;
    if (!breakdown_builder->is_open && !breakdown_builder->has_steps)
        breakdown_builder->compute_until_ns = breakdown_builder->comm_until_ns =
            breakdown_builder->pure_until_ns = time_range.start_ns;
    choose_account(breakdown_builder, work);
    account_until(breakdown_builder, time_range.start_ns);
    int64_t *const until = work->activity == COMPUTE ? &breakdown_builder->compute_until_ns
                                                     : &breakdown_builder->comm_until_ns;
    *until = MAX(*until, time_range.end_ns);
    if (work->activity == COMPUTE && !work->is_comm_kernel)
        breakdown_builder->pure_until_ns = MAX(breakdown_builder->pure_until_ns, time_range.end_ns);
    if (work->is_receive)
        add_to(&breakdown_builder->sums.bubble_ns,
               subtract_clamped(time_range.end_ns, time_range.start_ns));
}

void breakdown_builder_finish(struct breakdown_builder *breakdown_builder)
{
    if (breakdown_builder->is_open) {
        account_until(breakdown_builder, busy_until(breakdown_builder));
        put_account(breakdown_builder);
    }
    spool_free(&breakdown_builder->announced);
}
