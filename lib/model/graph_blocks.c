#include "model/graph_blocks.h"

void graph_blocks_add(struct graph_blocks *blocks, const struct op_memory *action)
{
    const uint64_t words[] = {(uint64_t)action->device, (uint64_t)action->address,
                              action->name ? action->name->hash : 0};
    sorter_push(&blocks->actions, (int64_t)hash_bytes(words, sizeof words), action, sizeof *action);
}

void graph_blocks_add_paired(struct graph_blocks *blocks, const struct torch_block *block)
{
    memcpy(spool_push(&blocks->paired, sizeof *block), block, sizeof *block);
}

static struct torch_block block_of(const struct op_memory *allocation)
{
    struct torch_block block = torch_block_blank;
    block.start_ns = allocation->start_ns;
    block.device = allocation->device;
    block.component = TEXT("GE");
    block.name = allocation->name;
    block.size_bytes = allocation->size_bytes;
    block.allocated_bytes = allocation->allocated_bytes;
    block.reserved_bytes = allocation->reserved_bytes;
    return block;
}

bool graph_blocks_take(struct graph_blocks *blocks, struct torch_block *block)
{
    if (blocks->paired.count) {
        *block = *(const struct torch_block *)spool_peek(&blocks->paired);
        spool_pop(&blocks->paired);
        return true;
    }
    struct sorter *const actions = &blocks->actions;
    int64_t key = 0, next_key = 0;
    const struct op_memory *action;
    while ((action = sorter_peek(actions, &key)) && !text_is(action->action, "allocate"))
        sorter_pop(actions); /* a release, maybe of a block from before the capture */
    if (!action) {
        sorter_free(actions);
        spool_free(&blocks->paired);
        return false;
    }
    *block = block_of(action);
    sorter_pop(actions);
    action = sorter_peek(actions, &next_key);
    if (action && next_key == key && text_is(action->action, "release")) {
        if (action->start_ns != ABSENT)
            block->duration_ns = subtract_clamped(action->start_ns, block->start_ns);
        block->release_allocated_bytes = action->allocated_bytes;
        block->release_reserved_bytes = action->reserved_bytes;
    }
    return true;
}

static int by_allocation(const void *a, const void *b, void *context)
{
    (void)context;
    const struct torch_block *const x = a, *const y = b;
    return (x->start_ns > y->start_ns) - (x->start_ns < y->start_ns);
}

void graph_blocks_sort(struct graph_blocks *blocks, struct sorter *sorted)
{
    sorted->compare = by_allocation;
    for (struct torch_block block; graph_blocks_take(blocks, &block);)
        sorter_push(sorted, block_release_ns(&block), &block, sizeof block);
}

struct torch_memory graph_totals(const struct op_memory *action)
{
    struct torch_memory totals = torch_memory_blank;
    totals.start_ns = action->start_ns;
    totals.device = action->device;
    totals.component = TEXT("GE");
    totals.allocated_bytes = action->allocated_bytes;
    totals.reserved_bytes = action->reserved_bytes;
    return totals;
}
