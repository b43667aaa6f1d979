/* What a report shows of several runs: the variants of a sweep, and the output of prof-diff. */
#ifndef MODEL_REPORT_COMPARISONS_H
#define MODEL_REPORT_COMPARISONS_H

#include "base/tally.h"
#include "stream/kinds.h"

enum { REPORT_VARIANTS = 256, REPORT_LABELS = 4, REPORT_CHANGES = 50 };

/* The captures that have the same labels, or else the captures of one run. */
struct variant {
    const struct text *name; /* its labels' values, or else the path of its first capture */
    const struct text *labels[REPORT_LABELS];
    int64_t captures, devices;
    struct tally ops, steps;
    int64_t op_ns;   /* of its mean device */
    double relative; /* op_ns / the least op_ns of those that differ in the first label only */
    const struct text *top_kernel;
    struct tally top_kernel_times;
};

struct variant_list {
    const struct text *label_names[REPORT_LABELS];
    size_t label_count, count;
    int64_t captures_left_out;
    struct variant rows[REPORT_VARIANTS];
};

struct change_list {
    int64_t count; /* of which REPORT_CHANGES are kept */
    int64_t same;  /* further ones, which did not change */
    struct change_row {
        struct change change;
        const struct text *subject; /* the measure, the op's fields, or the step */
    } rows[REPORT_CHANGES];
};

struct change_lists {
    struct change_list measures;   /* in the order of the input */
    struct change_list ops, steps; /* largest change first */
};

#endif
