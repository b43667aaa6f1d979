/* The figures of one op, or the sum over many ops. */
#ifndef DERIVE_COMM_SUM_H
#define DERIVE_COMM_SUM_H

#include "derive/comm/comm_output.h"

/* Transfers with the same size, or with the same source and destination. */
struct traffic {
    int64_t link, size_each, src, dst;
    const struct text *group;
    int64_t size_bytes, transit_ns, transfers, large_transfers;
    double peak_gbps;
};

/* `time` also identifies what the sum is for. The other members start as zero. */
struct comm_sum {
    struct comm_time time;
    struct map sizes, pairs;
};

/* Computes the figures of one op. It sorts the tasks. */
void comm_sum_measure(struct comm_sum *sum, struct comm_task *tasks, size_t count);

void comm_sum_add(struct comm_sum *sum, const struct comm_sum *part);
void comm_sum_add_traffic(struct comm_sum *sum, const struct comm_traffic *stated);

/* Writes the comm_time, comm_link, comm_size and comm_matrix records, and frees the sum's data. */
void comm_sum_finish(struct comm_sum *sum, const struct comm_output *comm_output);

#endif
