/*
 * The communication ops of an iteration across ranks, for data types 6, 7, 9 and 10: what
 * prof-comm said of each capture, regrouped by op, with their total last.
 */
#ifndef FORMAT_MSPROF_QUERY_OPS_H
#define FORMAT_MSPROF_QUERY_OPS_H

#include "base/map.h"
#include "base/spill/sorter.h"
#include "format/msprof/query/part.h"

/* In the order of msprof's numbers for them. */
enum link_type {
    LINK_HCCS,
    LINK_PCIE,
    LINK_RDMA,
    LINK_LOCAL,
    LINK_SIO,
    LINK_UB,
    LINK_OTHER,
    LINK_TYPES
};
extern const char *const link_type_names[LINK_TYPES];

struct flow {
    double bytes, ns, transfers, large_transfers;
    double nominal_gbps; /* 0 if unknown */
};

struct size_class {
    enum link_type link;
    int64_t bytes;
    double transfers, ns;
};

struct peer {
    enum link_type link;
    int64_t rank;
    struct flow flow;
};

/* One rank's part in an op. */
struct op_rank {
    int64_t rank;
    int64_t begin_ns; /* since 1970; 0 in the total */
    double elapsed_ns, transit_ns, wait_ns, sync_ns, idle_ns;
    struct flow links[LINK_TYPES];
    struct size_class *sizes;
    struct peer *peers;
    size_t size_count, peer_count;
};

struct shared_op {
    const struct text *name;
    struct op_rank *op_ranks; /* by rank */
    size_t count;
};

/* The state of such a query. */
struct shared_ops {
    struct sorter records;
    struct map names, ranks;
};

#define SHARED_OPS_KINDS KIND_COMM_TIME, KIND_COMM_LINK, KIND_COMM_SIZE, KIND_COMM_MATRIX

void shared_ops_add(struct query_run *run, const struct record *record);

/*
 * Calls `put` for each op and frees the state. With `on_path`, it takes only the ops that an
 * info_critical_op advice names. Returns whether there was any op.
 */
bool shared_ops_each(struct query_run *run, bool on_path,
                     void (*put)(struct query_run *run, const struct shared_op *op));

void flow_add(struct flow *sum, const struct flow *flow);

static inline double flow_gbps(const struct flow *flow)
{
    return share_or_zero(flow->bytes, flow->ns);
}

static inline double flow_large_ratio(const struct flow *flow)
{
    return share_or_zero(flow->large_transfers, flow->transfers);
}

static inline double flow_utilization(const struct flow *flow)
{
    return share_or_zero(flow_gbps(flow), flow->nominal_gbps);
}

static inline double op_rank_wait_ratio(const struct op_rank *op_rank)
{
    return share_or_zero(op_rank->wait_ns, op_rank->wait_ns + op_rank->transit_ns);
}

static inline double op_rank_sync_ratio(const struct op_rank *op_rank)
{
    return share_or_zero(op_rank->sync_ns, op_rank->sync_ns + op_rank->transit_ns);
}

#endif
