/* sync_batch_norm: many calls of SyncBatchNorm, each with small ops and a collective. */
#include <inttypes.h>

#include "derive/advise/rules/host/host_idle.h"
#include "derive/advise/rules/optional_stake.h"

enum { CALLS_MIN = 20 };

struct sync_calls {
    int64_t count;
    double time_ns;
};

static void on_record(struct rule_run *run, const struct record *record)
{
    struct sync_calls *const calls = run->capture_state;
    if (record->kind == KIND_IDLE_TIME) {
        host_idle_add(rule_device_state(run, as_idle_time(record)->device), as_idle_time(record));
    } else if (text_is(as_torch_op(record)->name, "SyncBatchNorm")) {
        calls->count++;
        calls->time_ns += known_ns(as_torch_op(record)->duration_ns);
    }
}

/* `job_rank` is null if no device has idle time. */
static void report(struct rule_run *run, const struct job_rank *job_rank, double idle_ns)
{
    const struct sync_calls *const calls = run->capture_state;
    if (calls->count < CALLS_MIN)
        return;
    struct advice advice =
        job_rank ? advice_about(job_rank, "sync_batch_norm") : advice_of("sync_batch_norm");
    advice_offer_stake(&advice, run->findings, "idle", fmin(calls->time_ns, idle_ns),
                       job_rank ? job_rank_span_ns(job_rank) : 0);
    advice.name = TEXT("SyncBatchNorm");
    advice.count = calls->count;
    advice.time_ns = round_to_int(calls->time_ns);
    advice.text =
        text_format("SyncBatchNorm is called %" PRId64 " times, and takes %s on the host. "
                    "Each call launches small ops, and waits for all ranks.",
                    calls->count, TIME(calls->time_ns));
    advice.remedy = TEXT("If the batch of one rank is large enough, use BatchNorm: do not call "
                         "convert_sync_batchnorm.");
    findings_add_of_device(run->findings, &advice);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *idle_ns)
{
    report(run, job_rank, *(double *)idle_ns);
}

static void check_capture(struct rule_run *run)
{
    if (!run->has_kind[KIND_IDLE_TIME])
        report(run, NULL, 0);
    if (run->has_kind[KIND_COMM_OP] && !run->has_kind[KIND_TORCH_OP])
        rule_cannot_run(run, "check sync_batch_norm",
                        "collect with ProfilerActivity.CPU of the PyTorch profiler, and give the "
                        "raw data or the timeline");
}

const struct rule sync_batch_norm_rule = {
    .kinds = {KIND_TORCH_OP, KIND_IDLE_TIME},
    .device_state_size = sizeof(double),
    .capture_state_size = sizeof(struct sync_calls),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
