/* What a report shows of compute ops: the top kernels, and the time by category and layer. */
#ifndef MODEL_REPORT_KERNELS_H
#define MODEL_REPORT_KERNELS_H

#include "base/tally.h"
#include "base/text.h"

enum {
    REPORT_KERNELS = 100,
    REPORT_PIPES = 4,
    REPORT_CATEGORIES = 16,
    REPORT_LAYERS = 256,
};

/* The calls of one name and input shapes, in one variant. */
struct kernel_row {
    const struct text *name, *shapes, *dtypes, *core;
    size_t variant;
    struct tally times, blocks;
    double variation; /* standard deviation / mean; NaN for one call */
    struct pipe_ratio {
        const struct text *field; /* null after the last */
        double ratio;
    } pipes[REPORT_PIPES]; /* busiest first */

    const struct text *bound, *estimate;
    double flops_per_byte, tflops, peak_share, peak_tflops, peak_gbps; /* NaN if not known */
};

struct top_kernels {
    int64_t distinct, total_ns;
    size_t count;
    struct kernel_row rows[REPORT_KERNELS]; /* greatest total first */
};

struct category_times {
    int64_t total_ns, unlayered_ns; /* the latter is in no layer, or in one that is not kept */
    size_t count, layer_count;
    struct category_row {
        const struct text *name;
        struct tally times;
        int64_t layer_ns[REPORT_LAYERS];
    } rows[REPORT_CATEGORIES]; /* greatest total first */
    int64_t layer_ns[REPORT_LAYERS];
};

#endif
