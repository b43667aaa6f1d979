/* The raw counters that prof-hwts attaches to a task. prof-pmu reads and removes them. */
#ifndef DERIVE_COMMON_RAW_COUNTERS_H
#define DERIVE_COMMON_RAW_COUNTERS_H

#include "stream/record.h"

enum core { CUBE, VECTOR, CORES };
enum { COUNTERS_MAX = 10 };

struct core_counters {
    int64_t cycles, busy_ns;
    int64_t counts[COUNTERS_MAX];
};

struct raw_counters {
    struct core_counters of[CORES]; /* a core that took no part has zeros */
    enum core main_core;
    double mhz; /* as logged at the end of the task, or absent */
};

void raw_counters_attach(struct wide_record *task, const struct raw_counters *counters);

/* Returns false if the task has none. */
bool raw_counters_detach(struct wide_record *task, struct raw_counters *counters);

#endif
