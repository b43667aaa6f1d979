/* The metric table resolved for one device: which counter feeds which field of a task. */
#ifndef DERIVE_PMU_METRIC_PLAN_H
#define DERIVE_PMU_METRIC_PLAN_H

#include "derive/common/raw_counters.h"
#include "derive/pmu/metric_table.h"

struct planned_metric {
    enum formula formula;
    uint32_t slot, time_slot;
    size_t term_count;
    struct {
        size_t counter;
        double weight;
    } terms[TERMS_MAX];
};

struct core_plan {
    uint32_t time_slot, cycles_slot;
    struct planned_metric *metrics;
    size_t metric_count;
};

struct metric_plan {
    const struct device *device;
    struct core_plan of[CORES];
    size_t core_count; /* 1 where cube and vector are not counted apart */
    /* Figures computed from several metrics, and their inputs. A missing one is NO_SLOT. */
    uint32_t memory_bound, cube_utilization, mac_ratio, vec_ratio, mte2_ratio;
    struct metric *fields; /* in the order of op_summary's columns */
    size_t field_count;
};

void metric_plan_make(struct metric_plan *plan, const struct device *device);
void metric_plan_free(struct metric_plan *plan);

#endif
