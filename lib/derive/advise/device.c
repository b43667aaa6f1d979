#include "derive/advise/device.h"

#include <inttypes.h>

#include "base/memory.h"

#define HOST_SHARE 0.1
#define DROP 0.95 /* of the full frequency; some chips never quite reach their nominal one */

struct timed_value {
    int64_t at_ns;
    double value;
};

void device_stats_task(struct device_stats *stats, const struct task *task)
{
    *(struct timed_value *)spool_push(&stats->runs, sizeof(struct timed_value)) =
        (struct timed_value){task->start_ns, known_ns(task->duration_ns)};
}

void device_stats_frequency(struct device_stats *stats, const struct frequency *frequency)
{
    if (!(frequency->mhz > 0))
        return;
    stats->full_mhz = fmax(stats->full_mhz, frequency->mhz);
    *(struct timed_value *)spool_push(&stats->changes, sizeof(struct timed_value)) =
        (struct timed_value){frequency->start_ns, frequency->mhz};
}

static void change_until(struct device_stats *stats, int64_t time_ns)
{
    for (const struct timed_value *change;
         (change = spool_peek(&stats->changes)) && change->at_ns <= time_ns;
         spool_pop(&stats->changes))
        stats->mhz = change->value;
}

/* An idle chip slows down to save power, so only the frequency at which ops start counts. */
void device_stats_advance(struct device_stats *stats, int64_t time_ns)
{
    for (const struct timed_value *run; (run = spool_peek(&stats->runs)) && run->at_ns < time_ns;
         spool_pop(&stats->runs)) {
        change_until(stats, run->at_ns);
        if (stats->mhz > 0) {
            stats->lowest_mhz =
                stats->timed_ns > 0 ? fmin(stats->lowest_mhz, stats->mhz) : stats->mhz;
            stats->timed_ns += run->value;
            stats->mhz_ns += run->value * stats->mhz;
        }
    }
}

void device_stats_gap(struct device_stats *stats, const struct gap *gap)
{
    if (text_is(gap->cause, "unknown"))
        stats->unexplained_ns += known_ns(gap->duration_ns);
    if (!text_is(gap->cause, "host") || gap->duration_ns <= 0)
        return;
    stats->host_gaps++;
    stats->host_ns += known_ns(MIN(or_else(gap->host_ns, INT64_MAX), gap->duration_ns));
    if (gap->duration_ns > stats->longest.duration_ns)
        stats->longest = *gap;
}

void device_stats_memory(struct device_stats *stats, int64_t at_ns, int64_t bytes)
{
    if (bytes > stats->peak_bytes) {
        stats->peak_bytes = bytes;
        stats->peak_ns = at_ns;
    }
}

static void check_host(const struct device_stats *stats, struct findings *findings)
{
    const double span_ns = job_rank_span_ns(stats->job_rank);
    if (!matters(findings, stats->host_ns, span_ns) || stats->host_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(stats->job_rank, "late_host");
    advice.stake_ns = advice.time_ns = round_to_int(stats->host_ns);
    advice.share = share_of(stats->host_ns, span_ns);
    advice.count = stats->host_gaps;
    advice.text = text_format(
        "The host launches late, and leaves %s idle for %s, %s of the run, in %" PRId64
        " gap%s. The longest lasts %s, before %.200s.",
        job_rank_name(stats->job_rank), TIME(stats->host_ns), SHARE(advice.share), advice.count,
        plural_suffix(advice.count), TIME((double)stats->longest.duration_ns),
        text_or(stats->longest.next, "an op without a name"));
    advice.remedy = TEXT("Look for synchronization, data loading or compilation before long gaps; "
                         "against many short ones, fuse ops or capture a graph.");
    findings_add_of_device(findings, &advice);
}

static void report_unexplained(const struct device_stats *stats, struct findings *findings)
{
    const double span_ns = job_rank_span_ns(stats->job_rank);
    if (!matters(findings, stats->unexplained_ns, span_ns) ||
        stats->unexplained_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(stats->job_rank, "info_unexplained_gaps");
    advice.time_ns = round_to_int(stats->unexplained_ns);
    advice.share = share_of(stats->unexplained_ns, span_ns);
    advice.text = text_format(
        "Gaps leave %s idle for %s, %s of the run. Whether the host is late cannot be "
        "told, as the input does not say when their ops were launched.",
        job_rank_name(stats->job_rank), TIME(stats->unexplained_ns), SHARE(advice.share));
    findings_add_of_device(findings, &advice);
}

static void check_frequency(const struct device_stats *stats, struct findings *findings)
{
    const double mean_mhz = share_of(stats->mhz_ns, stats->timed_ns);
    const double lost_ns = stats->timed_ns * (1 - mean_mhz / stats->full_mhz);
    if (!(stats->lowest_mhz < DROP * stats->full_mhz) ||
        !matters(findings, lost_ns, job_rank_span_ns(stats->job_rank)))
        return;
    struct advice advice = advice_about(stats->job_rank, "frequency_drop");
    advice.stake_ns = round_to_int(lost_ns);
    advice.time_ns = round_to_int(stats->timed_ns);
    advice.share = share_of(stats->timed_ns, job_rank_span_ns(stats->job_rank));
    advice.utilization = mean_mhz / stats->full_mhz;
    advice.text =
        text_format("The AI cores of %s drop from %.0f to as little as %.0f MHz while "
                    "they work, and average %.0f.",
                    job_rank_name(stats->job_rank), stats->full_mhz, stats->lowest_mhz, mean_mhz);
    advice.remedy = TEXT("Check its temperature and power limit with npu-smi.");
    findings_add_of_device(findings, &advice);
}

static void report_memory(const struct device_stats *stats, struct findings *findings)
{
    if (!stats->peak_bytes)
        return;
    struct advice advice = advice_about(stats->job_rank, "info_peak_memory");
    advice.size_bytes = stats->peak_bytes;
    advice.text = text_format("The memory in use on %s peaks at %s, %s into the capture.",
                              job_rank_name(stats->job_rank), SIZE((double)stats->peak_bytes),
                              TIME(known_ns(stats->peak_ns)));
    findings_add_of_device(findings, &advice);
}

void device_stats_check(struct device_stats *stats, struct findings *findings)
{
    device_stats_advance(stats, INT64_MAX);
    check_host(stats, findings);
    report_unexplained(stats, findings);
    check_frequency(stats, findings);
    report_memory(stats, findings);
    spool_free(&stats->runs);
    spool_free(&stats->changes);
}
