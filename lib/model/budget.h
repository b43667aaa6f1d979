/* The parts of a time budget, and their totals over the devices of an input. */
#ifndef MODEL_BUDGET_H
#define MODEL_BUDGET_H

#include "stream/record.h"

/* Within exposed communication and idle time, an earlier part has priority over a later one. */
enum budget_part {
    BUDGET_COMPUTE,

    BUDGET_PEER_WAIT,
    BUDGET_PIPELINE_BUBBLE,
    BUDGET_TRANSIT,
    BUDGET_OTHER_COMM, /* the rest of exposed communication */

    BUDGET_LATE_HOST,
    BUDGET_SYNCHRONIZATION,
    BUDGET_COPY,
    BUDGET_DEVICE_STALL,
    BUDGET_ONE_TIME_PAUSE,
    BUDGET_UNKNOWN, /* the rest of idle time */

    BUDGET_PARTS
};

/* The `part` field of a budget record, and the same in words. */
const char *budget_part_name(enum budget_part part);
const char *budget_part_label(enum budget_part part);

/* Returns BUDGET_PARTS for any other name. */
enum budget_part budget_part_find(const struct text *name);

/* The part that takes what is left of the same kind of time: compute, communication or idle. */
static inline enum budget_part budget_part_rest(enum budget_part part)
{
    if (part == BUDGET_COMPUTE)
        return BUDGET_COMPUTE;
    return part <= BUDGET_OTHER_COMM ? BUDGET_OTHER_COMM : BUDGET_UNKNOWN;
}

/* Times are for the whole run of one device. */
struct budget_overview {
    int64_t devices;
    bool has_ranks;                  /* true of all devices */
    int64_t least_steps, most_steps; /* 0 for a run without steps */
    int64_t mean_elapsed_ns;
    struct budget_overview_row {
        int64_t mean_ns, most_ns;
        int64_t most_rank, most_device; /* where most_ns is; either may be ABSENT */
        const struct text *detail;      /* the one with over half of the part, or null */
    } parts[BUDGET_PARTS];
};

#endif
