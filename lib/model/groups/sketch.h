/*
 * A histogram for percentiles, with 64 bins in each power of two. The middle of a bin is within
 * 1/128 of every number in it. Bins are fixed, so sketches merge exactly, in any order. A zeroed
 * sketch is empty and ready to use.
 */
#ifndef MODEL_GROUPS_SKETCH_H
#define MODEL_GROUPS_SKETCH_H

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

/*
 * Finds the smallest number that `percent` of the numbers do not exceed, and returns the middle of
 * its bin. Returns NaN if the sketch is empty.
 */
double sketch_percentile(const struct sketch *sketch, int percent);

/*
 * Writes "step:count" for each bin, separated by spaces. A step is the bin's index minus the
 * previous index, or minus 0 for the first bin.
 */
void sketch_put(struct buffer *out, const struct sketch *sketch);

/* Adds the text that sketch_put() wrote. Returns false if the text has another form. */
bool sketch_add_text(struct sketch *sketch, const char *text);

#endif
