#include "derive/comm/peer_waits.h"

#include <stdlib.h>

#include "derive/common/transfer.h"
#include "model/parallel.h"

/* Past this, the sums of iterations are written early. An iteration may then have two parts. */
enum { ITERATION_SUMS_MAX = 16 << 10, RUN_SUMS_MAX = 128 << 10 };
enum { LATE_OP_DIVISOR = 5 }; /* a peer is late if its wait is over 1/5 of the op */

/* A compute op has only the first three members. */
struct activity {
    int64_t device, start_ns, end_ns;
    bool is_wait, is_send_receive;
    int64_t model, iteration, src, dst;
    const struct text *group;
};

struct device_state {
    int64_t now_ns, compute_end_ns;
    struct activity blocking; /* the wait that ends last, of those that have begun */
};

static int64_t peer_in_job(const struct peer_waits *waits, const struct activity *wait)
{
    const struct parallel_group *const group =
        parallel_group_find(waits->comm_output->context, wait->group, NULL);
    if (group->members)
        return parallel_group_member(group, wait->dst);
    /* A rank that keeps its own number in a group is taken to be in the group of all ranks. */
    return wait->src == comm_output_rank(waits->comm_output, wait->device) ? wait->dst : ABSENT;
}

static struct comm_wait *sum_of(struct peer_waits *waits, struct wait_sums *sums,
                                const struct activity *wait)
{
    const bool is_run = sums == &waits->runs;
    const int64_t model = is_run ? ABSENT : wait->model;
    const int64_t iteration = is_run ? ABSENT : wait->iteration;
    const int64_t parts[] = {wait->device, model, iteration, wait->dst, wait->is_send_receive};
    uint64_t key = wait->group ? wait->group->hash : 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_word(key) + (uint64_t)parts[i];
    struct comm_wait *sum = map_get(&sums->by_key, key);
    if (sum)
        return sum;
    if (is_run && sums->count == RUN_SUMS_MAX)
        fatal("a capture is over the limit of %d peers that its ranks wait for", RUN_SUMS_MAX);
    sum = *APPEND(sums->items, sums->count) = xmemdup(&comm_wait_blank, sizeof *sum);
    map_put(&sums->by_key, key, sum);
    sum->scope = is_run ? TEXT("run") : TEXT("iteration");
    sum->rank = comm_output_rank(waits->comm_output, wait->device);
    sum->device = wait->device;
    sum->model = model;
    sum->iteration = iteration;
    sum->group = wait->group;
    sum->src = wait->src;
    sum->dst = wait->dst;
    sum->peer = peer_in_job(waits, wait);
    sum->is_send_receive = wait->is_send_receive;
    sum->time_ns = sum->sync_ns = sum->blocking_ns = sum->exposed_ns = 0;
    sum->ops = sum->late_ops = sum->first_ns = 0;
    return sum;
}

struct wait_figures {
    int64_t time_ns, sync_ns, blocking_ns, exposed_ns, ops, late_ops;
};

static void add_figures(struct comm_wait *sum, struct wait_figures part)
{
    if (part.ops && !sum->ops)
        sum->first_ns = part.time_ns;
    sum->time_ns = add_clamped(sum->time_ns, part.time_ns);
    sum->sync_ns = add_clamped(sum->sync_ns, part.sync_ns);
    sum->blocking_ns = add_clamped(sum->blocking_ns, part.blocking_ns);
    sum->exposed_ns = add_clamped(sum->exposed_ns, part.exposed_ns);
    sum->ops += part.ops;
    sum->late_ops += part.late_ops;
}

static void count_wait(struct peer_waits *waits, const struct activity *wait,
                       struct wait_figures part)
{
    add_figures(sum_of(waits, &waits->runs, wait), part);
    if (wait->iteration != ABSENT)
        add_figures(sum_of(waits, &waits->iterations, wait), part);
}

static void write_sums(const struct peer_waits *waits, struct wait_sums *sums)
{
    for (size_t i = 0; i < sums->count; i++)
        comm_output_put(waits->comm_output, &sums->items[i]->head);
    map_free(&sums->by_key, free);
    free((void *)sums->items);
    *sums = (struct wait_sums){0};
}

static int64_t length_ns(int64_t start_ns, int64_t end_ns)
{
    return MAX(subtract_clamped(end_ns, start_ns), 0);
}

/* The waits of one op for other ranks. */
struct op_waits {
    struct activity *items;
    size_t count;
    int64_t first_transfer_ns;
};

/* A wait that confirms an RDMA transfer is part of that transfer. */
static struct op_waits find_waits(const struct comm_time *op, const struct comm_task *tasks,
                                  size_t count)
{
    struct op_waits found = {.first_transfer_ns = INT64_MAX};
    const bool is_send_receive = comm_is_point_to_point(op->name);
    for (size_t at = 0; at < count;) {
        const struct comm_task *const task = &tasks[at];
        const struct transfer transfer = transfer_at(task, count - at);
        at += MAX(MAX(transfer.tasks, transfer.payloads), 1);
        if (task->dst < 0 || task->dst == task->src)
            continue;
        if (transfer.tasks)
            found.first_transfer_ns = MIN(found.first_transfer_ns, task->start_ns);
        else if (text_is(task->name, "Notify_Wait"))
            *APPEND(found.items, found.count) =
                (struct activity){.device = op->device,
                                  .start_ns = task->start_ns,
                                  .end_ns = comm_task_end(task),
                                  .is_wait = true,
                                  .is_send_receive = is_send_receive,
                                  .model = op->model,
                                  .iteration = op->iteration,
                                  .src = task->src,
                                  .dst = task->dst,
                                  .group = op->group ? op->group : task->group};
    }
    return found;
}

static int by_peer_and_time(const void *left, const void *right)
{
    const struct activity *const a = left, *const b = right;
    if (a->dst != b->dst)
        return a->dst < b->dst ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Measures the union of the waits for one peer, from `*at` on, and moves `*at` past them. */
static struct wait_figures measure_peer(const struct op_waits *found, size_t *at)
{
    struct wait_figures figures = {.ops = 1};
    int64_t covered_ns = found->items[*at].start_ns;
    for (const int64_t dst = found->items[*at].dst;
         *at < found->count && found->items[*at].dst == dst; ++*at) {
        const struct activity *const wait = &found->items[*at];
        const int64_t start_ns = MAX(wait->start_ns, covered_ns);
        figures.time_ns = add_clamped(figures.time_ns, length_ns(start_ns, wait->end_ns));
        figures.sync_ns = add_clamped(
            figures.sync_ns, length_ns(start_ns, MIN(wait->end_ns, found->first_transfer_ns)));
        covered_ns = MAX(covered_ns, wait->end_ns);
    }
    return figures;
}

void peer_waits_add_op(struct peer_waits *waits, const struct comm_time *op,
                       const struct comm_task *tasks, size_t count)
{
    const struct op_waits found = find_waits(op, tasks, count);
    if (!found.count)
        return;
    qsort(found.items, found.count, sizeof *found.items, by_peer_and_time);
    const struct activity *latest = NULL;
    int64_t longest_ns = length_ns(op->begin_ns, op->end_ns) / LATE_OP_DIVISOR;
    for (size_t at = 0; at < found.count;) {
        const struct activity *const first = &found.items[at];
        const struct wait_figures figures = measure_peer(&found, &at);
        count_wait(waits, first, figures);
        if (figures.time_ns > longest_ns) {
            longest_ns = figures.time_ns;
            latest = first;
        }
    }
    if (latest)
        count_wait(waits, latest, (struct wait_figures){.late_ops = 1});
    for (const struct activity *wait = found.items; wait < found.items + found.count; wait++) {
        if (wait->end_ns > wait->start_ns)
            sorter_push(&waits->pending, wait->start_ns, wait, sizeof *wait);
    }
    free(found.items);
}

void peer_waits_add_compute(struct peer_waits *waits, const struct task *task)
{
    const struct activity compute = {.device = task->device,
                                     .start_ns = task->start_ns,
                                     .end_ns =
                                         add_clamped(task->start_ns, MAX(task->duration_ns, 0))};
    sorter_push(&waits->pending, compute.start_ns, &compute, sizeof compute);
}

static void advance_device(struct peer_waits *waits, struct device_state *device, int64_t time_ns)
{
    const int64_t end_ns = MIN(device->blocking.end_ns, time_ns);
    if (end_ns > device->now_ns)
        count_wait(waits, &device->blocking,
                   (struct wait_figures){.blocking_ns = length_ns(device->now_ns, end_ns),
                                         .exposed_ns = length_ns(
                                             MAX(device->now_ns, device->compute_end_ns), end_ns)});
    device->now_ns = MAX(device->now_ns, time_ns);
}

static struct device_state *device_of(struct peer_waits *waits, int64_t number)
{
    struct device_state *device = map_get(&waits->devices, (uint64_t)number);
    if (!device) {
        device = map_obtain(&waits->devices, (uint64_t)number, sizeof *device);
        device->now_ns = device->compute_end_ns = device->blocking.end_ns = INT64_MIN;
    }
    return device;
}

void peer_waits_advance(struct peer_waits *waits, int64_t time_ns)
{
    for (const struct activity *next; (next = sorter_peek_before(&waits->pending, time_ns));
         sorter_pop(&waits->pending)) {
        struct device_state *const device = device_of(waits, next->device);
        advance_device(waits, device, next->start_ns);
        if (!next->is_wait)
            device->compute_end_ns = MAX(device->compute_end_ns, next->end_ns);
        else if (next->end_ns > device->blocking.end_ns)
            device->blocking = *next;
    }
    if (waits->iterations.count >= ITERATION_SUMS_MAX)
        write_sums(waits, &waits->iterations);
}

void peer_waits_finish(struct peer_waits *waits)
{
    peer_waits_advance(waits, INT64_MAX);
    struct device_state *device;
    MAP_EACH (device, &waits->devices)
        advance_device(waits, device, INT64_MAX);
    write_sums(waits, &waits->iterations);
    write_sums(waits, &waits->runs);
    map_free(&waits->devices, free);
    sorter_free(&waits->pending);
}
