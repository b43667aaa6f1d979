#include "format/msprof/query/verdicts.h"

#include <inttypes.h>

#define WAIT_MAX 0.2
#define SYNC_MAX 0.2
#define UTILIZATION_MIN 0.8
#define LARGE_RATIO_MIN 0.8
#define DOMINANCE                                                                                  \
    4 /* a transport that takes so many times as long as the other is all that counts */

static bool is_underused(const struct flow *flow)
{
    return flow->ns > 0 && flow->nominal_gbps > 0 && flow_utilization(flow) < UTILIZATION_MIN;
}

bool is_held_up(enum link_type link, const struct flow *flow)
{
    return link == LINK_RDMA && is_underused(flow) &&
           flow->peak_gbps >= UTILIZATION_MIN * flow->nominal_gbps;
}

const char *link_verdict(enum link_type link, const struct flow *flow)
{
    const char *const name = link_type_names[link];
    const char *cause = link == LINK_RDMA   ? "Check the switches and cables."
                        : link == LINK_PCIE ? "Check what else uses the bus."
                                            : "Check the link's configuration and health.";
    if (flow->nominal_gbps <= 0)
        return text_format("The nominal bandwidth of %s is unknown.", name)->bytes;
    if (!is_underused(flow))
        return text_format("%s is fully used.", name)->bytes;
    if (is_held_up(link, flow))
        cause = "It is fast at other times, so it was waiting for its peer.";
    else if (flow_large_ratio(flow) < LARGE_RATIO_MIN)
        cause = "Its packets are small; if other links do better with them, it is degraded.";
    return text_format("%s reaches %.2f of its bandwidth. %s", name, flow_utilization(flow), cause)
        ->bytes;
}

const char *op_rank_verdict(const struct op_rank *op_rank)
{
    const struct flow *const links = op_rank->links;
    const double rdma_ns = links[LINK_RDMA].ns;
    const double sdma_ns = links[LINK_HCCS].ns + links[LINK_PCIE].ns + links[LINK_SIO].ns;
    const struct text *verdict = NULL;
    for (enum link_type link = 0; link < LINK_TYPES; link++) {
        const bool is_minor =
            link == LINK_RDMA ? sdma_ns > DOMINANCE * rdma_ns : rdma_ns > DOMINANCE * sdma_ns;
        if (!is_minor && is_underused(&links[link]))
            verdict = text_format("%s%s%s", text_or(verdict, ""), verdict ? " " : "",
                                  link_verdict(link, &links[link]));
    }
    return text_or(verdict, "No link that matters is known to be underused.");
}

/* Such a rank waits least too, and may come late from the op before; yet it is not slow itself. */
static bool has_slow_transfers(const struct op_rank *rank, const struct op_rank *waiter)
{
    const double excess_ns = rank->transit_ns - waiter->transit_ns;
    return excess_ns > fmin(waiter->wait_ns - rank->wait_ns, waiter->transit_ns) / 2;
}

const char *ranks_verdict(const struct shared_op *op)
{
    const struct op_rank *most = op->op_ranks, *least = op->op_ranks;
    for (const struct op_rank *op_rank = op->op_ranks; op_rank < op->op_ranks + op->count;
         op_rank++) {
        most = op_rank_wait_ratio(op_rank) > op_rank_wait_ratio(most) ? op_rank : most;
        least = op_rank_wait_ratio(op_rank) < op_rank_wait_ratio(least) ? op_rank : least;
    }
    if (op_rank_wait_ratio(most) <= WAIT_MAX)
        return "No rank is slow.";
    const struct text *cause =
        TEXT("The ranks start together, so their links differ in bandwidth.");
    if (most == least)
        cause = TEXT("No rank here waits less.");
    else if (has_slow_transfers(least, most))
        cause =
            text_format("It waits for the transfers of rank %" PRId64 "; check that rank's links.",
                        least->rank);
    else if (op_rank_sync_ratio(most) > SYNC_MAX)
        cause = text_format("Rank %" PRId64
                            " is slow: it comes last. Check its computation and its input.",
                            least->rank);
    return text_format("Rank %" PRId64 " waits most, with a wait ratio of %.2f. %s", most->rank,
                       op_rank_wait_ratio(most), cause->bytes)
        ->bytes;
}
