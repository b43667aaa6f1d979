/* Makes each finding a named part of the time budget. */
#ifndef DERIVE_ADVISE_BUDGET_STAKE_H
#define DERIVE_ADVISE_BUDGET_STAKE_H

#include "derive/advise/budget/totals.h"

/*
 * Limits the stake to the rule's part, on the run that has most of that part. Sets `part`, `scope`
 * and `steps`, and adds a sentence about them. Without a complete budget there is no limit.
 * A finding that has no stake, or was limited before, does not change.
 */
void stake_limit(struct advice *advice, const struct run_budget *const *runs, size_t count);

#endif
