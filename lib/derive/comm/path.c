#include "derive/comm/path.h"

#include "base/memory.h"

enum { SAME_STREAM_GAP_NS = 1000, STREAMS_MAX = 1 << 16 };

struct node {
    int64_t serial, previous;
    struct comm_path op;
};

static bool communicates(const struct comm_path *op)
{
    return text_equal(op->work, TEXT("communication"));
}

/* Lets time pass while nothing starts or ends. */
static void pass_time(struct path *path, int64_t until_ns)
{
    const struct node *const only =
        path->running.count == 1 ? sorter_peek(&path->running, NULL) : NULL;
    if (only && communicates(&only->op)) {
        int64_t *const alone = map_obtain(&path->alone_ns, (uint64_t)only->serial, sizeof *alone);
        *alone = add_clamped(*alone, subtract_clamped(until_ns, path->now_ns));
    }
    path->now_ns = until_ns;
}

static void end_ops(struct path *path, int64_t until_ns)
{
    int64_t end_ns = 0;
    for (const struct node *first;
         (first = sorter_peek(&path->running, &end_ns)) && end_ns <= until_ns;
         sorter_pop(&path->running)) {
        struct node *const node =
            memcpy(lifo_push(&path->ended, sizeof *node), first, sizeof *node);
        pass_time(path, end_ns);
        if (communicates(&node->op)) {
            int64_t *const alone = map_remove(&path->alone_ns, (uint64_t)node->serial);
            node->op.serial_ns = alone ? *alone : 0;
            free(alone);
        }
        path->latest = (struct path_end){node->serial, end_ns};
    }
}

void path_add(struct path *path, const struct comm_path *op)
{
    if (op->iteration != path->iteration || (op->iteration != ABSENT && op->model != path->model))
        path_finish(path);
    path->model = op->model;
    path->iteration = op->iteration;
    end_ops(path, op->begin_ns);
    pass_time(path, op->begin_ns);

    if (path->streams.count > STREAMS_MAX)
        map_free(&path->streams, free);
    struct path_end *const last = map_obtain(&path->streams, (uint64_t)op->stream, sizeof *last);
    const int64_t gap_ns = subtract_clamped(op->begin_ns, last->end_ns);
    const struct path_end previous =
        last->serial && gap_ns >= 0 && gap_ns <= SAME_STREAM_GAP_NS ? *last : path->latest;
    struct node node = {++path->serial, previous.serial, *op};
    node.op.rank = comm_output_rank(path->comm_output, op->device);
    if (previous.serial)
        node.op.gap_ns = subtract_clamped(op->begin_ns, previous.end_ns);
    *last = (struct path_end){node.serial, add_clamped(op->begin_ns, MAX(op->time_ns, 0))};
    sorter_push(&path->running, last->end_ns, &node, sizeof node);
}

void path_finish(struct path *path)
{
    end_ops(path, INT64_MAX);
    struct lifo on_path = {0};
    int64_t wanted = path->latest.serial;
    for (const struct node *node; wanted && (node = lifo_pop(&path->ended, sizeof *node));) {
        if (node->serial == wanted) {
            wanted = node->previous;
            memcpy(lifo_push(&on_path, sizeof node->op), &node->op, sizeof node->op);
        }
    }
    for (const struct comm_path *op; (op = lifo_pop(&on_path, sizeof *op));)
        comm_output_put(path->comm_output, &op->head);
    lifo_free(&on_path);
    sorter_free(&path->running);
    lifo_free(&path->ended);
    map_free(&path->alone_ns, free);
    map_free(&path->streams, free);
    *path = (struct path){.comm_output = path->comm_output};
}
