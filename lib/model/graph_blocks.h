/*
 * Pairs the graph engine's allocations with their releases. A release closes the last allocation of
 * the same op, address and device. A zeroed struct is empty and ready.
 */
#ifndef MODEL_GRAPH_BLOCKS_H
#define MODEL_GRAPH_BLOCKS_H

#include "base/spill/sorter.h"
#include "stream/record.h"

struct graph_blocks {
    struct sorter actions;
    struct spool paired;
};

/* Add them in time order. */
void graph_blocks_add(struct graph_blocks *blocks, const struct op_memory *action);

/* Adds a block from a source that has no actions. */
void graph_blocks_add_paired(struct graph_blocks *blocks, const struct torch_block *block);

/* Takes the blocks in no particular order. After the last, it frees all and returns false. */
bool graph_blocks_take(struct graph_blocks *blocks, struct torch_block *block);

/* Takes all into an empty sorter, in msprof's order: by release, and then by allocation. */
void graph_blocks_sort(struct graph_blocks *blocks, struct sorter *sorted);

/* INT64_MAX if it was not released. */
static inline int64_t block_release_ns(const struct torch_block *block)
{
    return block->duration_ns == ABSENT ? INT64_MAX
                                        : add_clamped(block->start_ns, block->duration_ns);
}

/* The totals of an action, in the form of PyTorch's allocators. */
struct torch_memory graph_totals(const struct op_memory *action);

#endif
