#include "derive/overlap/breakdown.h"

#include "base/memory.h"
#include "model/iteration.h"

struct step {
    int64_t number, model, opens_ns, closes_ns;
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

static int64_t busy_until(const struct ledger *ledger)
{
    return MAX(ledger->compute_until_ns, ledger->comm_until_ns);
}

/* Books the time up to `time_ns`, in which nothing starts. */
static void book_until(struct ledger *ledger, int64_t time_ns)
{
    const int64_t from = ledger->now_ns;
    if (time_ns <= from)
        return;
    const int64_t elapsed = subtract_clamped(time_ns, from);
    const int64_t compute = time_before(ledger->compute_until_ns, from, time_ns);
    const int64_t comm = time_before(ledger->comm_until_ns, from, time_ns);
    struct breakdown *const sums = &ledger->sums;
    add_to(&sums->elapsed_ns, elapsed);
    add_to(&sums->compute_ns, compute);
    add_to(&sums->comm_ns, comm);
    add_to(&sums->overlapped_ns, MIN(compute, comm));
    add_to(&sums->exposed_comm_ns, comm - MIN(compute, comm));
    add_to(&sums->idle_ns, elapsed - MAX(compute, comm));
    ledger->now_ns = time_ns;
}

static void open_account(struct ledger *ledger, const struct step *step, int64_t time_ns)
{
    ledger->sums = (struct breakdown){
        .head = breakdown_blank.head,
        .rank = ledger->rank,
        .device = ledger->device,
        .model = step->model,
        .iteration = step->number,
        .begin_ns = time_ns,
        .preparing_ns =
            step->opens_ns == ABSENT ? ABSENT : subtract_clamped(time_ns, step->opens_ns),
    };
    ledger->closes_ns = step->closes_ns;
    ledger->now_ns = time_ns;
    ledger->is_open = true;
}

static void close_account(struct ledger *ledger, int64_t time_ns)
{
    if (!ledger->is_open)
        return;
    book_until(ledger, time_ns);
    if (ledger->has_steps)
        writer_put(ledger->writer, &ledger->sums.head);
    ledger->is_open = false;
}

/* As in counted_steps, a run of a model does not count if the first step opens in it. */
static void forget_open_runs(struct ledger *ledger, int64_t time_ns)
{
    while (spool_peek(&ledger->announced))
        spool_pop(&ledger->announced);
    if (ledger->is_open && time_ns < ledger->closes_ns && ledger->closes_ns != INT64_MAX)
        ledger->is_open = ledger->has_steps = false;
}

void ledger_add_step(struct ledger *ledger, const struct iteration *step, int64_t opens_ns)
{
    if (!iteration_is_step(step) && ledger->has_framework_steps)
        return;
    if (iteration_is_step(step) && !ledger->has_framework_steps) {
        ledger->has_framework_steps = true;
        forget_open_runs(ledger, step->start_ns);
    }
    struct step *const kept = spool_push(&ledger->announced, sizeof *kept);
    *kept = (struct step){step->iteration, step->model, opens_ns, INT64_MAX};
    if (step->start_ns != ABSENT && step->duration_ns != ABSENT)
        kept->closes_ns = add_clamped(step->start_ns, step->duration_ns);
}

/* Of the steps that have opened since the last op, the latest that this one belongs to. */
static bool find_announced(struct ledger *ledger, const struct work *work, struct step *step)
{
    bool is_found = false;
    for (const struct step *next; (next = spool_peek(&ledger->announced));
         spool_pop(&ledger->announced)) {
        const int64_t model = is_found ? step->model : ledger->sums.model;
        if (work->iteration != ABSENT && next->number > work->iteration && next->model == model)
            break; /* the host has run ahead of the device */
        if (work->iteration != ABSENT ? work->iteration == next->number
                                      : work->stretch.start_ns < next->closes_ns) {
            *step = *next;
            is_found = true;
        }
    }
    return is_found;
}

/* A stamp outweighs the time, and may come before its iteration record or without one. */
static bool find_new_step(struct ledger *ledger, const struct work *work, struct step *step)
{
    if (!find_announced(ledger, work, step)) {
        *step = (struct step){work->iteration, ABSENT, ABSENT, INT64_MAX};
        return work->iteration > (ledger->has_steps ? ledger->sums.iteration : ABSENT);
    }
    if (!ledger->has_steps || !ledger->is_open || ledger->sums.preparing_ns != ABSENT ||
        step->number != ledger->sums.iteration)
        return true;
    ledger->sums.model = step->model;
    ledger->closes_ns = step->closes_ns;
    return false;
}

static void choose_account(struct ledger *ledger, const struct work *work)
{
    const int64_t start = work->stretch.start_ns, idle_from = MIN(busy_until(ledger), start);
    struct step step;
    if (find_new_step(ledger, work, &step)) {
        close_account(ledger, idle_from < ledger->closes_ns ? start : idle_from);
        ledger->has_steps = true;
        open_account(ledger, &step, start);
    } else if (!ledger->has_steps && !ledger->is_open) {
        open_account(ledger, &(struct step){ABSENT, ABSENT, ABSENT, INT64_MAX}, start);
    } else if (work->iteration == ABSENT && start >= ledger->closes_ns) {
        close_account(ledger, idle_from);
    }
}

void ledger_add_work(struct ledger *ledger, const struct work *work)
{
    const struct stretch stretch = work->stretch;
    if (!ledger->is_open && !ledger->has_steps)
        ledger->compute_until_ns = ledger->comm_until_ns = stretch.start_ns;
    choose_account(ledger, work);
    book_until(ledger, stretch.start_ns);
    int64_t *const until =
        work->activity == COMPUTE ? &ledger->compute_until_ns : &ledger->comm_until_ns;
    *until = MAX(*until, stretch.end_ns);
    if (work->is_receive)
        add_to(&ledger->sums.bubble_ns, subtract_clamped(stretch.end_ns, stretch.start_ns));
}

void ledger_finish(struct ledger *ledger)
{
    if (ledger->is_open) {
        book_until(ledger, busy_until(ledger));
        writer_put(ledger->writer, &ledger->sums.head);
    }
    spool_free(&ledger->announced);
}
