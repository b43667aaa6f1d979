/* Adds up budget records for each device. A zeroed struct is empty and ready to use. */
#ifndef DERIVE_HTML_BUDGET_ROWS_H
#define DERIVE_HTML_BUDGET_ROWS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "model/report/rank_budgets.h"

struct budget_rows {
    struct map open;      /* the devices of the current capture */
    struct sorter closed; /* by rank and device */
};

void budget_rows_add(struct budget_rows *rows, const struct capture *capture, int64_t variant,
                     const struct budget *budget);
void budget_rows_close_capture(struct budget_rows *rows);

/* Leaves the rows empty. */
void budget_rows_finish(struct budget_rows *rows, struct rank_budgets *budgets);

#endif
