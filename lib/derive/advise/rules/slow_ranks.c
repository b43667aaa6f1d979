#include "derive/advise/rules/slow_ranks.h"

#include <inttypes.h>

#include "base/memory.h"

enum { SLOW_RANKS_MAX = 16 };

#define RARE_FACTOR 5     /* every rank is sometimes a little late */
#define LAG_OF_WORST 0.5  /* the least lag / worst lag that is reported */
#define CAUSE_OF_LAG 0.25 /* the least share of the lag that a cause explains */
#define NOISE 0.02        /* the least relative difference from the other ranks */

static int by_value(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double upper_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

/* A rank's time, scaled to the number of ops or steps of `suspect`. */
static double work_ns(const struct job_rank *job_rank, enum workload work,
                      const struct job_rank *suspect)
{
    if (!job_rank->work_count[work])
        return ABSENT_REAL;
    if (work == WORK_FP_BP || work == WORK_DATA)
        return job_rank->work_ns[work] / (double)job_rank->work_count[work] *
               (double)suspect->work_count[work];
    return share_of(job_rank->work_ns[work], (double)job_rank->ops) * (double)suspect->ops;
}

struct work_comparison {
    double own_ns, usual_ns;
    bool is_known, explains;
};

static struct work_comparison compare_work(const struct job_rank *suspect, enum workload work)
{
    const struct job *const job = suspect->job;
    struct work_comparison result = {.own_ns = work_ns(suspect, work, suspect)};
    double *const values = xcalloc(job->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        values[count] = -work_ns(job->job_ranks[i], work, suspect); /* for the lower median */
        count += job->job_ranks[i]->rank != suspect->rank && isfinite(values[count]);
    }
    result.is_known = count && isfinite(result.own_ns);
    result.usual_ns = -upper_median(values, count);
    result.explains =
        result.is_known && result.own_ns - result.usual_ns >=
                               fmax(CAUSE_OF_LAG * suspect->lag.ns, NOISE * result.usual_ns);
    free(values);
    return result;
}

static struct work_comparison compare_compute(const struct job_rank *suspect)
{
    struct work_comparison compute = {0};
    for (enum workload work = 0; work <= WORK_FP_BP && !compute.is_known; work++)
        compute = compare_work(suspect, work);
    return compute;
}

static void explain(const struct job_rank *suspect, struct advice *advice, struct buffer *text)
{
    const struct work_comparison compute = compare_compute(suspect);
    struct work_comparison data = compare_work(suspect, WORK_DATA);
    const bool is_between_steps = data.explains;
    if (!is_between_steps)
        data = compare_work(suspect, WORK_IDLE);
    if (compute.explains)
        buffer_format(text, " It computes for %s, against the others' %s.", TIME(compute.own_ns),
                      TIME(compute.usual_ns));
    else if (compute.is_known)
        buffer_add_string(text, " Its compute time does not explain that.");
    if (data.explains)
        buffer_format(text, " It %sspends %s %s, against %s.", compute.explains ? "also " : "",
                      TIME(data.own_ns), is_between_steps ? "preparing data" : "idle",
                      TIME(data.usual_ns));
    if (compute.explains) {
        advice->cause = TEXT("compute");
        advice->remedy = TEXT("Check that the load is balanced, and that rank's NPU for "
                              "throttling or a fault.");
    } else if (compute.is_known || data.explains) {
        advice->cause = TEXT("data");
        advice->remedy = TEXT("Check that rank's data preparation, and what else keeps its host "
                              "busy.");
    } else {
        advice->cause = TEXT("unknown");
        advice->remedy = TEXT("Put prof-overlap before prof-comm to tell compute from data "
                              "preparation.");
    }
}

static void blame(const struct job_rank *suspect, struct findings *findings)
{
    struct job *const job = suspect->job;
    struct advice advice = advice_about(suspect, "slow_rank");
    struct buffer text = {0};
    advice.rank = suspect->rank;
    advice.stake_ns = advice.time_ns = round_to_int(suspect->lag.ns);
    advice.share = share_of(suspect->lag.ns, job->span_ns);
    advice.wait_ratio = suspect->lag.wait_ratio;
    advice.sync_ratio = suspect->lag.sync_ratio;
    buffer_format(&text, "%sThe others wait %s for %s", job->label->bytes, TIME(suspect->lag.ns),
                  job_rank_name(suspect));
    if (job->has_steps) {
        advice.count = suspect->lag.rounds;
        buffer_format(&text, ", which is late in %" PRId64 " of %" PRId64 " iteration%s",
                      suspect->lag.rounds, job->rounds, plural_suffix(job->rounds));
    }
    buffer_format(&text, " (wait ratio up to %.2f).", suspect->lag.wait_ratio);
    explain(suspect, &advice, &text);
    advice.text = text_of_buffer(&text);
    buffer_free(&text);
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, suspect->lag.ns);
}

/* A rank that has less to send waits even when it is late. Its workload must confirm the lag.
 */
static void confirm_shortfall(const struct job *job)
{
    struct job_rank *worst = job->job_ranks[0];
    for (size_t i = 1; i < job->count; i++) {
        if (job->job_ranks[i]->shortfall.ns > worst->shortfall.ns)
            worst = job->job_ranks[i];
    }
    struct job_rank suspect = *worst;
    suspect.lag = worst->shortfall;
    if (suspect.lag.rounds > worst->lag.rounds &&
        (compare_compute(&suspect).explains || compare_work(&suspect, WORK_DATA).explains ||
         compare_work(&suspect, WORK_IDLE).explains))
        worst->lag = worst->shortfall;
}

int64_t slow_ranks_check(struct job *job, struct findings *findings)
{
    struct sorter suspects = {0};
    confirm_shortfall(job);
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const job_rank = job->job_ranks[i];
        const bool is_rare = 2 * job_rank->lag.rounds <= job->rounds;
        if (matters(findings, job_rank->lag.ns / (is_rare ? RARE_FACTOR : 1), job->span_ns))
            sorter_push(&suspects, -MAX(round_to_int(job_rank->lag.ns), 0), &i, sizeof i);
    }
    double worst_ns = 0;
    int64_t count = 0;
    for (const size_t *at; (at = sorter_peek(&suspects, NULL)); sorter_pop(&suspects)) {
        const struct job_rank *const job_rank = job->job_ranks[*at];
        worst_ns = fmax(worst_ns, job_rank->lag.ns);
        if (job_rank->lag.ns >= LAG_OF_WORST * worst_ns && count++ < SLOW_RANKS_MAX)
            blame(job_rank, findings);
    }
    sorter_free(&suspects);
    return count;
}
