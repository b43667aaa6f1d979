#include "model/torch.h"

/* PyTorch's queue holds 4096; more than this means that the dequeues were lost. */
enum { QUEUED_MAX = 64 << 10 };

/* The latest work that a thread took from the queue. */
struct dequeued {
    struct torch_origin origin;
    int64_t end_ns;
};

static const struct torch_origin unknown = {NULL, ABSENT, ABSENT, ABSENT, ABSENT, {0}};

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

static void open_op(struct torch_sweep *sweep, const struct torch_op *op)
{
    if (op->step != ABSENT) {
        sweep->has_step = true;
        sweep->step = op->step;
        sweep->step_end_ns = add_clamped(op->start_ns, or_else(op->duration_ns, 0));
    }
    sweep->last_op_thread = op->thread;
    places_add_op(&sweep->places, op);
}

struct torch_origin torch_sweep_origin(struct torch_sweep *sweep, int64_t thread, int64_t time_ns)
{
    const struct dequeued *const dequeued = map_get(&sweep->dequeued, (uint64_t)thread);
    if (dequeued && time_ns <= dequeued->end_ns)
        return dequeued->origin;
    struct thread_stacks *const own = places_stacks(&sweep->places, thread, time_ns);
    /* The step is the main thread's range, but the backward pass runs on others. */
    const bool is_in_step = sweep->has_step && time_ns <= sweep->step_end_ns;
    if (!own && !is_in_step)
        return unknown;
    struct torch_origin origin = unknown;
    if (is_in_step) {
        origin.step = sweep->step;
        origin.step_end_ns = sweep->step_end_ns;
    }
    if (!own)
        return origin;
    origin.place = places_find(&sweep->places, own, time_ns);
    if (own->ops.depth) {
        origin.op = own->ops.spans[own->ops.depth - 1].name;
        origin.op_ns = own->ops.spans[own->ops.depth - 1].start_ns;
        origin.thread = thread;
    }
    return origin;
}

void torch_sweep_place_block(struct torch_sweep *sweep, struct torch_block *block)
{
    if (text_is(block->component, "GE")) /* it allocates on the launching thread, much later */
        return;
    const int64_t thread = or_else(block->thread, sweep->last_op_thread);
    const struct code_place place = torch_sweep_origin(sweep, thread, block->start_ns).place;
    block->module = place.module ? place.module : block->module;
    block->source = place.source ? place.source : block->source;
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
    struct dequeued *const dequeued =
        map_obtain(&sweep->dequeued, (uint64_t)queue->thread, sizeof *dequeued);
    struct torch_origin *const origin = map_remove(&sweep->queued, (uint64_t)queue->correlation);
    dequeued->origin = origin ? *origin : unknown;
    dequeued->end_ns = add_clamped(queue->start_ns, or_else(queue->duration_ns, 0));
    if (origin)
        recycler_give(&sweep->origins, origin);
}

void torch_sweep_add(struct torch_sweep *sweep, const struct record *record)
{
    if (record->kind == KIND_PYTHON_CALL)
        places_add_call(&sweep->places, as_python_call(record));
    else if (record->kind == KIND_TORCH_OP)
        open_op(sweep, as_torch_op(record));
    else if (as_torch_queue(record)->is_dequeue == true)
        dequeue(sweep, as_torch_queue(record));
    else
        enqueue(sweep, as_torch_queue(record));
}

void torch_sweep_free(struct torch_sweep *sweep)
{
    places_free(&sweep->places);
    map_free(&sweep->dequeued, free);
    map_free(&sweep->queued, free);
    recycler_free(&sweep->origins);
}
