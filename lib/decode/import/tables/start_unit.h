/*
 * The unit of a "Task Start Time" whose heading states none. msprof wrote nanoseconds there until
 * 2023, and microseconds for a while after. Durations and waits do state theirs, and so tell it.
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

/* The unit in nanoseconds: 1, 10 or 1000; 0 if the rows fit none. Reorders the samples. */
int64_t start_unit_of(struct start_sample *samples, size_t count);

#endif
