#include "derive/advise/budget/divide.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/parallel.h"

/* Several models can have a step of one number. Breakdowns past this many get no claims. */
enum { ACCOUNTS_MAX = 1024 };

/* The sorter's key is the iteration. */
struct claim {
    int64_t rank, device, model;
    bool is_breakdown;
    bool is_estimate; /* from the durations of ops; waits are exact, and replace it */
    enum budget_part part;
    int64_t peer;
    const struct text *detail;
    int64_t time_ns;

    /* Only for a breakdown: */
    int64_t stated_rank, compute_ns, comm_ns, comm_kernel_ns;
};

/* A breakdown that is being divided. */
struct account {
    struct budget record;
    int64_t left_ns[BUDGET_PARTS]; /* by the part that takes the rest */
};

static int compare_ints(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_device(const struct claim *a, const struct claim *b)
{
    return a->rank != b->rank ? compare_ints(a->rank, b->rank) : compare_ints(a->device, b->device);
}

static int by_device_and_part(const void *a, const void *b, void *context)
{
    (void)context;
    const struct claim *const left = a, *const right = b;
    const int orders[] = {by_device(left, right),
                          compare_ints(right->is_breakdown, left->is_breakdown),
                          compare_ints(left->part, right->part),
                          compare_ints(left->model, right->model),
                          compare_ints(left->peer, right->peer),
                          text_compare(left->detail, right->detail)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return 0;
}

#define CLAIM_OF(record, its_part, its_ns)                                                         \
    ((struct claim){.rank = (record)->rank,                                                        \
                    .device = (record)->device,                                                    \
                    .model = (record)->model,                                                      \
                    .part = (its_part),                                                            \
                    .peer = ABSENT,                                                                \
                    .time_ns = MAX((its_ns), 0)})

static void push(struct budget_divider *self, int64_t iteration, struct claim claim)
{
    /* prof-comm gives a capture without a rank the number of its device, and others do not. */
    claim.rank = or_else(self->context->capture->rank, or_else(claim.rank, claim.device));
    self->claims.compare = by_device_and_part;
    if (claim.time_ns || claim.is_breakdown)
        sorter_push(&self->claims, iteration, &claim, sizeof claim);
}

static void take_breakdown(struct budget_divider *self, const struct record *record)
{
    const struct breakdown *const step = as_breakdown(record);
    const int64_t compute_ns = MAX(step->compute_ns, 0), comm_ns = MAX(step->exposed_comm_ns, 0);
    const int64_t sum_ns = add_clamped(add_clamped(compute_ns, comm_ns), MAX(step->idle_ns, 0));
    struct claim claim = CLAIM_OF(step, BUDGET_COMPUTE, or_else(step->elapsed_ns, sum_ns));
    claim.is_breakdown = self->has_breakdown = true;
    claim.stated_rank = step->rank;
    claim.compute_ns = step->compute_ns == ABSENT ? ABSENT : MIN(compute_ns, claim.time_ns);
    claim.comm_ns = MIN(comm_ns, claim.time_ns - MAX(claim.compute_ns, 0));
    /* The breakdown follows the vendor, for whom every kernel is compute. */
    const int64_t kernel_ns = MIN(MAX(step->comm_kernel_ns, 0), MAX(claim.compute_ns, 0));
    claim.compute_ns -= kernel_ns;
    claim.comm_kernel_ns = kernel_ns;
    push(self, step->iteration, claim);
}

static void take_idle_time(struct budget_divider *self, const struct record *record)
{
    const struct idle_time *const idle = as_idle_time(record);
    struct claim claim = CLAIM_OF(idle, budget_part_find(idle->part), idle->time_ns);
    /* The call tells more about a synchronization or Python code than its type does. */
    const bool has_call =
        (claim.part == BUDGET_SYNCHRONIZATION || text_is(idle->detail, "python")) && idle->name;
    claim.detail = idle->detail && !has_call ? idle->detail : idle->name;
    if (claim.part > BUDGET_OTHER_COMM && claim.part < BUDGET_UNKNOWN)
        push(self, idle->iteration, claim);
}

/* Whether it is the sum over a step or over the run, as a breakdown is. */
static bool is_sum(const struct text *scope, int64_t iteration)
{
    return text_is(scope, iteration == ABSENT ? "run" : "iteration");
}

static void take_comm_wait(struct budget_divider *self, const struct record *record)
{
    const struct comm_wait *const wait = as_comm_wait(record);
    if (!is_sum(wait->scope, wait->iteration))
        return;
    struct claim claim = CLAIM_OF(wait, BUDGET_PEER_WAIT, wait->exposed_ns);
    const struct parallel_group *const group =
        parallel_group_find(self->context, wait->group, wait->group);
    if (wait->is_send_receive == true &&
        comm_is_bubble(self->context->capture, TEXT("send"), group->parallelism)) {
        claim.part = BUDGET_PIPELINE_BUBBLE;
        self->has_bubble_waits = true;
    }
    claim.peer = wait->peer;
    if (wait->peer != ABSENT)
        claim.detail = text_format("rank %" PRId64, wait->peer);
    else if (wait->dst != ABSENT)
        claim.detail = text_format("member %" PRId64 " of a group", wait->dst);
    push(self, wait->iteration, claim);
}

static void take_comm_time(struct budget_divider *self, const struct record *record)
{
    const struct comm_time *const time = as_comm_time(record);
    struct claim transit = CLAIM_OF(time, BUDGET_TRANSIT, time->transit_ns);
    if (is_sum(time->scope, time->iteration))
        push(self, time->iteration, transit);
    if (!text_is(time->scope, "op") || time->begin_ns == ABSENT || time->end_ns == ABSENT ||
        !comm_is_bubble(self->context->capture, time->name, time->parallelism))
        return;
    struct claim bubble =
        CLAIM_OF(time, BUDGET_PIPELINE_BUBBLE, subtract_clamped(time->end_ns, time->begin_ns));
    bubble.is_estimate = transit.is_estimate = true;
    transit.time_ns = -transit.time_ns; /* the bubble includes it */
    push(self, time->iteration, bubble);
    push(self, time->iteration, transit);
}

static void take_budget(struct budget_divider *self, const struct record *record)
{
    struct budget *const kept = spool_push(&self->earlier, sizeof *kept);
    *kept = *as_budget(record);
    kept->head = budget_blank.head;
}

static void (*const handlers[KINDS_DECLARED])(struct budget_divider *, const struct record *) = {
    [KIND_BREAKDOWN] = take_breakdown, [KIND_IDLE_TIME] = take_idle_time,
    [KIND_COMM_WAIT] = take_comm_wait, [KIND_COMM_TIME] = take_comm_time,
    [KIND_BUDGET] = take_budget,
};

bool budget_divider_reads(uint32_t kind)
{
    return kind < KINDS_DECLARED && handlers[kind];
}

void budget_divider_add(struct budget_divider *divider, const struct record *record)
{
    handlers[record->kind](divider, record);
}

/* Gives the claim what it asks for, or what is left. Returns that time. */
static int64_t grant(struct budget_divider *self, struct account *account, struct claim claim)
{
    int64_t *const left_ns = &account->left_ns[budget_part_rest(claim.part)];
    struct budget budget = account->record;
    budget.time_ns = MIN(MAX(claim.time_ns, 0), *left_ns);
    if (!budget.time_ns && claim.part != BUDGET_COMPUTE)
        return 0;
    budget.part = text_of(budget_part_name(claim.part));
    budget.detail = claim.detail;
    budget.peer = claim.peer;
    *left_ns -= budget.time_ns;
    self->put(self->state, &budget);
    return budget.time_ns;
}

static void grant_rest(struct budget_divider *self, struct account *account, enum budget_part part)
{
    grant(self, account, (struct claim){.part = part, .peer = ABSENT, .time_ns = INT64_MAX});
}

static struct account open_account(struct budget_divider *self, int64_t iteration,
                                   const struct claim *step)
{
    struct account account = {.record = budget_blank};
    account.record.rank = step->stated_rank;
    account.record.device = step->device;
    account.record.model = step->model;
    account.record.iteration = iteration;
    account.left_ns[BUDGET_COMPUTE] = MAX(step->compute_ns, 0);
    account.left_ns[BUDGET_OTHER_COMM] = step->comm_ns + step->comm_kernel_ns;
    account.left_ns[BUDGET_UNKNOWN] =
        step->time_ns - MAX(step->compute_ns, 0) - account.left_ns[BUDGET_OTHER_COMM];
    if (step->compute_ns != ABSENT)
        grant_rest(self, &account, BUDGET_COMPUTE);
    grant(self, &account,
          (struct claim){.part = BUDGET_OTHER_COMM,
                         .peer = ABSENT,
                         .detail = TEXT("kernels that communicate"),
                         .time_ns = step->comm_kernel_ns});
    return account;
}

static void close_account(struct budget_divider *self, struct account *account)
{
    grant_rest(self, account, BUDGET_OTHER_COMM);
    grant_rest(self, account, BUDGET_UNKNOWN);
}

/* Returns the next claim, if it is for this iteration and for the device of `like`. */
static const struct claim *peek_like(struct budget_divider *self, int64_t iteration,
                                     const struct claim *like)
{
    int64_t key = 0;
    const struct claim *const next = sorter_peek(&self->claims, &key);
    return next && key == iteration && !by_device(next, like) ? next : NULL;
}

/* Removes the next claim and all that equal it, and returns their sum. */
static struct claim take_equal(struct budget_divider *self, int64_t iteration, struct claim sum)
{
    sum.time_ns = 0;
    for (const struct claim *one;
         (one = peek_like(self, iteration, &sum)) && !by_device_and_part(one, &sum, NULL);
         sorter_pop(&self->claims)) {
        if (!one->is_estimate || !self->has_bubble_waits)
            sum.time_ns = add_clamped(sum.time_ns, one->time_ns);
    }
    return sum;
}

static void divide_step(struct budget_divider *self, int64_t iteration, struct claim first)
{
    struct account *accounts = NULL;
    size_t count = 0;
    const struct claim *next = NULL;
    for (; (next = peek_like(self, iteration, &first)) && next->is_breakdown;
         sorter_pop(&self->claims)) {
        struct account account = open_account(self, iteration, next);
        if (count < ACCOUNTS_MAX)
            *APPEND(accounts, count) = account;
        else
            close_account(self, &account);
    }
    while ((next = peek_like(self, iteration, &first))) {
        struct claim claim = take_equal(self, iteration, *next);
        for (size_t i = 0; i < count; i++) {
            const int64_t model = accounts[i].record.model;
            if (model == claim.model || model == ABSENT || claim.model == ABSENT)
                claim.time_ns -= grant(self, &accounts[i], claim);
        }
    }
    for (size_t i = 0; i < count; i++)
        close_account(self, &accounts[i]);
    free(accounts);
}

void budget_divider_finish(struct budget_divider *divider)
{
    int64_t iteration = 0;
    for (const struct claim *first; (first = sorter_peek(&divider->claims, &iteration));)
        divide_step(divider, iteration, *first);
    for (const struct budget *one; !divider->has_breakdown && (one = spool_peek(&divider->earlier));
         spool_pop(&divider->earlier))
        divider->put(divider->state, one);
    sorter_free(&divider->claims);
    spool_free(&divider->earlier);
}
