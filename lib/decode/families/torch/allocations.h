/*
 * Pairs the allocator's actions into torch_block records, and finds the op of each. The files are
 * not in time order, so what is needed of them waits in decoder->torch_allocations.
 */
#ifndef DECODE_FAMILIES_TORCH_ALLOCATIONS_H
#define DECODE_FAMILIES_TORCH_ALLOCATIONS_H

#include "decode/decoder.h"

/* Add the actions first. Without them, ops and queue records are not kept. */
void allocations_add_action(struct decoder *decoder, const struct torch_memory *action);
void allocations_add_op(struct decoder *decoder, const struct torch_op *op);
void allocations_add_queue(struct decoder *decoder, const struct torch_queue *queue);

void allocations_put_blocks(struct decoder *decoder);

#endif
