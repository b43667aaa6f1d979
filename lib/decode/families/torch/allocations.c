#include "decode/families/torch/allocations.h"

#include "base/memory.h"

enum { QUEUED_MAX = 64 << 10, DEPTH_MAX = 256 };

/* In the order that they take at one time. */
enum item_type { OP, ENQUEUE, DEQUEUE, ACTION };

/* A torch_memory record follows an ACTION. */
struct item {
    enum item_type type;
    int64_t thread, end_ns, correlation;
    const struct text *name;
};

struct action_item {
    struct item item;
    struct torch_memory action;
};

struct enclosing_op {
    const struct text *name;
    const struct text *operator_name; /* of the nearest aten or npu op, from this one outward */
    int64_t end_ns;
};

struct allocating_thread {
    struct enclosing_op *ops; /* the innermost last */
    size_t depth, capacity;
    const struct text *last_operator, *dequeued_operator;
    int64_t dequeue_end_ns;
    bool has_dequeued;
};

struct pairing {
    struct decoder *decoder;
    struct map threads;
    struct map queued; /* operator names, by correlation */
    struct map blocks; /* those that lack an action, by address */
};

static int outer_first(const void *a, const void *b, void *context)
{
    (void)context;
    const struct item *const x = a, *const y = b;
    if (x->type != y->type)
        return x->type < y->type ? -1 : 1;
    return (x->end_ns < y->end_ns) - (x->end_ns > y->end_ns);
}

void allocations_add_action(struct decoder *decoder, const struct torch_memory *action)
{
    const struct action_item item = {{.type = ACTION, .thread = action->thread}, *action};
    decoder->torch_allocations.compare = outer_first;
    sorter_push(&decoder->torch_allocations, action->start_ns, &item, sizeof item);
}

void allocations_add_op(struct decoder *decoder, const struct torch_op *op)
{
    /* These two only allocate for the op around them. */
    if (!decoder->torch_allocations.count || text_is(op->name, "empty_tensor") ||
        text_is(op->name, "malloc_workspace"))
        return;
    const struct item item = {OP, op->thread, add_clamped(op->start_ns, op->duration_ns), ABSENT,
                              op->name};
    sorter_push(&decoder->torch_allocations, op->start_ns, &item, sizeof item);
}

void allocations_add_queue(struct decoder *decoder, const struct torch_queue *queue)
{
    const struct item item = {queue->is_dequeue ? DEQUEUE : ENQUEUE, queue->thread,
                              add_clamped(queue->start_ns, queue->duration_ns), queue->correlation,
                              NULL};
    if (decoder->torch_allocations.count)
        sorter_push(&decoder->torch_allocations, queue->start_ns, &item, sizeof item);
}

static const struct enclosing_op *op_at(struct allocating_thread *thread, int64_t time_ns)
{
    while (thread->depth && thread->ops[thread->depth - 1].end_ns < time_ns)
        thread->depth--;
    return thread->depth ? &thread->ops[thread->depth - 1] : NULL;
}

static void begin_op(struct allocating_thread *thread, const struct item *op, int64_t time_ns)
{
    const struct enclosing_op *const outer = op_at(thread, time_ns);
    if (text_starts_with(op->name, "aten") || text_starts_with(op->name, "npu"))
        thread->last_operator = op->name;
    else
        thread->last_operator = outer ? outer->operator_name : NULL;
    if (thread->depth == DEPTH_MAX)
        thread->depth--;
    if (thread->depth == thread->capacity) {
        thread->capacity = MAX(2 * thread->capacity, 4);
        thread->ops = xrealloc(thread->ops, thread->capacity * sizeof *thread->ops);
    }
    thread->ops[thread->depth++] =
        (struct enclosing_op){op->name, thread->last_operator, op->end_ns};
}

static const struct text *allocating_op(struct allocating_thread *thread, int64_t time_ns)
{
    if (thread->has_dequeued && time_ns < thread->dequeue_end_ns)
        return thread->dequeued_operator;
    const struct enclosing_op *const op = op_at(thread, time_ns);
    return op ? op->name : NULL;
}

static void close_block(struct pairing *pairing, int64_t address)
{
    struct torch_block *const block = map_remove(&pairing->blocks, (uint64_t)address);
    if (block)
        decoder_put(pairing->decoder, &block->head);
    free(block);
}

static void open_block(struct pairing *pairing, const struct torch_memory *action,
                       const struct text *name)
{
    struct torch_block block = torch_block_blank;
    block.start_ns = action->start_ns;
    block.device = action->device;
    block.component = action->component;
    block.name = name;
    block.size_bytes = action->size_bytes;
    block.allocated_bytes = action->allocated_bytes;
    block.reserved_bytes = action->reserved_bytes;
    block.active_bytes = action->active_bytes;
    block.stream_ptr = action->stream_ptr;
    block.address = action->address;
    block.thread = action->thread;
    close_block(pairing, action->address);
    map_put(&pairing->blocks, (uint64_t)action->address, xmemdup(&block, sizeof block));
}

/* A block's release and reuse come in either order. The totals of the release are preferred. */
static void end_block(struct pairing *pairing, const struct torch_memory *action)
{
    struct torch_block *const block = map_get(&pairing->blocks, (uint64_t)action->address);
    if (!block) /* it was allocated before profiling */
        return;
    const bool is_release = text_is(action->action, "release");
    int64_t *const lifetime_ns = is_release ? &block->duration_ns : &block->active_duration_ns;
    if (*lifetime_ns != ABSENT) {
        close_block(pairing, action->address);
        return;
    }
    *lifetime_ns = subtract_clamped(action->start_ns, block->start_ns);
    if (is_release || block->duration_ns == ABSENT) {
        block->release_allocated_bytes = action->allocated_bytes;
        block->release_reserved_bytes = action->reserved_bytes;
        block->release_active_bytes = action->active_bytes;
    }
    const bool awaits_reuse = block->active_duration_ns == ABSENT && block->active_bytes != ABSENT;
    if (block->duration_ns != ABSENT && !awaits_reuse)
        close_block(pairing, action->address);
}

static void add_item(struct pairing *pairing, const struct item *item, int64_t time_ns)
{
    struct allocating_thread *const thread =
        map_obtain(&pairing->threads, (uint64_t)item->thread, sizeof *thread);
    if (item->type == OP) {
        begin_op(thread, item, time_ns);
    } else if (item->type == ENQUEUE) {
        if (pairing->queued.count >= QUEUED_MAX)
            map_free(&pairing->queued, NULL);
        if (thread->last_operator)
            map_put(&pairing->queued, (uint64_t)item->correlation, thread->last_operator);
    } else if (item->type == DEQUEUE) {
        thread->has_dequeued = true;
        thread->dequeued_operator = map_remove(&pairing->queued, (uint64_t)item->correlation);
        thread->dequeue_end_ns = item->end_ns;
    } else {
        const struct torch_memory *const action = &((const struct action_item *)item)->action;
        if (text_is(action->action, "allocate"))
            open_block(pairing, action, allocating_op(thread, time_ns));
        else
            end_block(pairing, action);
    }
}

static void free_thread(void *thread)
{
    free(((struct allocating_thread *)thread)->ops);
    free(thread);
}

void allocations_put_blocks(struct decoder *decoder)
{
    struct sorter *const items = &decoder->torch_allocations;
    struct pairing pairing = {.decoder = decoder};
    int64_t time_ns = 0;
    for (const struct item *item; (item = sorter_peek(items, &time_ns)); sorter_pop(items))
        add_item(&pairing, item, time_ns);
    const struct torch_block *held;
    MAP_EACH (held, &pairing.blocks)
        decoder_put(decoder, &held->head);
    map_free(&pairing.blocks, free);
    map_free(&pairing.queued, NULL);
    map_free(&pairing.threads, free_thread);
    sorter_free(items);
}
