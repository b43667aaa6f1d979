/* The shapes, data types and formats of an op's inputs or outputs, as numbers. */
#ifndef DERIVE_ROOFLINE_TENSORS_H
#define DERIVE_ROOFLINE_TENSORS_H

#include "base/text.h"

enum { OP_TENSORS_MAX = 64, OP_TENSOR_RANK_MAX = 8 };

/* The classes of data types that the cube computes at different rates. */
enum precision {
    PRECISION_NONE,
    PRECISION_FP32,
    PRECISION_HF32,
    PRECISION_16_BITS,
    PRECISION_8_BITS,
    PRECISION_4_BITS,
    PRECISIONS
};

enum tensor_format {
    TENSOR_PLAIN,
    TENSOR_CHANNELS_LAST,
    TENSOR_CHANNEL_BLOCKS, /* NC1HWC0, NDC1HWC0 */
    TENSOR_FILTER_BLOCKS,  /* FRACTAL_Z */
    TENSOR_NZ,
};

/* A scalar has rank 0. So has an optional tensor that was not given. */
struct op_tensor {
    size_t rank;
    double dims[OP_TENSOR_RANK_MAX];
    double elements, bytes;
    enum precision precision;
    enum tensor_format format;
    bool is_int32, is_one_byte;
};

struct op_tensors {
    size_t count; /* at most OP_TENSORS_MAX; the rest of `at` is zeroed */
    double bytes; /* of all tensors; NaN if a data type is unknown */
    struct op_tensor at[OP_TENSORS_MAX];
};

/* Any text may be null. False if a shape is dynamic, cut short or not a list of numbers. */
bool op_tensors_parse(struct op_tensors *tensors, const struct text *shapes,
                      const struct text *dtypes, const struct text *formats);

/* Dimension 1 is the last. A tensor has the size 1 in dimensions that it lacks. */
static inline double dim_from_end(const struct op_tensor *tensor, size_t place)
{
    return place <= tensor->rank ? tensor->dims[tensor->rank - place] : 1;
}

#endif
