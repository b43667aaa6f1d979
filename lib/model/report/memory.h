/* What a report shows of memory: the device that has the highest peak. */
#ifndef MODEL_REPORT_MEMORY_H
#define MODEL_REPORT_MEMORY_H

#include "stream/kinds.h"

enum { REPORT_MEMORY_BINS = 512, REPORT_HOLDERS = 20 };

struct memory_level {
    int64_t allocated_bytes, reserved_bytes;
};

struct memory_curve {
    int64_t first_ns, bin_ns;
    size_t count;
    struct memory_bin {
        struct memory_level most, last;
    } bins[REPORT_MEMORY_BINS];
};

struct memory_summary {
    int64_t devices; /* that have a peak */
    struct memory_peak peak;
    struct memory_curve curve;
    int64_t holder_count; /* of which REPORT_HOLDERS are kept, largest first */
    struct memory_holder {
        const struct text *op, *module;
        int64_t size_bytes, blocks;
    } holders[REPORT_HOLDERS];
};

#endif
