/*
 * Sums the waits of each device by the peer that they wait for, as comm_wait records.
 *
 * Planes and ops wait side by side. So each instant is also given to one wait alone: the one that
 * ends last. That needs the waits and the compute ops in time order, but the waits of an op are
 * known only when it is complete. Both stay in a sorter until the caller lets time advance.
 */
#ifndef DERIVE_COMM_PEER_WAITS_H
#define DERIVE_COMM_PEER_WAITS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "derive/comm/comm_output.h"

struct wait_sums {
    struct map by_key;
    struct comm_wait **items; /* in the order of their first wait */
    size_t count;
};

/* Zero the struct and set `comm_output`. */
struct peer_waits {
    const struct comm_output *comm_output;

    /* private */
    struct sorter pending;
    struct map devices;
    struct wait_sums iterations, runs;
};

/* The tasks must be sorted by comm_tasks_sort(). */
void peer_waits_add_op(struct peer_waits *waits, const struct comm_time *op,
                       const struct comm_task *tasks, size_t count);
void peer_waits_add_compute(struct peer_waits *waits, const struct task *task);

/* The caller promises to add nothing more that starts before this time. */
void peer_waits_advance(struct peer_waits *waits, int64_t time_ns);

/* Writes the records, and frees everything. */
void peer_waits_finish(struct peer_waits *waits);

#endif
