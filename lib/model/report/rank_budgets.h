/* The time budget of each device over its whole run, as a report shows it. */
#ifndef MODEL_REPORT_RANK_BUDGETS_H
#define MODEL_REPORT_RANK_BUDGETS_H

#include "model/budget.h"

enum { RANK_BUDGET_ROWS = 1024 };

/* Times are sums over the devices of the row. */
struct rank_budget {
    const struct text *capture;
    int64_t variant;      /* its row among the variants of a sweep, or ABSENT */
    int64_t rank, device; /* of the first device; either may be ABSENT */
    int64_t devices, elapsed_ns, part_ns[BUDGET_PARTS];
};

struct rank_budgets {
    struct rank_budget all;
    size_t count;
    struct rank_budget rows[RANK_BUDGET_ROWS]; /* by rank; neighbours share a row if they must */
};

#endif
