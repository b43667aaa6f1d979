/* Adds up the budget records of each device over its run. */
#ifndef DERIVE_ADVISE_BUDGET_TOTALS_H
#define DERIVE_ADVISE_BUDGET_TOTALS_H

#include "base/map.h"
#include "model/budget.h"

struct job_rank;

struct run_budget {
    int64_t rank, device;
    int64_t steps;
    bool has_compute; /* if not, its breakdowns were incomplete */
    int64_t part_ns[BUDGET_PARTS];
};

/* Zeroed is empty and ready. */
struct budget_totals {
    struct run_budget **runs;
    size_t count;
    struct map by_job_rank;
    struct map of_capture; /* by rank and device */
    struct map details;    /* by part and detail, over all devices */
};

/* `job_rank` is null if the input has only the budget of that device. */
void budget_totals_add(struct budget_totals *totals, const struct budget *budget,
                       const struct job_rank *job_rank);
void budget_totals_end_capture(struct budget_totals *totals);

/* Null if it has no budget. */
const struct run_budget *budget_totals_of(const struct budget_totals *totals,
                                          const struct job_rank *job_rank);

struct budget_overview budget_totals_overview(const struct budget_totals *totals);
void budget_totals_free(struct budget_totals *totals);

#endif
