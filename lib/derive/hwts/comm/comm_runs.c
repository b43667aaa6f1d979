#include "derive/hwts/comm/comm_runs.h"

#include <inttypes.h>

#include "derive/common/transfer.h"
#include "derive/hwts/comm/comm_aicpu.h"
#include "derive/hwts/launches.h"
#include "model/parallel.h"
#include "model/task.h"

enum { OPEN_RUNS_MAX = 4096 };

/* How long a run with nothing running waits for the rest of its tasks, whose logs may be lost. */
#define TIMEOUT_NS NS_PER_S

void comm_runs_open(struct comm_runs *runs)
{
    TAILQ_INIT(&runs->open);
}

void comm_launch(struct joining *joining, struct launched *launch,
                 const struct thread_calls *thread)
{
    struct op_node *const node = launch->node;
    if (!node)
        return;
    if (launch->is_communication && node->comm)
        launch->comm_call = node->comm->latest;
    launch->drives_comm = aicpu_drives_comm(joining, launch);
    if (!launch->comm_call && !launch->drives_comm)
        return;
    /* The AI CPU's kernel has a node of its own, inside that of the op. */
    const bool is_nested = launch->drives_comm && thread->node->outer;
    launch->comm_node = is_nested ? thread->node->outer : node;
    launch->comm_node->references++;
    launch->comm_place = ++comm_node_of(launch->comm_node)->launches;
}

static struct comm_op describe_op(const struct launched *launch, int64_t level)
{
    const struct op_node *const node = launch->comm_node;
    const struct comm_op_info *const info = &node->comm->info;
    struct comm_op op = comm_op_blank;
    op.name = node->call.item;
    op.op_type = level == 0 ? NULL : (node->has_info ? node : launch->node)->info.op_type;
    op.device = launch->stream->device_id;
    op.group = info->group;
    op.group_id = info->group_id;
    op.data_type = info->data_type;
    op.count = info->count;
    op.algorithm = info->algorithm;
    op.relay = info->relay;
    op.retry = info->retry;
    op.model = launch->model;
    op.thread = launch->record.thread;
    op.call_ns = node->call.start_ns;
    op.connection = node->call.connection;
    op.step = launch->queue == QUEUE_GRAPH ? ABSENT : launch->origin.step;
    comm_op_set_origin(&op, &launch->origin);
    return op;
}

/*
 * A graph's launches run again and again. Each joins the oldest run that it has not been part of
 * and, since a log may begin or break off in the middle of a run, that has not passed it.
 */
static struct comm_run *find_run(const struct running *running)
{
    const struct launched *const launch = running->launch;
    const bool is_master = launch->comm_call && launch->comm_call->is_master;
    struct comm_run *found = NULL;
    for (struct comm_run *run = launch->comm_node->comm->runs; run; run = run->sibling) {
        if (running->context != ABSENT && run->number == launch->comm_run)
            return run;
        if (run->number > launch->comm_run &&
            !(is_master && run->master_place > launch->comm_place))
            found = run;
    }
    return found;
}

static struct comm_run *begin_run(struct joining *joining, const struct running *running)
{
    const struct launched *const launch = running->launch;
    struct op_node *const node = launch->comm_node;
    struct comm_run *const run = xmalloc(sizeof *run);
    *run = (struct comm_run){.sibling = node->comm->runs,
                             .node = node,
                             .number = ++node->comm->runs_begun,
                             .earliest_ns = running->start_ns,
                             .latest_ns = running->start_ns,
                             .op = describe_op(launch, joining->context->capture->level)};
    node->comm->runs = run;
    node->references++;
    TAILQ_INSERT_TAIL(&joining->comm.open, run, by_start);
    joining->comm.open_count++;
    return run;
}

/* Ops count within their group in the order in which they run; those of a warm-up do not. */
static void give_index(struct joining *joining, const struct comm_run *run, int64_t start_ns)
{
    if (run->node->comm->index >= 0)
        return;
    const uint64_t group = run->op.group_id ? run->op.group_id->hash : 0;
    int64_t *const next =
        map_obtain(&joining->comm.indices, group + (uint64_t)run->op.device, sizeof *next);
    const bool is_warm_up = start_ns <= capture_device(joining->context, run->op.device)->begin_ns;
    run->node->comm->index = is_warm_up ? -1 : (*next)++;
}

static void learn_group(struct comm_op *op, const struct comm_info *info)
{
    if (info->group_id) {
        op->group = info->group;
        op->group_id = info->group_id;
    }
    op->ranks = or_else(info->ranks, op->ranks);
}

void comm_task_starts(struct joining *joining, struct running *running)
{
    struct launched *const launch = running->launch;
    running->comm_run = NULL;
    if (!launch || !launch->comm_node)
        return;
    struct comm_run *run = find_run(running);
    running->comm_run = run = run ? run : begin_run(joining, running);
    launch->comm_run = run->number;
    run->holds++;
    const struct comm_call *const call = launch->comm_call;
    if (call && call->info_count)
        learn_group(&run->op, call->infos);
    if (launch->drives_comm && running->context == ABSENT)
        aicpu_kernel_starts(joining, running);
    if (call && call->is_master) {
        run->master_place = launch->comm_place;
        give_index(joining, run, running->start_ns);
    }
}

/* From the first master task to the last; without any, its kernel's time, or that of all tasks. */
static void time_op(struct comm_op *op, const struct comm_run *run)
{
    int64_t start_ns = INT64_MAX, end_ns = -INT64_MAX;
    for (const struct comm_task *task = run->tasks; task < run->tasks + run->task_count; task++) {
        if (task->is_master == true) {
            start_ns = MIN(start_ns, task->start_ns);
            end_ns = MAX(end_ns, comm_task_end(task));
        }
    }
    const bool has_master = start_ns <= end_ns;
    if (has_master || op->start_ns == ABSENT) {
        op->start_ns = has_master ? start_ns : run->earliest_ns;
        op->duration_ns = subtract_clamped(has_master ? end_ns : run->latest_ns, op->start_ns);
    }
}

static void rate_tasks(struct comm_task *tasks, size_t count)
{
    for (size_t at = 0; at < count;) {
        const struct transfer transfer = transfer_at(tasks + at, count - at);
        for (const size_t end = at + MAX(transfer.payloads, 1); at < end; at++) {
            const int64_t bytes = transfer.tasks ? transfer.size_bytes : tasks[at].size_bytes;
            const int64_t ns = transfer.tasks ? transfer.transit_ns : tasks[at].duration_ns;
            if (bytes != ABSENT)
                tasks[at].bandwidth_gbps = ns > 0 ? (double)bytes / (double)ns : 0;
        }
    }
}

static void write_run(struct joining *joining, struct comm_run *run)
{
    struct comm_op whole = run->op, *const op = &whole;
    time_op(op, run);
    give_index(joining, run, op->start_ns);
    const char *const group = text_or(op->group_id, "N/A");
    op->name = text_format("%s_%s_%" PRId64 "_%" PRId64, text_or(op->name, "N/A"),
                           group + strlen(group) - MIN(strlen(group), 3), run->node->comm->index,
                           run->number);
    comm_op_label(op, joining->context);
    op->op = ++joining->comm.ops;
    op->tasks = (int64_t)run->task_count;
    reorder_put(&joining->output, &op->head);

    for (size_t i = 0; i < run->task_count; i++) {
        run->tasks[i].op = op->op;
        run->tasks[i].op_name = op->name;
        run->tasks[i].group = op->group;
        run->tasks[i].model = op->model;
    }
    comm_tasks_sort(run->tasks, run->task_count);
    rate_tasks(run->tasks, run->task_count);
    for (size_t i = 0; i < run->task_count; i++)
        reorder_put(&joining->output, &run->tasks[i].head);
    joining->comm.held_tasks -= run->task_count;
    free(run->tasks);
    run->tasks = NULL;
    run->task_count = 0;
}

struct comm_task *comm_run_add(struct joining *joining, struct comm_run *run,
                               const struct task *task, const struct comm_info *info)
{
    if (run->task_count == OP_TASKS_MAX) {
        diag_note("%s: has more than %d tasks, and is written in parts",
                  text_or(run->op.name, "a communication op"), OP_TASKS_MAX);
        write_run(joining, run);
    }
    joining->comm.held_tasks++;
    struct comm_task *const step = APPEND(run->tasks, run->task_count);
    *step = comm_task_blank;
    step->start_ns = task->start_ns;
    step->duration_ns = task->duration_ns;
    step->device = task->device;
    step->stream = task->stream;
    step->task = task->task;
    step->batch = task->batch;
    step->context = task->context;
    step->name = info->name;
    step->plane = info->plane;
    step->src = info->src;
    step->dst = info->dst;
    step->size_bytes = info->size_bytes;
    step->transport = info->transport;
    step->link = info->link;
    step->rdma_type = info->rdma_type;
    step->data_type = info->data_type;
    step->notify_id = info->notify_id;
    step->estimated_us = info->estimated_us;
    learn_group(&run->op, info);
    run->earliest_ns = MIN(run->earliest_ns, task->start_ns);
    run->latest_ns = MAX(run->latest_ns, task_end(task));
    return step;
}

/* A kernel that communicates goes by the name of its call, and does not count as computing. */
static void retype_kernel(struct task *task, const struct comm_call *call)
{
    task->name = call->item;
    if (text_is(task->runtime_type, "KERNEL_AICORE"))
        task->task_type = TEXT("COMMUNICATION");
    else if (text_is(task->runtime_type, "KERNEL_AICPU"))
        task->task_type = TEXT("HCCL_AI_CPU");
}

bool comm_task_ends(struct joining *joining, const struct running *running, struct task *task)
{
    if (!running->comm_run)
        return !running->launch && aicpu_task_ends(joining, running, task);
    const struct comm_call *const call = running->launch->comm_call;
    if (call && task->is_op == true)
        retype_kernel(task, call);
    if (running->launch->drives_comm)
        aicpu_kernel_ends(joining, running, task);
    else if (call && comm_call_covers(call, running->context))
        comm_run_add(joining, running->comm_run, task, comm_call_info(call, running->context))
            ->is_master = call->is_master;
    return false;
}

static void finish(struct joining *joining, struct comm_run *run)
{
    if (run->task_count || run->op.start_ns != ABSENT)
        write_run(joining, run);
    struct comm_run **link = &run->node->comm->runs;
    while (*link != run)
        link = &(*link)->sibling;
    *link = run->sibling;
    TAILQ_REMOVE(&joining->comm.open, run, by_start);
    joining->comm.open_count--;
    call_tree_release(&joining->calls, run->node);
    free(run);
}

/* Until the host has been read past the node's end, it may have more launches. */
static bool is_complete(const struct comm_run *run, int64_t now_ns)
{
    return run->launches >= run->node->comm->launches &&
           run->node->call.end_ns < add_clamped(now_ns, CLOCK_ERROR_NS);
}

void comm_run_release(struct joining *joining, struct comm_run *run)
{
    if (--run->holds == 0 && is_complete(run, run->latest_ns))
        finish(joining, run);
}

void comm_task_leaves(struct joining *joining, const struct running *running)
{
    if (!running->comm_run)
        return;
    if (running->launch->drives_comm && running->context == ABSENT)
        aicpu_kernel_leaves(joining, running);
    running->comm_run->launches += running->context == ABSENT;
    comm_run_release(joining, running->comm_run);
}

int64_t comm_earliest_open(struct joining *joining, int64_t now_ns)
{
    int64_t earliest_ns = INT64_MAX;
    aicpu_give_up(joining, subtract_clamped(now_ns, TIMEOUT_NS));
    for (struct comm_run *run = TAILQ_FIRST(&joining->comm.open), *next; run; run = next) {
        next = TAILQ_NEXT(run, by_start);
        const int64_t quiet_ns =
            subtract_clamped(now_ns, MAX(run->latest_ns, run->node->call.end_ns));
        if (!run->holds &&
            (is_complete(run, now_ns) || quiet_ns > TIMEOUT_NS ||
             joining->comm.open_count > OPEN_RUNS_MAX || joining->comm.held_tasks > OP_TASKS_MAX))
            finish(joining, run);
        else
            earliest_ns = MIN(earliest_ns, run->earliest_ns);
    }
    return earliest_ns;
}

void comm_runs_close(struct joining *joining)
{
    aicpu_close(joining);
    for (struct comm_run *run = TAILQ_FIRST(&joining->comm.open), *next; run; run = next) {
        next = TAILQ_NEXT(run, by_start);
        finish(joining, run);
    }
    map_free(&joining->comm.indices, free);
}
