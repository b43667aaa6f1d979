/* Matches each op with its tasks, and sums the ops by iteration and by device. */
#ifndef DERIVE_COMM_OPS_H
#define DERIVE_COMM_OPS_H

#include <sys/queue.h>

#include "derive/comm/peer_waits.h"
#include "derive/comm/sum.h"

/* Zero the struct, set `output`, and then call comm_ops_open(). */
struct comm_ops {
    const struct comm_output *comm_output;
    int64_t measured, stray_tasks;
    int64_t undescribed; /* ops whose tasks a setting would add; on a GPU none would */

    /* private */
    struct map by_number;
    TAILQ_HEAD(, gathered) by_age;
    size_t held_tasks;
    struct comm_sum *iterations, *runs; /* the first ones are recent ops, oldest first */
    size_t iteration_count, run_count;
    struct peer_waits peer_waits;
};

void comm_ops_open(struct comm_ops *ops);

/* The caller must add ops, their tasks and compute ops as one sequence in time order. */
void comm_ops_add_op(struct comm_ops *ops, const struct comm_op *op, int64_t iteration);
void comm_ops_add_task(struct comm_ops *ops, const struct comm_task *task);
void comm_ops_add_traffic(struct comm_ops *ops, const struct comm_traffic *traffic,
                          int64_t iteration);
void comm_ops_add_compute(struct comm_ops *ops, const struct task *task);

void comm_ops_close(struct comm_ops *ops);

#endif
