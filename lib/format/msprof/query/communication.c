/* Data types 6 and 9, each rank's time in each op; and 7 and 10, what crossed each link. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/msprof/query/verdicts.h"

static const char *decimal(int64_t number)
{
    return text_format("%" PRId64, number)->bytes;
}

static void put_flow(struct query_run *run, const struct flow *flow)
{
    query_real(run, "Transit Size(MB)", flow->bytes / 1e6, 6);
    query_real(run, "Transit Time(ms)", flow->ns / 1e6, 6);
    query_real(run, "Bandwidth(GB/s)", flow_gbps(flow), 4);
    query_real(run, "Bandwidth(Utilization)", flow_utilization(flow), 4);
    query_real(run, "Large Packet Ratio", flow_large_ratio(flow), 4);
}

static void put_times(struct query_run *run, const struct op_rank *op_rank)
{
    query_open(run, "Communication Time Info", '{');
    put_thousandths(query_key(run, "Start Timestamp(us)"), op_rank->begin_ns);
    query_real(run, "Elapse Time(ms)", op_rank->elapsed_ns / 1e6, 6);
    query_real(run, "Transit Time(ms)", op_rank->transit_ns / 1e6, 6);
    query_real(run, "Wait Time(ms)", op_rank->wait_ns / 1e6, 6);
    query_real(run, "Synchronization Time(ms)", op_rank->sync_ns / 1e6, 6);
    query_real(run, "Idle Time(ms)", op_rank->idle_ns / 1e6, 6);
    query_real(run, "Wait Time Ratio", op_rank_wait_ratio(op_rank), 4);
    query_real(run, "Synchronization Time Ratio", op_rank_sync_ratio(op_rank), 4);
    query_close(run, "}");
}

static void put_link(struct query_run *run, const struct op_rank *op_rank, enum link_type link)
{
    struct buffer size = {0};
    query_open(run, link_type_names[link], '{');
    put_flow(run, &op_rank->links[link]);
    query_open(run, "Size Distribution", '{');
    for (size_t i = 0; i < op_rank->size_count; i++) {
        if (op_rank->sizes[i].link != link)
            continue;
        size.size = 0;
        put_real(&size, (double)op_rank->sizes[i].bytes / 1e6);
        query_open(run, buffer_string(&size), '[');
        query_int(run, NULL, round_to_int(op_rank->sizes[i].transfers));
        query_real(run, NULL, op_rank->sizes[i].ns / 1e6, 6);
        query_close(run, "]");
    }
    query_close(run, "}}");
    buffer_free(&size);
}

/* The sum of all that the copy engine drives. */
static void put_sdma(struct query_run *run, const struct op_rank *op_rank)
{
    static const enum link_type driven[] = {LINK_HCCS, LINK_PCIE, LINK_SIO, LINK_OTHER};
    struct flow sum = {0};
    for (size_t i = 0; i < COUNT_OF(driven); i++) {
        sum.bytes += op_rank->links[driven[i]].bytes;
        sum.ns += op_rank->links[driven[i]].ns;
    }
    query_open(run, "SDMA", '{');
    put_flow(run, &sum);
    query_open(run, "Size Distribution", '{');
    query_close(run, "}}");
}

static void put_op_ranks(struct query_run *run, const struct shared_op *op)
{
    query_open(run, op->name->bytes, '{');
    for (const struct op_rank *op_rank = op->op_ranks; op_rank < op->op_ranks + op->count;
         op_rank++) {
        query_open(run, decimal(op_rank->rank), '{');
        put_times(run, op_rank);
        query_open(run, "Communication Bandwidth Info", '{');
        put_link(run, op_rank, LINK_RDMA);
        put_link(run, op_rank, LINK_HCCS);
        put_link(run, op_rank, LINK_PCIE);
        put_sdma(run, op_rank);
        put_link(run, op_rank, LINK_SIO);
        if (op_rank->links[LINK_UB].bytes > 0)
            put_link(run, op_rank, LINK_UB);
        query_close(run, "}");
        query_string(run, "Slow Link Suggestion", op_rank_verdict(run, op_rank));
        query_close(run, "}");
    }
    query_string(run, "Slow Rank Suggestion", ranks_verdict(run));
    query_close(run, "}");
}

/* All links of one type. */
struct link_class {
    struct flow sum;
    double links, gbps_sum, large_ratio_sum;
};

static void put_peer(struct query_run *run, int64_t src, const struct peer *peer,
                     struct link_class *class)
{
    query_open(run, NULL, '{');
    query_string(run, "Src Rank", decimal(src));
    query_string(run, "Dst Rank", decimal(peer->rank));
    query_int(run, "Transport Type", peer->link);
    put_flow(run, &peer->flow);
    query_close(run, "}");

    flow_add(&class->sum, &peer->flow);
    class->links++;
    class->gbps_sum += flow_gbps(&peer->flow);
    class->large_ratio_sum += flow_large_ratio(&peer->flow);
}

#define PUT_SENTENCE(run, key, ...) query_string((run), (key), text_format(__VA_ARGS__)->bytes)

static void put_slow_links(struct query_run *run, const struct shared_op *op, enum link_type link)
{
    for (const struct op_rank *src = op->op_ranks; src < op->op_ranks + op->count; src++) {
        for (size_t i = 0; i < src->peer_count; i++) {
            const struct peer *const peer = &src->peers[i];
            const struct advice *const slow =
                peer->link == link ? slow_link_advice(run, src->rank, peer) : NULL;
            if (!slow)
                continue;
            PUT_SENTENCE(run, NULL,
                         "The link from rank %" PRId64 " to rank %" PRId64
                         " is slow. Here it carries %.2f MB in %.2f ms, or %.2f GB/s.",
                         src->rank, peer->rank, peer->flow.bytes / 1e6, peer->flow.ns / 1e6,
                         flow_gbps(&peer->flow));
            query_string(run, NULL, advice_sentences(slow));
        }
    }
}

static void put_class(struct query_run *run, const struct shared_op *op, enum link_type link,
                      const struct link_class *class)
{
    query_open(run, NULL, '{');
    PUT_SENTENCE(run, "Transport Type Info", "%s links:", link_type_names[link]);
    query_open(run, "Average Info", '[');
    if (class->links > 0) {
        PUT_SENTENCE(run, NULL, "Transfers took %.2f ms in all.", class->sum.ns / 1e6);
        PUT_SENTENCE(run, NULL, "The mean bandwidth is %.2f GB/s.", class->gbps_sum / class->links);
        PUT_SENTENCE(run, NULL, "The mean share of large packets is %.2f.",
                     class->large_ratio_sum / class->links);
        query_string(run, NULL, link_type_verdict(run, link));
    }
    query_close(run, "]");
    query_open(run, "Slowest Link Info", '[');
    put_slow_links(run, op, link);
    query_close(run, "]}");
}

static void put_matrix(struct query_run *run, const struct shared_op *op)
{
    struct link_class classes[LINK_TYPES] = {0};
    double all_ns = 0;
    query_open(run, NULL, '{');
    query_string(run, "op_name", op->name->bytes);
    query_open(run, "link_info", '[');
    for (const struct op_rank *op_rank = op->op_ranks; op_rank < op->op_ranks + op->count;
         op_rank++) {
        for (size_t i = 0; i < op_rank->peer_count; i++) {
            put_peer(run, op_rank->rank, &op_rank->peers[i], &classes[op_rank->peers[i].link]);
            all_ns += op_rank->peers[i].flow.ns;
        }
    }
    query_close(run, "]");
    PUT_SENTENCE(run, "Time Ratio", "HCCS, PCIE and RDMA take %.2f, %.2f and %.2f of the time.",
                 share_or_zero(classes[LINK_HCCS].sum.ns, all_ns),
                 share_or_zero(classes[LINK_PCIE].sum.ns, all_ns),
                 share_or_zero(classes[LINK_RDMA].sum.ns, all_ns));
    query_open(run, "Matrix Suggestion", '[');
    for (enum link_type link = 0; link < LINK_TYPES; link++) {
        if (link <= LINK_SIO || classes[link].links > 0)
            put_class(run, op, link, &classes[link]);
    }
    query_close(run, "]}");
}

static bool finish_communication(struct query_run *run)
{
    query_open(run, NULL, '{');
    const bool has_ops = shared_ops_each(run, run->query == &communication_cpa_query, put_op_ranks);
    query_close(run, "}");
    return has_ops;
}

static bool finish_matrix(struct query_run *run)
{
    query_open(run, NULL, '[');
    const bool has_ops = shared_ops_each(run, run->query == &matrix_cpa_query, put_matrix);
    query_close(run, "]");
    return has_ops;
}

#define OPS_QUERY(query_name, on_finish)                                                           \
    {                                                                                              \
        .name = (query_name), .kinds = {SHARED_OPS_KINDS}, .needs_advice = true,                   \
        .lacks = "it needs such an iteration, communication at level 1, and prof-comm without -s", \
        .state_size = sizeof(struct shared_ops), .record = shared_ops_add, .finish = (on_finish),  \
    }

const struct query communication_query = OPS_QUERY("communication", finish_communication);
const struct query communication_cpa_query = OPS_QUERY("communication_cpa", finish_communication);
const struct query matrix_query = OPS_QUERY("matrix", finish_matrix);
const struct query matrix_cpa_query = OPS_QUERY("matrix_cpa", finish_matrix);
