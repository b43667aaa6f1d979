/* Maps the vendor's names for the AI core's metrics to the fields that prof-pmu would add. */
#ifndef DECODE_IMPORT_METRIC_NAMES_H
#define DECODE_IMPORT_METRIC_NAMES_H

#include "stream/kind.h"

struct metric_name {
    const struct text *field; /* null if the name is not a metric */
    const struct text *column;
    enum type type;
    bool is_time; /* microseconds in a table, nanoseconds in a database and in the field */
};

/* Takes a heading of op_summary, in any letter case, or a name from TASK_PMU_INFO. */
struct metric_name metric_name_parse(const char *name);

/* The key that sorts fields as msprof sorts its columns. Many fields have the same key. */
int metric_place(const struct text *field);

#endif
