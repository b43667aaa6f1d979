/* rdma_retransmission: the RDMA transfers of an op stop for as long as a lost packet makes them. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/idle_sums.h"
#include "derive/advise/rules/communication/transfer_classes.h"

#define TIMEOUT_NS 4e9   /* just below the default timeout of HCCL, 4.096 µs * 2^20 */
#define SLOWEST_GBPS 1.0 /* no working link is slower */

enum { LONG_OPS_MAX = 4096 };

/* An op that lasts longer than the timeout. Its two records can come in any order. */
struct long_op {
    const struct text *name;
    double elapsed_ns, transit_ns, bytes;
};

static struct long_op *long_op_of(struct rule_run *run, int64_t rank, int64_t device, int64_t op)
{
    rule_job_rank(run, rank, device);
    struct map *const ops = rule_device_state(run, device);
    return ops->count < LONG_OPS_MAX ? map_obtain(ops, (uint64_t)op, sizeof(struct long_op))
                                     : map_get(ops, (uint64_t)op);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    struct long_op *op = NULL;
    if (record->kind == KIND_COMM_TIME) {
        const struct comm_time *const time = as_comm_time(record);
        const double elapsed_ns = known_ns(MAX(time->elapsed_ns, time->span_ns));
        if (text_is(time->scope, "op") && elapsed_ns >= TIMEOUT_NS &&
            (op = long_op_of(run, time->rank, time->device, time->op)))
            op->elapsed_ns = elapsed_ns;
        return;
    }
    const struct comm_link *const link = as_comm_link(record);
    if (text_is(link->scope, "op") && text_is(link->link, "RDMA") &&
        known_ns(link->transit_ns) >= TIMEOUT_NS &&
        (op = long_op_of(run, link->rank, link->device, link->op))) {
        op->name = link->name;
        op->transit_ns = known_ns(link->transit_ns);
        op->bytes = known_ns(link->size_bytes);
    }
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct map *const ops = state;
    struct long_op worst = {0};
    const struct long_op *op = NULL;
    double stake_ns = 0;
    int64_t count = 0;
    MAP_EACH (op, ops) {
        const double stopped_ns = fmin(op->transit_ns - op->bytes / SLOWEST_GBPS, op->elapsed_ns);
        if (stopped_ns < TIMEOUT_NS)
            continue;
        count++;
        stake_ns += stopped_ns;
        worst = op->transit_ns > worst.transit_ns ? *op : worst;
    }
    map_free(ops, free);
    if (!count || has_device_findings(run))
        return;
    struct advice advice = advice_about(job_rank, "rdma_retransmission");
    const double span_ns = job_rank_span_ns(job_rank);
    advice.stake_ns = round_to_int(span_ns > 0 ? fmin(stake_ns, span_ns) : stake_ns);
    advice.link = TEXT("RDMA");
    advice.part = TEXT("exposed_comm");
    advice.count = count;
    advice.text = text_format(
        "On %s, RDMA stops for more than 4 s in %" PRId64 " op%s. In %.200s, %s take %s. That is "
        "the usual time until a lost packet is sent again. A peer that stops within an op has the "
        "same effect.",
        job_rank_name(job_rank), count, plural_suffix(count), text_or(worst.name, "the worst"),
        SIZE(worst.bytes), TIME(worst.transit_ns));
    advice.remedy = TEXT("Look for dropped packets in the counters of the network cards and "
                         "switches. Check that PFC and the traffic class are the same on both.");
    findings_add_of_device(run->findings, &advice);
}

static void check_capture(struct rule_run *run)
{
    if (lacks_transfers(run) && !run->has_kind[KIND_COMM_LINK])
        rule_cannot_run(
            run, "check rdma_retransmission",
            "collect at level 1, and give the raw data, the timeline or communication.json");
}

const struct rule rdma_retransmission_rule = {
    .kinds = {KIND_COMM_TIME, KIND_COMM_LINK},
    .device_state_size = sizeof(struct map),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
