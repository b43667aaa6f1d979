/* The figures of one op, or of many added up. */
#ifndef DERIVE_COMM_SUM_H
#define DERIVE_COMM_SUM_H

#include "derive/comm/comm_output.h"

/* Transfers that have something in common: their size, or their two ends. */
struct traffic {
    int64_t link, size_each, src, dst;
    const struct text *group;
    int64_t size_bytes, transit_ns, transfers, large_transfers;
    double peak_gbps;
};

/* `time` also says whose sum it is. The rest starts zeroed. */
struct comm_sum {
    struct comm_time time;
    struct map sizes, pairs;
};

/* Fills in the figures of an op's sum. It sorts the tasks. */
void comm_sum_measure(struct comm_sum *sum, struct comm_task *tasks, size_t count);

void comm_sum_add(struct comm_sum *sum, const struct comm_sum *part);

/* Puts its comm_time, comm_link, comm_size and comm_matrix records, and frees what it holds. */
void comm_sum_finish(struct comm_sum *sum, const struct comm_output *comm_output);

#endif
