/* Durations summed by two names and a number, for the statistics tables. Zeroed is ready. */
#ifndef FORMAT_MSPROF_TABLES_GROUPS_H
#define FORMAT_MSPROF_TABLES_GROUPS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "base/tally.h"
#include "format/msprof/tables/table.h"

struct group {
    int64_t number;
    const struct text *name, *class;
    struct tally durations;
    double mean, squared_deviations; /* kept as Welford does, so that nothing cancels */
};

struct groups {
    struct map by_hash;
    struct sorter parts; /* of groups, set aside when there were too many */
};

void groups_add(struct groups *groups, int64_t number, const struct text *name,
                const struct text *class, int64_t duration_ns);

/* Visits them in the order of `compare`, and leaves none. */
void groups_drain(struct groups *groups, int (*compare)(const struct group *, const struct group *),
                  void (*visit)(void *context, const struct group *group), void *context);

/* By number, then by total from the largest, then by name. */
int groups_by_total(const struct group *a, const struct group *b);

/* Count, total, least, mean and greatest time, and the percentage of `whole_ns`. */
void cells_of_group(struct table_run *run, const struct group *group, int64_t whole_ns);

#endif
