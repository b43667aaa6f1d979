/* Durations summed by two names and a number, for the statistics tables. Zeroed is ready. */
#ifndef FORMAT_MSPROF_TABLES_DURATION_GROUPS_H
#define FORMAT_MSPROF_TABLES_DURATION_GROUPS_H

#include "format/msprof/tables/table.h"
#include "model/groups/groups.h"

struct duration_group {
    int64_t number;
    const struct text *name, *class;
    struct tally durations;
    double variance; /* of the population, in square nanoseconds */
};

struct duration_groups {
    struct groups groups;
};

void duration_groups_add(struct duration_groups *groups, int64_t number, const struct text *name,
                         const struct text *class, int64_t duration_ns);

/* Visits them in the order of `compare`, and leaves none. */
void duration_groups_drain(struct duration_groups *groups,
                           int (*compare)(const struct duration_group *,
                                          const struct duration_group *),
                           void (*visit)(void *context, const struct duration_group *group),
                           void *context);

/* By number, then by total from the largest, then by name. */
int duration_groups_by_total(const struct duration_group *a, const struct duration_group *b);

/* Count, total, least, mean and greatest time, and the percentage of `whole_ns`. */
void cells_of_group(struct table_run *run, const struct duration_group *group, int64_t whole_ns);

#endif
