/* Counters to ratios, times, bandwidths and hit rates. The formulas are in metric_table.c. */
#ifndef DERIVE_PMU_METRICS_H
#define DERIVE_PMU_METRICS_H

#include "stream/stage.h"

/*
 * `always_by_log` turns cycles into time at the logged frequency even where msprof does not.
 * The stage's state is the caller's to free().
 */
struct stage metrics_stage(struct writer *writer, bool always_by_log);

#endif
