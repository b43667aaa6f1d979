/*
 * Finds the unit of a "Task Start Time" whose heading has none. msprof wrote nanoseconds there
 * until 2023, and microseconds for some time after. Durations and waits do state their unit, so the
 * start times are compared with them.
 */
#ifndef DECODE_IMPORT_TABLES_START_UNIT_H
#define DECODE_IMPORT_TABLES_START_UNIT_H

#include <stddef.h>
#include <stdint.h>

struct start_sample {
    int64_t device, stream;
    int64_t start; /* in thousandths of the unknown unit */
    int64_t duration_ns;
    int64_t wait_ns; /* or ABSENT */
};

/* Returns the unit in ns (1, 10 or 1000), or 0 if none fits the rows. Reorders the samples. */
int64_t start_unit_of(struct start_sample *samples, size_t count);

#endif
