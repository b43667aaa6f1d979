/* Compares how long the ranks wait: slow_rank (see slow_ranks.h), abnormal_links and info_wait. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/slow_ranks.h"

#define LAG_OF_WAIT (1.0 / 3) /* the least lag / median wait that counts */

/* One rank's communication in one round. */
struct sample {
    struct job_rank *job_rank;
    int64_t model, iteration;
    bool is_run, lacks_wait_detail; /* without detail, wait_ns is the ops' duration */
    double ops, wait_ns, sync_ns, transit_ns;
};

static void keep(struct spool *waits, struct sample sample)
{
    memcpy(spool_push(waits, sizeof sample), &sample, sizeof sample);
}

static void on_comm_time(struct rule_run *run, const struct record *record)
{
    struct spool *const waits = run->input_state;
    const struct comm_time *const time = as_comm_time(record);
    struct job_rank *const job_rank = rule_job_rank(run, time->rank, time->device);
    const bool is_op = text_is(time->scope, "op"), is_run = text_is(time->scope, "run");
    struct sample sample = {.job_rank = job_rank,
                            .model = time->model,
                            .iteration = time->iteration,
                            .lacks_wait_detail = time->wait_ns == ABSENT,
                            .ops = (double)MAX(time->ops, 1),
                            .wait_ns = known_ns(time->wait_ns),
                            .sync_ns = known_ns(time->sync_ns),
                            .transit_ns = known_ns(time->transit_ns)};
    if (is_op != sample.lacks_wait_detail)
        return;
    if (is_op && time->begin_ns != ABSENT)
        sample.wait_ns = known_ns(subtract_clamped(or_else(time->end_ns, 0), time->begin_ns));
    if (sample.iteration != ABSENT)
        keep(waits, sample);
    sample.is_run = true;
    sample.model = sample.iteration = ABSENT;
    if (is_run || is_op)
        keep(waits, sample);
}

static double busy_ns(const struct sample *sample)
{
    return sample->wait_ns + sample->transit_ns;
}

static double busy_ns_per_op(const struct sample *sample)
{
    return busy_ns(sample) / sample->ops;
}

static double wait_ns(const struct sample *sample)
{
    return sample->wait_ns;
}

static double wait_ratio(const struct sample *sample)
{
    return fmax(share_of(sample->wait_ns, busy_ns(sample)), 0);
}

static double sync_ratio(const struct sample *sample)
{
    return fmax(share_of(sample->sync_ns, sample->sync_ns + sample->transit_ns), 0);
}

struct round {
    struct sample *samples;
    size_t count;
};

static double round_median(struct round round, double (*figure)(const struct sample *))
{
    double *const values = xcalloc(round.count, sizeof *values);
    for (size_t i = 0; i < round.count; i++)
        values[i] = figure(&round.samples[i]);
    const double value = upper_median(values, round.count);
    free(values);
    return value;
}

/* The rank with the shortest ops did not wait, so its time is the transit time. */
static void split_without_detail(struct round round)
{
    double least_ns = INFINITY;
    for (size_t i = 0; i < round.count; i++)
        least_ns = fmin(least_ns, busy_ns_per_op(&round.samples[i]));
    for (struct sample *one = round.samples; one < round.samples + round.count; one++) {
        if (one->lacks_wait_detail) {
            one->transit_ns = least_ns * one->ops;
            one->wait_ns = one->sync_ns = fmax(one->wait_ns - one->transit_ns, 0);
        }
    }
}

static void add_lag(struct lag *lag, double ns, const struct sample *most)
{
    lag->ns += ns;
    lag->rounds++;
    if (wait_ratio(most) > lag->wait_ratio) {
        lag->wait_ratio = wait_ratio(most);
        lag->sync_ratio = sync_ratio(most);
    }
}

/*
 * A rank with a slow link waits least too, but spends that time in transit. Only one that comes
 * late spends less time in its ops than the others do.
 */
static void blame_late_ranks(struct round round, const struct sample *most)
{
    const double waited_ns = round_median(round, wait_ns), spent_ns = round_median(round, busy_ns),
                 per_op_ns = round_median(round, busy_ns_per_op);
    const double least_ns = LAG_OF_WAIT * fmax(waited_ns, most->sync_ns);
    for (const struct sample *one = round.samples; one < round.samples + round.count; one++) {
        const double shortfall_ns = fmin(spent_ns, per_op_ns * one->ops) - busy_ns(one);
        const double lag_ns = fmin(waited_ns - one->wait_ns, shortfall_ns);
        if (shortfall_ns > least_ns)
            add_lag(&one->job_rank->shortfall, shortfall_ns, most);
        if (lag_ns > least_ns)
            add_lag(&one->job_rank->lag, lag_ns, most);
    }
}

static void compare_round(struct round round, const struct advise_limits *limits)
{
    struct job *const job = round.samples->job_rank->job;
    const struct sample *most = round.samples;
    split_without_detail(round);
    for (size_t i = 1; i < round.count; i++) {
        if (wait_ratio(&round.samples[i]) > wait_ratio(most))
            most = &round.samples[i];
    }
    if (most->lacks_wait_detail && round.count == 1)
        return;
    job->rounds++;
    if (wait_ratio(most) > job->wait_ratio) {
        job->wait_ratio = wait_ratio(most);
        job->sync_ratio = sync_ratio(most);
    }
    if (wait_ratio(most) <= limits->wait_ratio)
        return;
    job->held_rounds++;
    if (sync_ratio(most) > limits->sync_ratio) {
        blame_late_ranks(round, most);
    } else if (round.count > 1) {
        job->link_rounds++;
        job->link_wait_ns += most->wait_ns - most->sync_ns;
    }
}

static int by_round(const struct sample *a, const struct sample *b)
{
    if (a->job_rank->job != b->job_rank->job)
        return a->job_rank->job->number < b->job_rank->job->number ? -1 : 1;
    if (a->iteration != b->iteration)
        return a->iteration < b->iteration ? -1 : 1;
    return (a->model > b->model) - (a->model < b->model);
}

static int by_round_and_rank(const void *a, const void *b, void *context)
{
    (void)context;
    const int order = by_round(a, b);
    const struct job_rank *const left = ((const struct sample *)a)->job_rank;
    const struct job_rank *const right = ((const struct sample *)b)->job_rank;
    if (order)
        return order;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->device > right->device) - (left->device < right->device);
}

static struct round take_round(struct sorter *sorted)
{
    struct round round = {0};
    for (const struct sample *one; (one = sorter_peek(sorted, NULL)); sorter_pop(sorted)) {
        struct sample *const last = round.count ? &round.samples[round.count - 1] : NULL;
        if (last && by_round(last, one))
            break;
        if (last && last->job_rank == one->job_rank) {
            last->ops += one->ops;
            last->wait_ns += one->wait_ns;
            last->sync_ns += one->sync_ns;
            last->transit_ns += one->transit_ns;
        } else {
            *APPEND(round.samples, round.count) = *one;
        }
    }
    return round;
}

static void compare_rounds(struct rule_run *run)
{
    struct spool *const waits = run->input_state;
    struct sorter sorted = {.compare = by_round_and_rank};
    for (const struct sample *one; (one = spool_peek(waits)); spool_pop(waits)) {
        if (one->is_run != one->job_rank->job->has_steps &&
            one->lacks_wait_detail == one->job_rank->lacks_detail)
            sorter_push(&sorted, one->iteration, one, sizeof *one);
    }
    for (struct round round; (round = take_round(&sorted)).count; free(round.samples))
        compare_round(round, &run->findings->limits);
    sorter_free(&sorted);
}

static struct advice advice_on_waits(const struct job *job, const char *rule, int64_t rounds)
{
    struct advice advice = advice_of(rule);
    advice.wait_ratio = job->wait_ratio;
    advice.sync_ratio = job->sync_ratio;
    advice.count = job->has_steps ? rounds : ABSENT;
    return advice;
}

static void blame_links(const struct job *job, struct findings *findings)
{
    struct advice advice = advice_on_waits(job, "abnormal_links", job->link_rounds);
    advice.stake_ns = advice.time_ns = round_to_int(job->link_wait_ns);
    advice.share = share_of(job->link_wait_ns, job->span_ns);
    advice.text = text_format("%sRanks arrive together, yet wait %s for each other once transfers "
                              "have begun (wait ratio up to %.2f). No single link is slow.",
                              job->label->bytes, TIME(job->link_wait_ns), job->wait_ratio);
    advice.remedy = TEXT("Check the links for faults, and whether the ops carry too little data.");
    findings_add(findings, &advice);
}

static void report_waits(const struct job *job, struct findings *findings, int64_t slow_ranks,
                         bool blames_links)
{
    struct advice advice = advice_on_waits(job, "info_wait", job->held_rounds);
    const char *verdict = "no rank is late in most of the run";
    if (!job->held_rounds)
        verdict = "waiting is no bottleneck";
    else if (slow_ranks)
        verdict = text_format("%" PRId64 " of %zu ranks %s slow", slow_ranks, job->count,
                              slow_ranks == 1 ? "is" : "are")
                      ->bytes;
    else if (blames_links)
        verdict = "the links are the cause, and no rank is slow";
    else if (job->count == 1)
        verdict = "give the captures of all ranks to learn for whom it waits";
    advice.text = text_format("%sThe highest wait ratio is %.2f, with a synchronization ratio of "
                              "%.2f: %s.",
                              job->label->bytes, job->wait_ratio, job->sync_ratio, verdict);
    findings_add(findings, &advice);
}

static void check_job(struct rule_run *run, struct job *job)
{
    struct findings *const findings = run->findings;
    const int64_t slow_ranks = slow_ranks_check(job, findings);
    const bool is_unexplained =
        !slow_ranks && !job->has_slow_link && matters(findings, job->link_wait_ns, job->span_ns);
    if (is_unexplained)
        blame_links(job, findings);
    if (job->rounds)
        report_waits(job, findings, slow_ranks, is_unexplained || job->has_slow_link);
}

static void release(struct rule_run *run)
{
    spool_free(run->input_state);
}

const struct rule waits_rule = {
    .kinds = {KIND_COMM_TIME},
    .input_state_size = sizeof(struct spool),
    .record = on_comm_time,
    .prepare_jobs = compare_rounds,
    .check_job = check_job,
    .release = release,
};
