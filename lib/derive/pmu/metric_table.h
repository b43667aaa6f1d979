/* The metric groups, as data. */
#ifndef DERIVE_PMU_METRIC_TABLE_H
#define DERIVE_PMU_METRIC_TABLE_H

#include <stdint.h>

/* S is the weighted sum of events, C the cycles. */
enum formula {
    FORMULA_PIPE,      /* two fields: NAME_time_ns = S / C * the core's time, NAME_ratio = S / C */
    FORMULA_RATIO,     /* S / C */
    FORMULA_QUOTIENT,  /* the first event over the second */
    FORMULA_BANDWIDTH, /* S bits in C cycles at the nominal frequency, as GiB/s */
    FORMULA_KILOBYTES, /* S */
    FORMULA_COUNT,     /* S, as an integer */
    FORMULA_AMOUNT,    /* S, which msprof prints as a fraction */
};

enum metric_cores { ON_CUBE = 1, ON_VECTOR = 2, ON_BOTH = 3 };

enum { TERMS_MAX = 6 };

struct term {
    uint16_t event;
    double weight; /* 0 ends the list */
};

/*
 * A row applies if its group matches, and `models` is null or lists the device's pmu_model. If
 * several rows have the same name, the first that applies is used. The rows are in column order.
 */
struct metric_row {
    const char *group, *name;
    enum formula formula;
    enum metric_cores cores; /* where they are counted apart, the cores that have this unit */
    struct term terms[TERMS_MAX];
    const char *models;
};

/* The table ends with a zeroed row. */
extern const struct metric_row metric_table[];

/*
 * All group names of 2020 start with this prefix. They are treated as one group: every metric that
 * their events allow is computed.
 */
#define METRIC_GROUP_OF_2020 "aicore"

#endif
