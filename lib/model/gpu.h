/* Captures that come from a GPU trace. */
#ifndef MODEL_GPU_H
#define MODEL_GPU_H

#include "stream/record.h"

#define GPU_PRODUCT "GPU"

static inline bool capture_is_gpu(const struct capture *capture)
{
    return text_is(capture->product, GPU_PRODUCT);
}

#endif
