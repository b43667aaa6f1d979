/* Whether a period of ops looks like a step. */
#ifndef DERIVE_ITER_PERIOD_STEP_H
#define DERIVE_ITER_PERIOD_STEP_H

#include "derive/iter/period.h"

/*
 * False for one kernel in a loop, and for the layers of a single step. Layers are recognised by
 * ops that run only before the repeats, together with ops that run only after them.
 */
bool period_is_step(const struct period_search *search, const struct period *period);

#endif
