#include "model/torch.h"

/* PyTorch's queue holds 4096; more than this means that the dequeues were lost. */
enum { QUEUED_MAX = 64 << 10, DEPTH_MAX = 256 };

struct open_op {
    const struct text *name;
    int64_t start_ns, end_ns;
};

struct torch_thread {
    struct open_op *ops; /* the innermost last */
    size_t depth, capacity;
    bool has_dequeued;
    struct torch_origin dequeued;
    int64_t dequeue_end_ns;
};

static const struct torch_origin unknown = {NULL, ABSENT, ABSENT, ABSENT, ABSENT};

int64_t torch_step_number(const struct text *name)
{
    int64_t number = 0;
    return text_starts_with(name, TORCH_STEP_PREFIX) &&
                   parse_int(name->bytes + strlen(TORCH_STEP_PREFIX), &number)
               ? number
               : ABSENT;
}

void torch_queue_take_name(struct torch_queue *queue, const struct text *exported)
{
    const char *const at = strchr(text_or(exported, ""), '@');
    queue->is_dequeue = text_starts_with(exported, "Dequeue");
    queue->name = at ? text_of(at + 1) : NULL;
}

static void close_ops(struct torch_thread *thread, int64_t time_ns)
{
    while (thread->depth && thread->ops[thread->depth - 1].end_ns < time_ns)
        thread->depth--;
}

static void open_op(struct torch_sweep *sweep, const struct torch_op *op)
{
    const int64_t end_ns = add_clamped(op->start_ns, or_else(op->duration_ns, 0));
    if (op->step != ABSENT) {
        sweep->has_step = true;
        sweep->step = op->step;
        sweep->step_end_ns = end_ns;
    }
    struct torch_thread *const thread =
        map_obtain(&sweep->threads, (uint64_t)op->thread, sizeof *thread);
    close_ops(thread, op->start_ns);
    if (thread->depth == DEPTH_MAX)
        thread->depth--;
    if (thread->depth == thread->capacity) {
        thread->capacity = MAX(2 * thread->capacity, 4);
        thread->ops = xrealloc(thread->ops, thread->capacity * sizeof *thread->ops);
    }
    /* Of ops that begin on one tick, the longer is the outer, whichever came first. */
    size_t at = thread->depth++;
    for (;
         at && thread->ops[at - 1].start_ns == op->start_ns && thread->ops[at - 1].end_ns < end_ns;
         at--)
        thread->ops[at] = thread->ops[at - 1];
    thread->ops[at] = (struct open_op){op->name, op->start_ns, end_ns};
}

struct torch_origin torch_sweep_origin(struct torch_sweep *sweep, int64_t thread, int64_t time_ns)
{
    struct torch_thread *const own = map_get(&sweep->threads, (uint64_t)thread);
    if (own && own->has_dequeued && time_ns <= own->dequeue_end_ns)
        return own->dequeued;
    struct torch_origin origin = unknown;
    /* The step is the main thread's range, but the backward pass runs on others. */
    if (sweep->has_step && time_ns <= sweep->step_end_ns) {
        origin.step = sweep->step;
        origin.step_end_ns = sweep->step_end_ns;
    }
    if (own)
        close_ops(own, time_ns);
    if (own && own->depth) {
        origin.op = own->ops[own->depth - 1].name;
        origin.op_ns = own->ops[own->depth - 1].start_ns;
        origin.thread = thread;
    }
    return origin;
}

static void enqueue(struct torch_sweep *sweep, const struct torch_queue *queue)
{
    if (sweep->queued.count >= QUEUED_MAX)
        map_free(&sweep->queued, free);
    struct torch_origin *const origin = recycler_take(&sweep->origins, sizeof *origin);
    *origin = torch_sweep_origin(sweep, queue->thread, queue->start_ns);
    free(map_put(&sweep->queued, (uint64_t)queue->correlation, origin));
}

static void dequeue(struct torch_sweep *sweep, const struct torch_queue *queue)
{
    struct torch_thread *const thread =
        map_obtain(&sweep->threads, (uint64_t)queue->thread, sizeof *thread);
    struct torch_origin *const origin = map_remove(&sweep->queued, (uint64_t)queue->correlation);
    thread->has_dequeued = true;
    thread->dequeued = origin ? *origin : unknown;
    thread->dequeue_end_ns = add_clamped(queue->start_ns, or_else(queue->duration_ns, 0));
    if (origin)
        recycler_give(&sweep->origins, origin);
}

void torch_sweep_add(struct torch_sweep *sweep, const struct record *record)
{
    if (record->kind == KIND_TORCH_OP)
        open_op(sweep, as_torch_op(record));
    else if (as_torch_queue(record)->is_dequeue == true)
        dequeue(sweep, as_torch_queue(record));
    else
        enqueue(sweep, as_torch_queue(record));
}

static void free_thread(void *thread)
{
    free(((struct torch_thread *)thread)->ops);
    free(thread);
}

void torch_sweep_free(struct torch_sweep *sweep)
{
    map_free(&sweep->threads, free_thread);
    map_free(&sweep->queued, free);
    recycler_free(&sweep->origins);
}
