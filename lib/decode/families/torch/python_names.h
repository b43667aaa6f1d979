/* What torch.python_tracer_hash says about a key. decoder->python_names holds these, by key. */
#ifndef DECODE_FAMILIES_TORCH_PYTHON_NAMES_H
#define DECODE_FAMILIES_TORCH_PYTHON_NAMES_H

#include "base/text.h"

struct python_name {
    const struct text *text;   /* the function, or the class of an nn.Module */
    const struct text *module; /* such as Linear_0, once a thread has called it */
    bool is_module;
};

#endif
