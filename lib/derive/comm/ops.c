#include "derive/comm/ops.h"

#include "derive/common/transfer.h"
#include "model/gpu.h"

enum { OPEN_OPS_MAX = 4096, OPEN_ITERATIONS_MAX = 32 };

/* How long an op waits for tasks that it has not announced, or that a selection has dropped. */
#define TIMEOUT_NS NS_PER_S

struct gathered {
    TAILQ_ENTRY(gathered) by_age;
    int64_t number, first_ns, latest_ns, expected_tasks;
    struct comm_time time; /* its scope is null until the op has come */
    struct comm_task *tasks;
    size_t task_count;
};

void comm_ops_open(struct comm_ops *ops)
{
    TAILQ_INIT(&ops->by_age);
    ops->peer_waits.comm_output = ops->comm_output;
}

static struct comm_sum empty_sum(const struct text *scope, const struct comm_time *op)
{
    struct comm_sum sum = {.time = comm_time_blank};
    sum.time.scope = scope;
    sum.time.rank = op->rank;
    sum.time.device = op->device;
    return sum;
}

static struct comm_sum *run_of(struct comm_ops *ops, const struct comm_time *op)
{
    for (struct comm_sum *sum = ops->runs; sum < ops->runs + ops->run_count; sum++) {
        if (sum->time.device == op->device)
            return sum;
    }
    if (ops->run_count == CAPTURE_CONTEXT_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
    struct comm_sum *const sum = APPEND(ops->runs, ops->run_count);
    *sum = empty_sum(TEXT("run"), op);
    return sum;
}

static struct comm_sum *iteration_of(struct comm_ops *ops, const struct comm_time *op)
{
    if (!ops->iterations)
        ops->iterations = xcalloc(OPEN_ITERATIONS_MAX, sizeof *ops->iterations);
    for (size_t i = ops->iteration_count; i-- > 0;) {
        const struct comm_time *const time = &ops->iterations[i].time;
        if (time->iteration == op->iteration && time->model == op->model &&
            time->device == op->device)
            return &ops->iterations[i];
    }
    if (ops->iteration_count == OPEN_ITERATIONS_MAX) {
        comm_sum_finish(ops->iterations, ops->comm_output);
        memmove(ops->iterations, ops->iterations + 1,
                --ops->iteration_count * sizeof *ops->iterations);
    }
    struct comm_sum *const sum = &ops->iterations[ops->iteration_count++];
    *sum = empty_sum(TEXT("iteration"), op);
    sum->time.model = op->model;
    sum->time.iteration = op->iteration;
    return sum;
}

static void measure(struct comm_ops *ops, const struct gathered *op)
{
    struct comm_sum sum = {.time = op->time};
    comm_sum_measure(&sum, op->tasks, op->task_count);
    peer_waits_add_op(&ops->peer_waits, &sum.time, op->tasks, op->task_count);
    ops->undescribed +=
        sum.time.elapsed_ns == ABSENT && !capture_is_gpu(ops->comm_output->context->capture);
    ops->measured += sum.time.elapsed_ns != ABSENT;
    comm_sum_add(run_of(ops, &sum.time), &sum);
    if (sum.time.iteration != ABSENT)
        comm_sum_add(iteration_of(ops, &sum.time), &sum);
    comm_sum_finish(&sum, ops->comm_output);
}

static void finish(struct comm_ops *ops, struct gathered *op)
{
    if (op->time.scope)
        measure(ops, op);
    else
        ops->stray_tasks += (int64_t)op->task_count;
    ops->held_tasks -= op->task_count;
    map_remove(&ops->by_number, (uint64_t)op->number);
    TAILQ_REMOVE(&ops->by_age, op, by_age);
    free(op->tasks);
    free(op);
}

static void advance(struct comm_ops *ops, int64_t now_ns)
{
    for (struct gathered *oldest = TAILQ_FIRST(&ops->by_age), *next; oldest; oldest = next) {
        if (subtract_clamped(now_ns, oldest->latest_ns) <= TIMEOUT_NS &&
            ops->by_number.count < OPEN_OPS_MAX && ops->held_tasks <= OP_TASKS_MAX)
            break;
        next = TAILQ_NEXT(oldest, by_age);
        finish(ops, oldest);
    }
    const struct gathered *const oldest = TAILQ_FIRST(&ops->by_age);
    peer_waits_advance(&ops->peer_waits, oldest ? oldest->first_ns : now_ns);
}

static struct gathered *find(struct comm_ops *ops, int64_t number, int64_t now_ns)
{
    advance(ops, now_ns);
    struct gathered *op = map_get(&ops->by_number, (uint64_t)number);
    if (!op) {
        op = map_obtain(&ops->by_number, (uint64_t)number, sizeof *op);
        *op = (struct gathered){
            .number = number, .first_ns = now_ns, .latest_ns = now_ns, .expected_tasks = ABSENT};
        TAILQ_INSERT_TAIL(&ops->by_age, op, by_age);
    }
    return op;
}

static void finish_if_complete(struct comm_ops *ops, struct gathered *op)
{
    if (op->expected_tasks == (int64_t)op->task_count)
        finish(ops, op);
}

void comm_ops_add_op(struct comm_ops *ops, const struct comm_op *record, int64_t iteration)
{
    struct gathered *op = find(ops, record->op, record->start_ns);
    if (op->time.scope) { /* the number is used again */
        finish(ops, op);
        op = find(ops, record->op, record->start_ns);
    }
    struct comm_time *const time = &op->time;
    *time = comm_time_blank;
    time->scope = TEXT("op");
    time->rank = comm_output_rank(ops->comm_output, record->device);
    time->device = record->device;
    time->model = record->model;
    time->iteration = iteration;
    time->op = record->op;
    time->name = record->name;
    time->op_type = record->op_type;
    time->group = record->group;
    time->group_id = record->group_id;
    time->parallelism = record->parallelism;
    time->ranks = record->ranks;
    time->ops = 1;
    time->transit_ns = record->transit_ns;
    time->wait_ns = record->wait_ns;
    time->sync_ns = record->sync_ns;
    time->count = record->count;
    time->begin_ns = record->start_ns;
    time->end_ns = add_clamped(record->start_ns, MAX(record->duration_ns, 0));
    op->latest_ns = MAX(op->latest_ns, time->end_ns);
    op->expected_tasks = record->op == ABSENT || record->transit_ns != ABSENT ? 0 : record->tasks;
    finish_if_complete(ops, op);
}

void comm_ops_add_task(struct comm_ops *ops, const struct comm_task *task)
{
    if (task->op == ABSENT) {
        ops->stray_tasks++;
        return;
    }
    struct gathered *const op = find(ops, task->op, task->start_ns);
    *APPEND(op->tasks, op->task_count) = *task;
    ops->held_tasks++;
    op->latest_ns = MAX(op->latest_ns, comm_task_end(task));
    finish_if_complete(ops, op);
}

void comm_ops_add_compute(struct comm_ops *ops, const struct task *task)
{
    advance(ops, task->start_ns);
    peer_waits_add_compute(&ops->peer_waits, task);
}

void comm_ops_add_traffic(struct comm_ops *ops, const struct comm_traffic *traffic,
                          int64_t iteration)
{
    struct comm_time owner = comm_time_blank;
    owner.rank = comm_output_rank(ops->comm_output, traffic->device);
    owner.device = traffic->device;
    owner.iteration = iteration;
    comm_sum_add_traffic(run_of(ops, &owner), traffic);
    if (iteration != ABSENT)
        comm_sum_add_traffic(iteration_of(ops, &owner), traffic);
}

void comm_ops_close(struct comm_ops *ops)
{
    for (struct gathered *op = TAILQ_FIRST(&ops->by_age), *next; op; op = next) {
        next = TAILQ_NEXT(op, by_age);
        finish(ops, op);
    }
    for (size_t i = 0; i < ops->iteration_count; i++)
        comm_sum_finish(&ops->iterations[i], ops->comm_output);
    for (size_t i = 0; i < ops->run_count; i++)
        comm_sum_finish(&ops->runs[i], ops->comm_output);
    peer_waits_finish(&ops->peer_waits);
    map_free(&ops->by_number, NULL);
    free(ops->iterations);
    free(ops->runs);
}
