/*
 * Pairs the allocator's actions into torch_block records, and finds the op of each. A block can end
 * at any later time, so all actions are paired after the first pass. The blocks then wait in
 * decoder->allocations until the second pass has given the ops that were running at their start.
 */
#ifndef DECODE_FAMILIES_TORCH_ALLOCATIONS_H
#define DECODE_FAMILIES_TORCH_ALLOCATIONS_H

#include "decode/decoder.h"

/* Add the actions first. Without them, ops and queue records are not kept. */
void allocations_add_action(struct decoder *decoder, const struct torch_memory *action);
void allocations_add_op(struct decoder *decoder, const struct torch_op *op);
void allocations_add_queue(struct decoder *decoder, const struct torch_queue *queue);

void allocations_pair(struct decoder *decoder); /* after the last action */

/* Puts the blocks that start before `time_ns`. INT64_MAX also frees everything. */
void allocations_put_blocks(struct decoder *decoder, int64_t time_ns);

#endif
