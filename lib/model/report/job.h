/* What a report shows of a job: who waits for whom, and the pipeline stages. */
#ifndef MODEL_REPORT_JOB_H
#define MODEL_REPORT_JOB_H

#include "base/tally.h"
#include "base/text.h"

enum { REPORT_WAITS = 20, REPORT_WAIT_SIDE = 32, REPORT_STAGES = 64 };

struct rank_wait {
    int64_t rank, peer;       /* of the job; either may be absent */
    const struct text *group; /* this and `dst` name the peer if `peer` is absent */
    int64_t dst;
    int64_t blocking_ns, exposed_ns;
    int64_t send_receive_ns; /* a part of blocking_ns */
    int64_t waiters;         /* the number of ranks that it sums over */
};

struct wait_summary {
    int64_t pair_count, peer_count; /* of which REPORT_WAITS are kept, longest exposed first */
    struct rank_wait pairs[REPORT_WAITS], peers[REPORT_WAITS];

    int64_t last_rank, ranks_per_cell, placed_pairs, longest_ns;
    /* By waiting rank and peer: the pair with the longest exposed time, if it has `waiters`. */
    struct rank_wait cells[REPORT_WAIT_SIDE][REPORT_WAIT_SIDE];
};

struct stage_list {
    bool has_steps;
    size_t count; /* of rows with ranks */
    int64_t ranks_left_out;
    struct stage_row {
        int64_t breakdowns;
        int64_t compute_ns, exposed_comm_ns, idle_ns; /* sums over the breakdowns */
        struct tally rank_compute;                    /* the mean compute time of each rank */
        int64_t busiest_rank;
    } rows[REPORT_STAGES]; /* by stage */
};

#endif
