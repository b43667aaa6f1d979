/*
 * A histogram for percentiles, with 64 bins in each power of two. The middle of a bin is within
 * 1/128 of every number in it. Bins are fixed, so sketches merge exactly, in any order.
 * A zeroed sketch is empty and ready.
 */
#ifndef DERIVE_COMMON_SKETCH_H
#define DERIVE_COMMON_SKETCH_H

#include "base/text.h"

struct sketch_bin {
    int64_t index, count;
};

struct sketch {
    struct sketch_bin *bins; /* by index */
    size_t bin_count, capacity;
    int64_t count;
};

/* The number must be finite. */
void sketch_add(struct sketch *sketch, double number);
void sketch_add_bin(struct sketch *sketch, struct sketch_bin bin);
void sketch_free(struct sketch *sketch);

/* The middle of the bin of the smallest number that `percent` of them do not exceed; or NaN. */
double sketch_percentile(const struct sketch *sketch, int percent);

/* "step:count" for each bin, with spaces between; a step is from the index before, or from 0. */
void sketch_put(struct buffer *out, const struct sketch *sketch);

/* Adds what sketch_put() wrote. False if it is something else. */
bool sketch_add_text(struct sketch *sketch, const char *text);

#endif
