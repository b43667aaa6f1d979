#include "derive/advise/waits.h"

#include <inttypes.h>

#include "base/memory.h"

enum { SLOW_RANKS_MAX = 16 };

#define LAG_OF_WAIT (1.0 / 3) /* of the usual wait, a rank's lag must explain so much */
#define LAG_OF_WORST 0.5      /* of the worst rank's lag, another's must reach so much */
#define CAUSE_OF_LAG 0.25     /* of the lag, a cause must explain so much */
#define NOISE 0.02            /* and differ from the other ranks by more than this */
#define EXPOSED_SHARE 0.1

/* One member's communication in one round. */
struct sample {
    struct member *member;
    int64_t model, iteration;
    bool is_run, is_rough; /* a rough one knows only how long its ops took, as wait_ns */
    double ops, wait_ns, sync_ns, transit_ns;
};

static void keep(struct spool *waits, struct sample sample)
{
    memcpy(spool_push(waits, sizeof sample), &sample, sizeof sample);
}

void waits_add(struct spool *waits, struct member *member, const struct comm_time *time)
{
    const bool is_op = text_is(time->scope, "op"), is_run = text_is(time->scope, "run");
    struct sample sample = {.member = member,
                            .model = time->model,
                            .iteration = time->iteration,
                            .is_rough = time->wait_ns == ABSENT,
                            .ops = (double)MAX(time->ops, 1),
                            .wait_ns = known_ns(time->wait_ns),
                            .sync_ns = known_ns(time->sync_ns),
                            .transit_ns = known_ns(time->transit_ns)};
    member->communicates = true;
    member->has_steps |= time->iteration != ABSENT;
    member->group_size = MAX(member->group_size, time->ranks);
    if (is_run) {
        member->ops = MAX(time->ops, 1);
        member->transit_ns = sample.transit_ns;
        member->lacks_detail = sample.is_rough;
    }
    if (is_op != sample.is_rough)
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

static int by_value(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The upper one, so that of two ranks the one that waits is the measure. Sorts the values. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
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

static double usual(struct round round, double (*figure)(const struct sample *))
{
    double *const values = xcalloc(round.count, sizeof *values);
    for (size_t i = 0; i < round.count; i++)
        values[i] = figure(&round.samples[i]);
    const double value = median(values, round.count);
    free(values);
    return value;
}

/* The rank that is through soonest has not waited, so its time is taken for the transit. */
static void split_rough(struct round round)
{
    double least_ns = INFINITY;
    for (size_t i = 0; i < round.count; i++)
        least_ns = fmin(least_ns, busy_ns_per_op(&round.samples[i]));
    for (struct sample *one = round.samples; one < round.samples + round.count; one++) {
        if (one->is_rough) {
            one->transit_ns = least_ns * one->ops;
            one->wait_ns = one->sync_ns = fmax(one->wait_ns - one->transit_ns, 0);
        }
    }
}

/*
 * A rank behind a slow link waits least too, but spends that time in transit. Only one that comes
 * late spends less time in its ops than the others do.
 */
static void blame_late_ranks(struct round round, const struct sample *most)
{
    const double waited_ns = usual(round, wait_ns), spent_ns = usual(round, busy_ns),
                 per_op_ns = usual(round, busy_ns_per_op);
    for (const struct sample *one = round.samples; one < round.samples + round.count; one++) {
        struct member *const member = one->member;
        const double lag_ns =
            fmin(waited_ns - one->wait_ns, fmin(spent_ns, per_op_ns * one->ops) - busy_ns(one));
        if (lag_ns <= LAG_OF_WAIT * fmax(waited_ns, most->sync_ns))
            continue;
        member->lag_ns += lag_ns;
        member->late_rounds++;
        if (wait_ratio(most) > member->wait_ratio) {
            member->wait_ratio = wait_ratio(most);
            member->sync_ratio = sync_ratio(most);
        }
    }
}

static void compare_round(struct round round, const struct advise_limits *limits)
{
    struct job *const job = round.samples->member->job;
    const struct sample *most = round.samples;
    split_rough(round);
    for (size_t i = 1; i < round.count; i++) {
        if (wait_ratio(&round.samples[i]) > wait_ratio(most))
            most = &round.samples[i];
    }
    if (most->is_rough && round.count == 1)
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
    if (a->member->job != b->member->job)
        return a->member->job->number < b->member->job->number ? -1 : 1;
    if (a->iteration != b->iteration)
        return a->iteration < b->iteration ? -1 : 1;
    return (a->model > b->model) - (a->model < b->model);
}

static int by_round_and_rank(const void *a, const void *b, void *context)
{
    (void)context;
    const int order = by_round(a, b);
    const struct member *const left = ((const struct sample *)a)->member;
    const struct member *const right = ((const struct sample *)b)->member;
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
        if (last && last->member == one->member) {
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

void waits_compare(struct spool *waits, const struct advise_limits *limits)
{
    struct sorter sorted = {.compare = by_round_and_rank};
    for (const struct sample *one; (one = spool_peek(waits)); spool_pop(waits)) {
        if (one->is_run != one->member->job->has_steps &&
            one->is_rough == one->member->lacks_detail)
            sorter_push(&sorted, one->iteration, one, sizeof *one);
    }
    for (struct round round; (round = take_round(&sorted)).count; free(round.samples))
        compare_round(round, limits);
    sorter_free(&sorted);
    spool_free(waits);
}

/* What a member would have taken over a run as long as that of `suspect`. */
static double work_ns(const struct member *member, enum work work, const struct member *suspect)
{
    if (!member->work_count[work])
        return ABSENT_REAL;
    if (work == WORK_FP_BP || work == WORK_DATA)
        return member->work_ns[work] / (double)member->work_count[work] *
               (double)suspect->iterations;
    return share_of(member->work_ns[work], (double)member->ops) * (double)suspect->ops;
}

struct contrast {
    double own_ns, usual_ns;
    bool is_known, explains;
};

static struct contrast contrast(const struct member *suspect, enum work work)
{
    const struct job *const job = suspect->job;
    struct contrast result = {.own_ns = work_ns(suspect, work, suspect)};
    double *const values = xcalloc(job->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        values[count] = -work_ns(job->members[i], work, suspect); /* for the lower median */
        count += job->members[i] != suspect && isfinite(values[count]);
    }
    result.is_known = count && isfinite(result.own_ns);
    result.usual_ns = -median(values, count);
    result.explains =
        result.is_known && result.own_ns - result.usual_ns >=
                               fmax(CAUSE_OF_LAG * suspect->lag_ns, NOISE * result.usual_ns);
    free(values);
    return result;
}

static void explain(const struct member *suspect, struct advice *advice, struct buffer *text)
{
    struct contrast compute = {0}, data = contrast(suspect, WORK_DATA);
    for (enum work work = 0; work <= WORK_FP_BP && !compute.is_known; work++)
        compute = contrast(suspect, work);
    const bool is_between_steps = data.explains;
    if (!is_between_steps)
        data = contrast(suspect, WORK_IDLE);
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

static void blame(const struct member *suspect, struct findings *findings)
{
    struct job *const job = suspect->job;
    struct advice advice = advice_about(suspect, "slow_rank");
    struct buffer text = {0};
    advice.rank = suspect->rank;
    advice.stake_ns = advice.time_ns = round_to_int(suspect->lag_ns);
    advice.share = share_of(suspect->lag_ns, job->span_ns);
    advice.wait_ratio = suspect->wait_ratio;
    advice.sync_ratio = suspect->sync_ratio;
    buffer_format(&text, "%sThe others wait %s for %s", job->label->bytes, TIME(suspect->lag_ns),
                  member_name(suspect));
    if (job->has_steps) {
        advice.count = suspect->late_rounds;
        buffer_format(&text, ", which is late in %" PRId64 " of %" PRId64 " iteration%s",
                      suspect->late_rounds, job->rounds, plural(job->rounds));
    }
    buffer_format(&text, " (wait ratio up to %.2f).", suspect->wait_ratio);
    explain(suspect, &advice, &text);
    advice.text = text_of_buffer(&text);
    buffer_free(&text);
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, suspect->lag_ns);
}

static bool judge_ranks(struct job *job, struct findings *findings)
{
    struct sorter suspects = {0};
    for (size_t i = 0; i < job->count; i++) {
        const struct member *const member = job->members[i];
        if (matters(findings, member->lag_ns, job->span_ns))
            sorter_push(&suspects, -MAX(round_to_int(member->lag_ns), 0), &i, sizeof i);
    }
    double worst_ns = 0;
    for (int named = 0; named < SLOW_RANKS_MAX && suspects.count; named++, sorter_pop(&suspects)) {
        const struct member *const member = job->members[*(size_t *)sorter_peek(&suspects, NULL)];
        worst_ns = fmax(worst_ns, member->lag_ns);
        if (member->lag_ns >= LAG_OF_WORST * worst_ns)
            blame(member, findings);
    }
    sorter_free(&suspects);
    return worst_ns > 0;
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
                              "have begun (wait ratio up to %.2f). No one link stands out.",
                              job->label->bytes, TIME(job->link_wait_ns), job->wait_ratio);
    advice.remedy = TEXT("Check the links for faults, and whether the ops carry too little data.");
    findings_add(findings, &advice);
}

static void tell_waits(const struct job *job, struct findings *findings, bool has_culprit)
{
    struct advice advice = advice_on_waits(job, "info_wait", job->held_rounds);
    const char *verdict = "no rank is late throughout";
    if (!job->held_rounds)
        verdict = "waiting is no bottleneck";
    else if (has_culprit)
        verdict = "the findings say why";
    else if (job->count == 1)
        verdict = "give the captures of all ranks to learn for whom it waits";
    advice.text = text_format("%sThe highest wait ratio is %.2f, with a synchronization ratio of "
                              "%.2f: %s.",
                              job->label->bytes, job->wait_ratio, job->sync_ratio, verdict);
    findings_add(findings, &advice);
}

/* Where a rank or a link explains it, it is only a symptom. */
static void judge_exposure(const struct job *job, struct findings *findings)
{
    double exposed_ns = 0, whole_ns = 0;
    int64_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        exposed_ns += job->members[i]->exposed_ns;
        whole_ns += job->members[i]->breakdown_ns;
        count += job->members[i]->breakdown_ns > 0;
    }
    const double mean_ns = share_of(exposed_ns, (double)count);
    const double rest_ns = mean_ns - job->explained_ns;
    if (!(rest_ns * (double)count >= fmax(EXPOSED_SHARE, findings->limits.min_share) * whole_ns) ||
        rest_ns < job->explained_ns)
        return;
    struct advice advice = advice_of("exposed_comm");
    advice.stake_ns = round_to_int(rest_ns);
    advice.time_ns = round_to_int(mean_ns);
    advice.share = share_of(exposed_ns, whole_ns);
    advice.count = count;
    advice.text = text_format("%sCommunication runs with no compute beside it for %s%s, %s of the "
                              "time.",
                              job->label->bytes, TIME(mean_ns), count > 1 ? " a rank" : "",
                              SHARE(advice.share));
    advice.remedy = TEXT("Overlap it with compute, by starting reductions earlier, or send less.");
    findings_add(findings, &advice);
}

void waits_judge(struct job *job, struct findings *findings)
{
    bool has_culprit = judge_ranks(job, findings) || job->has_slow_link;
    if (!has_culprit && matters(findings, job->link_wait_ns, job->span_ns)) {
        blame_links(job, findings);
        has_culprit = true;
    }
    if (job->rounds)
        tell_waits(job, findings, has_culprit);
    judge_exposure(job, findings);
}
