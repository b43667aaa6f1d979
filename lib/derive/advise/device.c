#include "derive/advise/device.h"

#include <inttypes.h>

#include "base/memory.h"

#define HOST_SHARE 0.1
#define DROP 0.95 /* of the full frequency; some chips never quite reach their nominal one */

struct moment {
    int64_t at_ns;
    double value;
};

void watch_task(struct device_watch *watch, const struct task *task)
{
    *(struct moment *)spool_push(&watch->runs, sizeof(struct moment)) =
        (struct moment){task->start_ns, known_ns(task->duration_ns)};
}

void watch_frequency(struct device_watch *watch, const struct frequency *frequency)
{
    if (!(frequency->mhz > 0))
        return;
    watch->full_mhz = fmax(watch->full_mhz, frequency->mhz);
    *(struct moment *)spool_push(&watch->changes, sizeof(struct moment)) =
        (struct moment){frequency->start_ns, frequency->mhz};
}

static void change_until(struct device_watch *watch, int64_t time_ns)
{
    for (const struct moment *change;
         (change = spool_peek(&watch->changes)) && change->at_ns <= time_ns;
         spool_pop(&watch->changes))
        watch->mhz = change->value;
}

/* An idle chip slows down to save power, so only the frequency at which ops start counts. */
void watch_advance(struct device_watch *watch, int64_t time_ns)
{
    for (const struct moment *run; (run = spool_peek(&watch->runs)) && run->at_ns < time_ns;
         spool_pop(&watch->runs)) {
        change_until(watch, run->at_ns);
        if (watch->mhz > 0) {
            watch->lowest_mhz =
                watch->timed_ns > 0 ? fmin(watch->lowest_mhz, watch->mhz) : watch->mhz;
            watch->timed_ns += run->value;
            watch->mhz_ns += run->value * watch->mhz;
        }
    }
}

void watch_gap(struct device_watch *watch, const struct gap *gap)
{
    if (text_is(gap->cause, "unknown"))
        watch->unexplained_ns += known_ns(gap->duration_ns);
    if (!text_is(gap->cause, "host") || gap->duration_ns <= 0)
        return;
    watch->host_gaps++;
    watch->host_ns += known_ns(MIN(or_else(gap->host_ns, INT64_MAX), gap->duration_ns));
    if (gap->duration_ns > watch->longest.duration_ns)
        watch->longest = *gap;
}

void watch_memory(struct device_watch *watch, int64_t at_ns, int64_t bytes)
{
    if (bytes > watch->peak_bytes) {
        watch->peak_bytes = bytes;
        watch->peak_ns = at_ns;
    }
}

static void judge_host(const struct device_watch *watch, struct findings *findings)
{
    const double span_ns = member_span_ns(watch->member);
    if (!matters(findings, watch->host_ns, span_ns) || watch->host_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(watch->member, "late_host");
    advice.stake_ns = advice.time_ns = round_to_int(watch->host_ns);
    advice.share = share_of(watch->host_ns, span_ns);
    advice.count = watch->host_gaps;
    advice.text =
        text_format("The host launches late, and leaves %s idle for %s, %s of the run, in %" PRId64
                    " gap%s. The longest lasts %s, before %.200s.",
                    member_name(watch->member), TIME(watch->host_ns), SHARE(advice.share),
                    advice.count, plural(advice.count), TIME((double)watch->longest.duration_ns),
                    text_or(watch->longest.next, "an op without a name"));
    advice.remedy = TEXT("Look for synchronization, data loading or compilation before long gaps; "
                         "against many short ones, fuse ops or capture a graph.");
    findings_add_of_device(findings, &advice);
}

static void tell_unexplained(const struct device_watch *watch, struct findings *findings)
{
    const double span_ns = member_span_ns(watch->member);
    if (!matters(findings, watch->unexplained_ns, span_ns) ||
        watch->unexplained_ns < HOST_SHARE * span_ns)
        return;
    struct advice advice = advice_about(watch->member, "info_unexplained_gaps");
    advice.time_ns = round_to_int(watch->unexplained_ns);
    advice.share = share_of(watch->unexplained_ns, span_ns);
    advice.text =
        text_format("Gaps leave %s idle for %s, %s of the run. Whether the host is late cannot be "
                    "told, as the input does not say when their ops were launched.",
                    member_name(watch->member), TIME(watch->unexplained_ns), SHARE(advice.share));
    findings_add_of_device(findings, &advice);
}

static void judge_frequency(const struct device_watch *watch, struct findings *findings)
{
    const double mean_mhz = share_of(watch->mhz_ns, watch->timed_ns);
    const double lost_ns = watch->timed_ns * (1 - mean_mhz / watch->full_mhz);
    if (!(watch->lowest_mhz < DROP * watch->full_mhz) ||
        !matters(findings, lost_ns, member_span_ns(watch->member)))
        return;
    struct advice advice = advice_about(watch->member, "frequency_drop");
    advice.stake_ns = round_to_int(lost_ns);
    advice.time_ns = round_to_int(watch->timed_ns);
    advice.share = share_of(watch->timed_ns, member_span_ns(watch->member));
    advice.utilization = mean_mhz / watch->full_mhz;
    advice.text =
        text_format("The AI cores of %s drop from %.0f to as little as %.0f MHz while "
                    "they work, and average %.0f.",
                    member_name(watch->member), watch->full_mhz, watch->lowest_mhz, mean_mhz);
    advice.remedy = TEXT("Check its temperature and power limit with npu-smi.");
    findings_add_of_device(findings, &advice);
}

static void tell_memory(const struct device_watch *watch, struct findings *findings)
{
    if (!watch->peak_bytes)
        return;
    struct advice advice = advice_about(watch->member, "info_peak_memory");
    advice.size_bytes = watch->peak_bytes;
    advice.text = text_format("The memory in use on %s peaks at %s, %s into the capture.",
                              member_name(watch->member), SIZE((double)watch->peak_bytes),
                              TIME(known_ns(watch->peak_ns)));
    findings_add_of_device(findings, &advice);
}

void watch_judge(struct device_watch *watch, struct findings *findings)
{
    watch_advance(watch, INT64_MAX);
    judge_host(watch, findings);
    tell_unexplained(watch, findings);
    judge_frequency(watch, findings);
    tell_memory(watch, findings);
    spool_free(&watch->runs);
    spool_free(&watch->changes);
}
