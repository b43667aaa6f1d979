/* late_host and info_unexplained_gaps: the device is idle because ops are launched late. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"

#define HOST_SHARE 0.1 /* the least share of the run that is reported */

struct gap_totals {
    int64_t host_gaps;
    double host_ns, unexplained_ns;
    struct gap longest;
};

static void on_gap(struct rule_run *run, const struct record *record)
{
    const struct gap *const gap = as_gap(record);
    struct gap_totals *const stats = rule_device_state(run, gap->device);
    if (text_is(gap->cause, "unknown"))
        stats->unexplained_ns += known_ns(gap->duration_ns);
    if (!text_is(gap->cause, "host") || gap->duration_ns <= 0)
        return;
    stats->host_gaps++;
    stats->host_ns += known_ns(MIN(or_else(gap->host_ns, INT64_MAX), gap->duration_ns));
    if (gap->duration_ns > stats->longest.duration_ns)
        stats->longest = *gap;
}

static void check_host(const struct gap_totals *stats, const struct job_rank *job_rank,
                       struct findings *findings)
{
    const double span_ns = job_rank_span_ns(job_rank);
    if (!matters(findings, stats->host_ns, span_ns) || stats->host_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(job_rank, "late_host");
    advice.stake_ns = advice.time_ns = round_to_int(stats->host_ns);
    advice.share = share_of(stats->host_ns, span_ns);
    advice.count = stats->host_gaps;
    advice.text = text_format(
        "The host launches late, and leaves %s idle for %s, %s of the run, in %" PRId64
        " gap%s. The longest lasts %s, before %.200s.",
        job_rank_name(job_rank), TIME(stats->host_ns), SHARE(advice.share), advice.count,
        plural_suffix(advice.count), TIME((double)stats->longest.duration_ns),
        text_or(stats->longest.next, "an op without a name"));
    advice.remedy = TEXT("Look for synchronization, data loading or compilation before long gaps; "
                         "for many short gaps, fuse ops or capture a graph.");
    findings_add_of_device(findings, &advice);
}

static void report_unexplained(const struct gap_totals *stats, const struct job_rank *job_rank,
                               struct findings *findings)
{
    const double span_ns = job_rank_span_ns(job_rank);
    if (!matters(findings, stats->unexplained_ns, span_ns) ||
        stats->unexplained_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(job_rank, "info_unexplained_gaps");
    advice.time_ns = round_to_int(stats->unexplained_ns);
    advice.share = share_of(stats->unexplained_ns, span_ns);
    advice.text =
        text_format("Gaps leave %s idle for %s, %s of the run. Whether the host is late cannot be "
                    "told, as the input does not say when their ops were launched.",
                    job_rank_name(job_rank), TIME(stats->unexplained_ns), SHARE(advice.share));
    findings_add_of_device(findings, &advice);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    check_host(state, job_rank, run->findings);
    report_unexplained(state, job_rank, run->findings);
}

static void check_capture(struct rule_run *run)
{
    if (run->has_kind[KIND_TASK] && !run->has_kind[KIND_BREAKDOWN] &&
        !capture_has_stage(run->context, "prof-overlap"))
        rule_cannot_run(run, "check for a late host and exposed communication", "add prof-overlap");
}

const struct rule late_host_rule = {
    .kinds = {KIND_GAP},
    .device_state_size = sizeof(struct gap_totals),
    .record = on_gap,
    .check_device = check_device,
    .check_capture = check_capture,
};
