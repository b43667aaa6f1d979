/* frequency_drop: the AI cores run ops below their full frequency. */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "model/task.h"

/* Of the full frequency. Some chips always stay a little below the nominal one. */
#define DROP_RATIO 0.95

/* A chip lowers its frequency when it is idle for so long, and needs less time to raise it again.
 */
enum { POWER_SAVING_NS = 100000000 };

struct timed_value {
    int64_t at_ns;
    double value;
};

struct frequency_totals {
    struct spool runs, changes; /* ops and frequencies that wait for a watermark */
    double full_mhz;            /* the nominal frequency, or the highest that was logged */
    double mhz, lowest_mhz;
    int64_t changed_ns; /* when `mhz` was logged */
    bool has_run, is_waking;
    int64_t busy_until_ns, awake_ns;
    double timed_ns; /* compute time at a known frequency */
    double mhz_ns;   /* the sum of time * frequency */
};

static void add_task(struct frequency_totals *stats, const struct task *task)
{
    *(struct timed_value *)spool_push(&stats->runs, sizeof(struct timed_value)) =
        (struct timed_value){task->start_ns, known_ns(task->duration_ns)};
}

static void add_frequency(struct frequency_totals *stats, const struct frequency *frequency)
{
    if (!(frequency->mhz > 0))
        return;
    stats->full_mhz = fmax(stats->full_mhz, frequency->mhz);
    *(struct timed_value *)spool_push(&stats->changes, sizeof(struct timed_value)) =
        (struct timed_value){frequency->start_ns, frequency->mhz};
}

static void change_until(struct frequency_totals *stats, int64_t time_ns)
{
    for (const struct timed_value *change;
         (change = spool_peek(&stats->changes)) && change->at_ns <= time_ns;
         spool_pop(&stats->changes)) {
        stats->mhz = change->value;
        stats->changed_ns = change->at_ns;
        stats->is_waking = false;
    }
}

/* Whether the op starts at a frequency that is left from a long idle time. */
static bool runs_while_waking(struct frequency_totals *stats, const struct timed_value *run)
{
    const int64_t idle_since_ns = stats->has_run ? stats->busy_until_ns : stats->changed_ns;
    if (stats->changed_ns >= idle_since_ns &&
        subtract_clamped(run->at_ns, idle_since_ns) >= POWER_SAVING_NS) {
        stats->is_waking = true;
        stats->awake_ns = add_clamped(run->at_ns, POWER_SAVING_NS);
    }
    const int64_t end_ns = add_clamped(run->at_ns, round_to_int(run->value));
    stats->busy_until_ns = stats->has_run ? MAX(stats->busy_until_ns, end_ns) : end_ns;
    stats->has_run = true;
    return stats->is_waking && run->at_ns < stats->awake_ns;
}

/* Only the frequency at which ops start counts. */
static void advance(void *state, int64_t time_ns)
{
    struct frequency_totals *const stats = state;
    for (const struct timed_value *run; (run = spool_peek(&stats->runs)) && run->at_ns < time_ns;
         spool_pop(&stats->runs)) {
        change_until(stats, run->at_ns);
        if (!runs_while_waking(stats, run) && stats->mhz > 0) {
            stats->lowest_mhz =
                stats->timed_ns > 0 ? fmin(stats->lowest_mhz, stats->mhz) : stats->mhz;
            stats->timed_ns += run->value;
            stats->mhz_ns += run->value * stats->mhz;
        }
    }
}

static void check_frequency(const struct frequency_totals *stats, const struct job_rank *job_rank,
                            struct findings *findings)
{
    const double mean_mhz = share_of(stats->mhz_ns, stats->timed_ns);
    const double lost_ns = stats->timed_ns * (1 - mean_mhz / stats->full_mhz);
    if (!(stats->lowest_mhz < DROP_RATIO * stats->full_mhz) ||
        !matters(findings, lost_ns, job_rank_span_ns(job_rank)))
        return;
    struct advice advice = advice_about(job_rank, "frequency_drop");
    advice.stake_ns = round_to_int(lost_ns);
    advice.time_ns = round_to_int(stats->timed_ns);
    advice.share = share_of(stats->timed_ns, job_rank_span_ns(job_rank));
    advice.utilization = mean_mhz / stats->full_mhz;
    advice.text =
        text_format("The AI cores of %s drop from %.0f to a minimum of %.0f MHz while "
                    "they work, and average %.0f.",
                    job_rank_name(job_rank), stats->full_mhz, stats->lowest_mhz, mean_mhz);
    advice.remedy = TEXT("Check its temperature and power limit with npu-smi.");
    findings_add_of_device(findings, &advice);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_FREQUENCY)
        add_frequency(rule_device_state(run, as_frequency(record)->device), as_frequency(record));
    else if (task_computes(as_task(record)))
        add_task(rule_device_state(run, as_task(record)->device), as_task(record));
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct frequency_totals *const stats = state;
    stats->full_mhz =
        fmax(stats->full_mhz, capture_device(run->context, job_rank->device)->core_mhz);
    advance(stats, INT64_MAX);
    check_frequency(stats, job_rank, run->findings);
    spool_free(&stats->runs);
    spool_free(&stats->changes);
}

const struct rule frequency_drop_rule = {
    .kinds = {KIND_TASK, KIND_FREQUENCY},
    .device_state_size = sizeof(struct frequency_totals),
    .record = on_record,
    .watermark = advance,
    .check_device = check_device,
};
