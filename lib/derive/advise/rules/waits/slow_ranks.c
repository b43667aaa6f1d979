#include "derive/advise/rules/waits/slow_ranks.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rules/waits/chains.h"

enum { SLOW_RANKS_MAX = 16 };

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

/* A late rank, and where to find the ranks that it is compared with. */
struct suspect {
    const struct job_rank *job_rank;
    struct map *rank_waits;
    struct lag lag;
};

static bool is_like(struct suspect suspect, const struct job_rank *other)
{
    return other->rank != suspect.job_rank->rank &&
           work_key(suspect.rank_waits, other) == work_key(suspect.rank_waits, suspect.job_rank);
}

struct work_comparison {
    enum workload work;
    const struct job_rank *usual; /* the median of the like ranks; null if there is none */
    bool explains;
};

static struct work_comparison compare_work(struct suspect suspect, enum workload work)
{
    const struct job_rank *const own = suspect.job_rank;
    const struct job *const job = own->job;
    const double own_ns = work_ns(own, work, own);
    double *const values = xcalloc(job->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        values[count] = -work_ns(job->job_ranks[i], work, own); /* for the lower median */
        count += is_like(suspect, job->job_ranks[i]) && isfinite(values[count]);
    }
    const double usual_ns = -upper_median(values, count);
    free(values);
    struct work_comparison result = {.work = work};
    for (size_t i = 0; i < job->count && isfinite(own_ns) && !result.usual; i++) {
        if (is_like(suspect, job->job_ranks[i]) &&
            work_ns(job->job_ranks[i], work, own) == usual_ns)
            result.usual = job->job_ranks[i];
    }
    result.explains =
        result.usual && own_ns - usual_ns >= fmax(CAUSE_OF_LAG * suspect.lag.ns, NOISE * usual_ns);
    return result;
}

static struct work_comparison compare_compute(struct suspect suspect)
{
    struct work_comparison compute = {0};
    for (enum workload work = 0; work <= WORK_FP_BP && !compute.usual; work++)
        compute = compare_work(suspect, work);
    return compute;
}

/* The totals are not scaled, so that the reader can find them in the records. */
static void describe_work(const struct job_rank *own, struct work_comparison comparison,
                          const char *activity, struct buffer *text)
{
    const struct job_rank *const usual = comparison.usual;
    buffer_format(text, " It %s for %s, and %s for %s", activity,
                  TIME(own->work_ns[comparison.work]), job_rank_name(usual),
                  TIME(usual->work_ns[comparison.work]));
    if (own->iterations != usual->iterations)
        buffer_format(text, ", in %" PRId64 " and %" PRId64 " iterations", own->iterations,
                      usual->iterations);
    buffer_add_string(text, ".");
}

static void explain(struct suspect suspect, struct advice *advice, struct buffer *text)
{
    const struct work_comparison compute = compare_compute(suspect);
    struct work_comparison data = compare_work(suspect, WORK_DATA);
    if (!data.explains)
        data = compare_work(suspect, WORK_IDLE);
    if (compute.explains)
        describe_work(suspect.job_rank, compute, "computes", text);
    else if (compute.usual)
        buffer_add_string(text, " Its compute time does not explain that.");
    if (data.explains)
        describe_work(suspect.job_rank, data, data.work == WORK_DATA ? "prepares data" : "is idle",
                      text);
    if (compute.explains) {
        advice->cause = TEXT("compute");
        advice->remedy = TEXT("Check that the load is balanced, and that rank's NPU for "
                              "throttling or a fault.");
    } else if (compute.usual || data.explains) {
        advice->cause = TEXT("data");
        advice->remedy = TEXT("Check that rank's data preparation, and what else keeps its host "
                              "busy.");
    } else {
        advice->cause = TEXT("unknown");
        advice->remedy = TEXT("Put prof-overlap before prof-comm to tell compute from data "
                              "preparation.");
    }
}

bool is_late_in_most_rounds(const struct job *job, const struct lag *lag)
{
    return 2 * lag->rounds > job->rounds;
}

static bool is_late_once(const struct job *job, int64_t late_rounds)
{
    return late_rounds == 1 && job->rounds > 1;
}

struct advice advice_on_lateness(const struct job *job, int64_t late_rounds, double stake_ns)
{
    struct advice advice = advice_of(is_late_once(job, late_rounds) ? "late_once" : "slow_rank");
    advice.stake_ns = advice.time_ns = round_to_int(stake_ns);
    advice.share = share_of(stake_ns, job->span_ns);
    advice.part = TEXT("peer_wait");
    advice.count = job->has_steps ? late_rounds : ABSENT;
    return advice;
}

void describe_rounds(const struct job *job, int64_t late_rounds, int64_t first_late_round,
                     struct buffer *text)
{
    if (is_late_once(job, late_rounds) && first_late_round == 1)
        buffer_format(text,
                      " It is late only in the first of %" PRId64
                      " iterations, as happens at the start of profiling.",
                      job->rounds);
    else if (job->rounds > 1)
        buffer_format(text, " It is late in %" PRId64 " of %" PRId64 " iterations.", late_rounds,
                      job->rounds);
}

void describe_collectives(const struct job *job, int64_t late, int64_t count, double first_ns,
                          double total_ns, struct buffer *text)
{
    if (!late)
        return;
    buffer_format(text, " It arrives last in %" PRId64 " of %" PRId64 " collective%s.", late, count,
                  plural_suffix(count));
    if (job->rounds == 1 && count > 1 && 2 * first_ns > total_ns)
        buffer_format(
            text,
            " The first one has %s of the wait. One step cannot tell whether that repeats,"
            " or comes from the start of profiling.",
            TIME(first_ns));
}

/* Returns the longest exposed communication of a like rank; infinite if that is unknown. */
static double exposed_limit_ns(struct suspect suspect)
{
    const struct job *const job = suspect.job_rank->job;
    double limit_ns = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const other = job->job_ranks[i];
        if (is_like(suspect, other))
            limit_ns = fmax(limit_ns, other->breakdown_ns > 0 ? other->exposed_ns : INFINITY);
    }
    return limit_ns;
}

static void describe_lateness(struct suspect suspect, struct buffer *text)
{
    const struct job_rank *const job_rank = suspect.job_rank;
    const struct job *const job = job_rank->job;
    const struct rank_waits *const waits = rank_waits_of(suspect.rank_waits, job_rank);
    const struct arrivals *const arrivals = &waits->arrivals;
    const bool has_waiters = describe_waiters(job, suspect.rank_waits,
                                              &(struct peer_wait){.peer = job_rank->rank}, text);
    if (has_waiters)
        buffer_add_string(text, ".");
    else if (arrivals->late)
        buffer_format(text, "In the run, the others wait up to %s for %s, by arrival skew.",
                      TIME(arrivals->skew_ns), job_rank_name(job_rank));
    else
        buffer_format(text, "The others wait for %s, which spends the least time in communication.",
                      job_rank_name(job_rank));
    describe_rounds(job, suspect.lag.rounds, waits->first_late_round, text);
    describe_collectives(job, arrivals->late, arrivals->collectives, arrivals->first_skew_ns,
                         arrivals->skew_ns, text);
    if (!has_waiters)
        buffer_add_string(text, " No recorded wait names it as the peer, so this evidence is "
                                "weaker: it may itself wait for a rank that was not captured.");
}

static void blame(struct suspect suspect, struct findings *findings)
{
    struct job *const job = suspect.job_rank->job;
    const double stake_ns = fmin(suspect.lag.ns, exposed_limit_ns(suspect));
    struct advice advice = advice_on_lateness(job, suspect.lag.rounds, stake_ns);
    advice.rank = suspect.job_rank->rank;
    advice.device = suspect.job_rank->device;
    advice.wait_ratio = suspect.lag.wait_ratio;
    advice.sync_ratio = suspect.lag.sync_ratio;
    struct buffer text = {0};
    buffer_add_string(&text, job->label->bytes);
    describe_lateness(suspect, &text);
    explain(suspect, &advice, &text);
    if (is_late_once(job, suspect.lag.rounds))
        advice.remedy = TEXT("Capture more steps, after a warm-up step, to see if it repeats.");
    advice.text = text_of_buffer(&text);
    buffer_free(&text);
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, stake_ns);
}

/* A rank that has less to send waits even when it is late. Its workload must confirm the lag. */
static void confirm_shortfall(const struct job *job, struct map *rank_waits)
{
    struct job_rank *worst = job->job_ranks[0];
    for (size_t i = 1; i < job->count; i++) {
        if (job->job_ranks[i]->shortfall.ns > worst->shortfall.ns)
            worst = job->job_ranks[i];
    }
    const struct suspect suspect = {worst, rank_waits, worst->shortfall};
    if (suspect.lag.rounds > worst->lag.rounds &&
        (compare_compute(suspect).explains || compare_work(suspect, WORK_DATA).explains ||
         compare_work(suspect, WORK_IDLE).explains))
        worst->lag = worst->shortfall;
}

int64_t slow_ranks_check(struct job *job, struct map *rank_waits, double least_ns,
                         struct findings *findings)
{
    struct sorter suspects = {0};
    confirm_shortfall(job, rank_waits);
    for (size_t i = 0; i < job->count; i++) {
        const struct lag *const lag = &job->job_ranks[i]->lag;
        const bool is_rare =
            !is_late_in_most_rounds(job, lag) || (job->has_steps && job->rounds == 1);
        if (lag->ns >= least_ns &&
            matters(findings, lag->ns / (is_rare ? RARE_FACTOR : 1), job->span_ns))
            sorter_push(&suspects, -MAX(round_to_int(lag->ns), 0), &i, sizeof i);
    }
    double worst_ns = 0;
    int64_t count = 0;
    for (const size_t *at; (at = sorter_peek(&suspects, NULL)); sorter_pop(&suspects)) {
        const struct job_rank *const job_rank = job->job_ranks[*at];
        if (!is_late_once(job, job_rank->lag.rounds)) /* one long pause must not hide a slow rank */
            worst_ns = fmax(worst_ns, job_rank->lag.ns);
        if (job_rank->lag.ns >= LAG_OF_WORST * worst_ns && count++ < SLOW_RANKS_MAX)
            blame((struct suspect){job_rank, rank_waits, job_rank->lag}, findings);
    }
    sorter_free(&suspects);
    return count;
}
