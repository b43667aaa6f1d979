/*
 * device_stall, short_ops, exposed_copy and one_time_pause: idle time that a late host in the
 * steady state does not explain. Also info_latency_offset, on which those causes depend.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/idle_sums.h"

struct device_idle {
    struct idle_sum stalls, between_ops, copies, pauses;
    struct idle_time second_pause; /* the second longest */
    struct latency_offset offset;
};

static void add_pause(struct device_idle *totals, const struct idle_time *pause)
{
    const struct idle_time *const longest = &totals->pauses.longest;
    const struct idle_time *const shorter =
        pause->longest_ns > longest->longest_ns ? longest : pause;
    if (shorter->longest_ns > totals->second_pause.longest_ns)
        totals->second_pause = *shorter;
    idle_sum_add(&totals->pauses, pause);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_LATENCY_OFFSET) {
        const struct latency_offset *const offset = as_latency_offset(record);
        ((struct device_idle *)rule_device_state(run, offset->device))->offset = *offset;
        return;
    }
    const struct idle_time *const idle = as_idle_time(record);
    struct device_idle *const totals = rule_device_state(run, idle->device);
    if (text_is(idle->part, "device_stall"))
        idle_sum_add(text_is(idle->detail, "between_ops") ? &totals->between_ops : &totals->stalls,
                     idle);
    else if (text_is(idle->part, "copy"))
        idle_sum_add(&totals->copies, idle);
    else if (text_is(idle->part, "one_time_pause"))
        add_pause(totals, idle);
}

static void report_stalls(struct findings *findings, const struct job_rank *job_rank,
                          const struct idle_sum *sum)
{
    struct advice advice = idle_sum_advice(sum, job_rank, "device_stall", idle_span_ns(job_rank));
    advice.name = sum->longest.next;
    advice.text = text_format(
        "The device does not start ops that were already launched. That leaves %s. The longest "
        "stall lasts %s, before %.200s, which started %s after its launch. The host was not late.",
        idle_sum_phrase(sum, job_rank), TIME((double)sum->longest.longest_ns), idle_sum_next(sum),
        TIME(known_ns(sum->longest.latency_ns)));
    advice.remedy = TEXT("Collect again, to see whether it repeats. Check with npu-smi whether "
                         "another process uses the device, and read the device's log for that "
                         "time. Leave this time out when you compare runs.");
    findings_add_of_device(findings, &advice);
}

static void report_short_ops(struct findings *findings, const struct job_rank *job_rank,
                             const struct idle_sum *sum)
{
    struct advice advice = idle_sum_advice(sum, job_rank, "short_ops", idle_span_ns(job_rank));
    advice.text = text_format("Ops are launched in time, but the device needs %s on average to go "
                              "from one to the next. That leaves %s.",
                              TIME(sum->ns / (double)sum->count), idle_sum_phrase(sum, job_rank));
    advice.remedy = TEXT("Give each op more work, or fuse ops. Counters add to this time, so also "
                         "measure without them.");
    findings_add_of_device(findings, &advice);
}

static void report_copies(struct findings *findings, const struct job_rank *job_rank,
                          const struct idle_sum *sum)
{
    struct advice advice = idle_sum_advice(sum, job_rank, "exposed_copy", idle_span_ns(job_rank));
    advice.text = text_format(
        "Copies run while no op runs. That leaves %s. The longest costs %s, before %.200s.",
        idle_sum_phrase(sum, job_rank), TIME((double)sum->longest.longest_ns), idle_sum_next(sum));
    advice.remedy = TEXT("Start the copies earlier, on another stream, or copy less.");
    findings_add_of_device(findings, &advice);
}

static void report_pauses(struct findings *findings, const struct job_rank *job_rank,
                          const struct device_idle *totals)
{
    const struct idle_sum *const sum = &totals->pauses;
    const struct idle_time *const second = &totals->second_pause;
    struct advice advice =
        idle_sum_advice(sum, job_rank, "one_time_pause", job_rank_run_ns(job_rank));
    advice.name = sum->longest.next;
    const char *const and_second = second->longest_ns > 0
                                       ? text_format(", and the second longest %s, before %.200s",
                                                     TIME((double)second->longest_ns),
                                                     text_or(second->next, "an op without a name"))
                                             ->bytes
                                       : "";
    advice.text =
        text_format("The host pauses before the first launch of %" PRId64
                    " op%s. That leaves %s idle for %s, %s of the run. The longest pause lasts %s, "
                    "before %.200s%s. Compiling or loading a kernel causes such one-time pauses. "
                    "The other findings are about the steady state, which is the remaining %s.",
                    sum->count, plural_suffix(sum->count), job_rank_name(job_rank), TIME(sum->ns),
                    SHARE(advice.share), TIME((double)sum->longest.longest_ns), idle_sum_next(sum),
                    and_second, TIME(idle_span_ns(job_rank)));
    advice.remedy = TEXT("Run a warm-up step before you collect. To start sooner, keep the "
                         "compiler's cache between runs.");
    findings_add_of_device(findings, &advice);
}

static void report_offset(struct findings *findings, const struct job_rank *job_rank,
                          const struct latency_offset *offset)
{
    struct advice advice = advice_about(job_rank, "info_latency_offset");
    advice.time_ns = offset->offset_ns;
    advice.count = offset->early_tasks;
    advice.text =
        text_format("On %s, %" PRId64 " of %" PRId64
                    " tasks seem to start before their launch, so its clock is behind the host's. "
                    "Launch latencies and the causes of idle time are corrected by up to %s.",
                    job_rank_name(job_rank), offset->early_tasks, offset->tasks,
                    TIME((double)offset->offset_ns));
    findings_add_of_device(findings, &advice);
}

static bool is_large(const struct findings *findings, const struct idle_sum *sum, double span_ns)
{
    return matters(findings, sum->ns, span_ns) && sum->ns >= IDLE_SHARE_MIN * span_ns;
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    const struct device_idle *const totals = state;
    struct findings *const findings = run->findings;
    const double span_ns = idle_span_ns(job_rank);
    if (has_device_findings(run))
        return;
    if (matters(findings, totals->stalls.ns, span_ns))
        report_stalls(findings, job_rank, &totals->stalls);
    if (is_large(findings, &totals->between_ops, span_ns))
        report_short_ops(findings, job_rank, &totals->between_ops);
    if (is_large(findings, &totals->copies, span_ns))
        report_copies(findings, job_rank, &totals->copies);
    if (matters(findings, totals->pauses.ns, job_rank_run_ns(job_rank)))
        report_pauses(findings, job_rank, totals);
    if (totals->offset.offset_ns > 0)
        report_offset(findings, job_rank, &totals->offset);
}

const struct rule device_idle_rule = {
    .kinds = {KIND_IDLE_TIME, KIND_LATENCY_OFFSET},
    .device_state_size = sizeof(struct device_idle),
    .record = on_record,
    .check_device = check_device,
};
