/*
 * A summary of fixed size for any number of captures. derive/html/report_data_read.h fills it in,
 * and format/html/report.h draws it. It is plain data, and a zeroed one is empty.
 */
#ifndef MODEL_REPORT_DATA_H
#define MODEL_REPORT_DATA_H

#include "base/tally.h"
#include "model/report/details.h"
#include "model/report/rank_budgets.h"
#include "model/report/step_picture.h"
#include "stream/kinds.h"

enum {
    SERIES_BINS = 256,
    REPORT_DATA_ADVICE = 20,
    REPORT_DATA_LOSSES = 5,
    REPORT_DATA_MODELS = 4,
    REPORT_DATA_PHASES = 4,
    REPORT_DATA_OPS = 50,
    REPORT_DATA_GAPS = 10,
    REPORT_DATA_CAUSES = 8,
    REPORT_DATA_LANES = 16,
    REPORT_DATA_LINKS = 8,
    HEAT_SIDE = 64,
};

enum share { SHARE_COMPUTE, SHARE_EXPOSED_COMM, SHARE_IDLE, SHARES };

struct bin {
    struct tally tally; /* of step times, or of the elapsed times of breakdowns */
    int64_t share_ns[SHARES];
};

/* Bins over a range of keys. Each is 2^shift keys wide; the first is the one that holds `low`. */
struct bin_series {
    bool is_used;
    int shift;
    int64_t low, high;
    struct bin bins[SERIES_BINS];
};

static inline size_t series_index(const struct bin_series *series, int64_t key)
{
    return (size_t)((uint64_t)(key >> series->shift) - (uint64_t)(series->low >> series->shift));
}

static inline size_t series_size(const struct bin_series *series)
{
    return series->is_used ? series_index(series, series->high) + 1 : 0;
}

/* Returns the least key of a bin. For the bin after the last, it returns `high` + 1. */
static inline int64_t series_key(const struct bin_series *series, size_t index)
{
    if (index >= series_size(series))
        return add_clamped(series->high, 1);
    const uint64_t bin = (uint64_t)(series->low >> series->shift) + index;
    return index ? (int64_t)(bin << series->shift) : series->low;
}

/* The steps of one model and one phase. */
struct model_steps {
    int64_t model;
    const struct text *phase;
    struct tally times;
    int64_t median_ns, p95_ns;
    struct bin_series by_number;
};

/* The breakdowns of one phase. */
struct phase_breakdowns {
    const struct text *phase;
    struct bin all;
    struct bin_series by_rank;
};

struct top_ops {
    int64_t distinct, total_ns;
    size_t count;
    struct op_row {
        const struct text *name, *detail;
        struct tally times;
        int64_t p50_ns, p95_ns, p99_ns;
    } rows[REPORT_DATA_OPS]; /* greatest total first */
};

struct link_traffic {
    int64_t src, dst; /* ranks of the job, not of a group */
    const struct text *link;
    int64_t size_bytes, transit_ns;
};

static inline double link_gbps(const struct link_traffic *link)
{
    return (double)link->size_bytes / (double)link->transit_ns;
}

struct heat_map {
    int64_t links, links_unplaced; /* the latter lead to a peer of unknown rank */
    int64_t first_rank, last_rank, ranks_per_cell;
    struct link_traffic cells[HEAT_SIDE][HEAT_SIDE]; /* the slowest link of each, if any */
    size_t slowest_count;
    struct link_traffic slowest[REPORT_DATA_LINKS];
};

struct device_activity {
    int64_t rank, device;
    struct bin_series by_time;
};

struct report_data {
    struct capture first;
    int64_t captures, ranks, devices, ops;
    bool has_repeated_rank, has_shapes, has_calls;

    int64_t losses;
    const struct text *loss_texts[REPORT_DATA_LOSSES];

    bool was_advised;
    int64_t advice_count;
    struct advice advice[REPORT_DATA_ADVICE]; /* largest possible saving first */

    size_t model_count;
    int64_t steps_of_other_models;
    struct model_steps models[REPORT_DATA_MODELS];

    struct bin whole;
    struct bin_series by_step;
    size_t phase_count;
    struct phase_breakdowns phases[REPORT_DATA_PHASES];
    bool ranks_are_devices;

    struct rank_budgets budgets;
    struct phase_pictures pictures[PICTURE_PHASES];

    struct top_ops op_types, op_names, comm_ops;

    int64_t gap_count;
    struct ranked_gap {
        struct gap gap;
        int64_t rank;
    } gaps[REPORT_DATA_GAPS]; /* longest first */
    struct gap_cause {
        const struct text *name;
        struct tally times;
    } causes[REPORT_DATA_CAUSES];

    struct heat_map heat;

    int64_t lane_count; /* of which the first REPORT_DATA_LANES are kept */
    struct device_activity lanes[REPORT_DATA_LANES];

    struct report_details details;
};

#endif
