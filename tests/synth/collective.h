/* One communication op on one rank: what the host reports about it, and what the device logs. */
#ifndef SYNTH_COLLECTIVE_H
#define SYNTH_COLLECTIVE_H

#include "task.h"

#define US(microseconds) (INT64_C(1000) * (microseconds))

enum { PLANES = 2 }; /* plane 0 is the master's */

enum move { MOVE_COPY, MOVE_REDUCE, MOVE_PAYLOAD, MOVE_RDMA_NOTIFY, MOVE_RECORD, MOVE_WAIT };

/* The values are hccl_info's. */
enum link { LINK_ON_CHIP = 0, LINK_HCCS = 1, LINK_ROCE = 3 };

struct comm_step {
    enum move move;
    int plane;
    enum link link;
    int64_t peer, size_bytes;
    int64_t duration_ns;
    int64_t until_ns; /* it does not end before this */
};

enum expansion {
    EXPAND_ON_HOST,  /* a task for each step, and a stream for each plane */
    EXPAND_AS_FFTS,  /* one FFTS+ task, with a context for each step */
    EXPAND_ON_AICPU, /* a kernel issues the tasks and ends; the host's stream waits for them */
    EXPAND_AS_MC2,   /* a kernel issues them, reports its rounds, and lasts as long as they do */
};

/* Whom a rank waits for at the start of an op. */
enum algorithm {
    ALGORITHM_USUAL, /* the scenario's own */
    ALGORITHM_RING,  /* the rank before it, which answers when all other ranks have arrived */
    ALGORITHM_MESH,  /* every other rank, on planes side by side */
};

struct collective {
    const char *type, *group;
    int64_t index; /* among the ops of its group */
    int64_t rank, ranks, size_bytes;
    enum expansion expansion;
    struct comm_step *steps;
    size_t step_count;
};

/* Adds the steps that last until all ranks have arrived. `arrival_ns` is by rank in the group. */
void collective_wait_for_peers(struct collective *collective, enum algorithm algorithm,
                               const int64_t *arrival_ns);

/* The streams of a group on one rank. */
struct communicator {
    struct stream planes[PLANES];
    struct stream kernels, aicpu_planes[PLANES];
};

void communicator_open(struct communicator *communicator, struct device *device);
void communicator_close(struct communicator *communicator);

/* It starts once the stream of plane 0 is idle, and leaves that stream busy until it is over. */
void launch_collective(struct communicator *communicator, const struct collective *collective);

#endif
