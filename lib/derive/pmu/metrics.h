/* Turns counters into ratios, times, bandwidths and hit rates. metric_table.c has the formulas. */
#ifndef DERIVE_PMU_METRICS_H
#define DERIVE_PMU_METRICS_H

#include "stream/stage.h"

/*
 * `always_by_log` turns cycles into time at the logged frequency even where msprof does not. The
 * caller must free() the stage's state.
 */
struct stage metrics_stage(struct writer *writer, bool always_by_log);

#endif
