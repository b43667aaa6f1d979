#include "decode/families/torch/allocations.h"

#include "base/memory.h"

enum { QUEUED_MAX = 64 << 10, DEPTH_MAX = 256 };

/* In the order that they take at one time. */
enum item_type { OP, ENQUEUE, DEQUEUE };

struct item {
    enum item_type type;
    int64_t thread, end_ns, correlation;
    const struct text *name;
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

struct allocations {
    struct sorter actions, blocks, items;
    struct map open_blocks; /* those that lack an action, by address */
    struct map threads;
    struct map queued; /* operator names, by correlation */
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
    if (!decoder->allocations)
        decoder->allocations = xmemdup(&(struct allocations){.items.compare = outer_first},
                                       sizeof(struct allocations));
    sorter_push(&decoder->allocations->actions, action->start_ns, action, sizeof *action);
}

void allocations_add_op(struct decoder *decoder, const struct torch_op *op)
{
    /* These two only allocate for the op around them. */
    if (!decoder->allocations || text_is(op->name, "empty_tensor") ||
        text_is(op->name, "malloc_workspace"))
        return;
    const struct item item = {OP, op->thread, add_clamped(op->start_ns, op->duration_ns), ABSENT,
                              op->name};
    sorter_push(&decoder->allocations->items, op->start_ns, &item, sizeof item);
}

void allocations_add_queue(struct decoder *decoder, const struct torch_queue *queue)
{
    const struct item item = {queue->is_dequeue ? DEQUEUE : ENQUEUE, queue->thread,
                              add_clamped(queue->start_ns, queue->duration_ns), queue->correlation,
                              NULL};
    if (decoder->allocations)
        sorter_push(&decoder->allocations->items, queue->start_ns, &item, sizeof item);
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

static void close_block(struct allocations *self, int64_t address)
{
    struct torch_block *const block = map_remove(&self->open_blocks, (uint64_t)address);
    if (block)
        sorter_push(&self->blocks, block->start_ns, block, sizeof *block);
    free(block);
}

static void open_block(struct allocations *self, const struct torch_memory *action)
{
    struct torch_block block = torch_block_blank;
    block.start_ns = action->start_ns;
    block.device = action->device;
    block.component = action->component;
    block.size_bytes = action->size_bytes;
    block.allocated_bytes = action->allocated_bytes;
    block.reserved_bytes = action->reserved_bytes;
    block.active_bytes = action->active_bytes;
    block.stream_ptr = action->stream_ptr;
    block.address = action->address;
    block.thread = action->thread;
    close_block(self, action->address);
    map_put(&self->open_blocks, (uint64_t)action->address, xmemdup(&block, sizeof block));
}

/* A block's release and reuse come in either order. The totals of the release are preferred. */
static void end_block(struct allocations *self, const struct torch_memory *action)
{
    struct torch_block *const block = map_get(&self->open_blocks, (uint64_t)action->address);
    if (!block) /* it was allocated before profiling */
        return;
    const bool is_release = text_is(action->action, "release");
    int64_t *const lifetime_ns = is_release ? &block->duration_ns : &block->active_duration_ns;
    if (*lifetime_ns != ABSENT) {
        close_block(self, action->address);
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
        close_block(self, action->address);
}

void allocations_pair(struct decoder *decoder)
{
    struct allocations *const self = decoder->allocations;
    if (!self)
        return;
    for (const struct torch_memory *action; (action = sorter_peek(&self->actions, NULL));
         sorter_pop(&self->actions)) {
        if (text_is(action->action, "allocate"))
            open_block(self, action);
        else
            end_block(self, action);
    }
    sorter_free(&self->actions);
    const struct torch_block *held;
    MAP_EACH (held, &self->open_blocks)
        sorter_push(&self->blocks, held->start_ns, held, sizeof *held);
    map_free(&self->open_blocks, free);
}

static struct allocating_thread *thread_of(struct allocations *self, int64_t id)
{
    return map_obtain(&self->threads, (uint64_t)id, sizeof(struct allocating_thread));
}

static void add_item(struct allocations *self, const struct item *item, int64_t time_ns)
{
    struct allocating_thread *const thread = thread_of(self, item->thread);
    if (item->type == OP) {
        begin_op(thread, item, time_ns);
    } else if (item->type == ENQUEUE) {
        if (self->queued.count >= QUEUED_MAX)
            map_free(&self->queued, NULL);
        if (thread->last_operator)
            map_put(&self->queued, (uint64_t)item->correlation, thread->last_operator);
    } else {
        thread->has_dequeued = true;
        thread->dequeued_operator = map_remove(&self->queued, (uint64_t)item->correlation);
        thread->dequeue_end_ns = item->end_ns;
    }
}

static void add_items_before(struct allocations *self, int64_t limit_ns)
{
    int64_t time_ns = 0;
    for (const struct item *item;
         (item = sorter_peek(&self->items, &time_ns)) && time_ns < limit_ns;
         sorter_pop(&self->items))
        add_item(self, item, time_ns);
}

static void free_thread(void *thread)
{
    free(((struct allocating_thread *)thread)->ops);
    free(thread);
}

void allocations_put_blocks(struct decoder *decoder, int64_t time_ns)
{
    struct allocations *const self = decoder->allocations;
    if (!self)
        return;
    for (struct torch_block *block; (block = sorter_peek_before(&self->blocks, time_ns));
         sorter_pop(&self->blocks)) {
        add_items_before(self, add_clamped(block->start_ns, 1));
        block->name = allocating_op(thread_of(self, block->thread), block->start_ns);
        decoder_put(decoder, &block->head);
    }
    add_items_before(self, time_ns);
    if (time_ns < INT64_MAX)
        return;
    sorter_free(&self->blocks);
    sorter_free(&self->items);
    map_free(&self->queued, NULL);
    map_free(&self->threads, free_thread);
    free(self);
    decoder->allocations = NULL;
}
