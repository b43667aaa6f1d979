/* Finds the layers of a model among the ops of one step. prof-classify(1) has the rules. */
#ifndef DERIVE_CLASSIFY_LAYERS_H
#define DERIVE_CLASSIFY_LAYERS_H

#include "model/ops/op_class.h"

enum { NO_LAYER = -1 };

struct step_op {
    uint64_t type; /* the hash of its base type */
    enum op_category category;
    bool is_backward;
    int32_t layer;
};

/*
 * Returns the layer that a module path names, or NO_LAYER: 3 for model.layers.3.mlp, and for
 * Model_0/DecoderLayer_3/Linear_21. The outermost layer counts.
 */
int32_t layer_in_module(const struct text *module);

/*
 * Sets the layer of the ops that are in one, from the repeats among them. If the ops are not known
 * to be one step, what repeats may be steps, so only repeats with attention count.
 */
void layers_find(struct step_op *ops, size_t count, bool is_step);

#endif
