#include "derive/advise/rules/waits/rounds.h"

#include "base/memory.h"
#include "derive/advise/rules/waits/slow_ranks.h"

#define LAG_OF_WAIT (1.0 / 3) /* the least lag / median wait that counts */

static void add_waits(struct wait_total *total, const struct wait_total *part)
{
    if (part->peers && (!total->peers || part->longest.blocking_ns > total->longest.blocking_ns))
        total->longest = part->longest;
    total->peers += part->peers;
    total->sync_ns += part->sync_ns;
    total->blocking_ns += part->blocking_ns;
    total->exposed_ns += part->exposed_ns;
}

static void add_part(struct round_rank *total, const struct round_rank *part)
{
    total->ops += part->ops;
    total->busy_ns += part->busy_ns;
    total->bubble_ns += part->bubble_ns;
    total->summed_ops += part->summed_ops;
    total->wait_ns += part->wait_ns;
    total->sync_ns += part->sync_ns;
    total->transit_ns += part->transit_ns;
    add_waits(&total->in_stage, &part->in_stage);
    add_waits(&total->between_stages, &part->between_stages);
}

static void keep(struct wait_rounds *rounds, const struct round_rank *part)
{
    if (part->job_rank)
        memcpy(spool_push(&rounds->parts, sizeof *part), part, sizeof *part);
}

void wait_rounds_add(struct wait_rounds *rounds, const struct round_rank *part)
{
    struct round_rank *const latest = &rounds->latest_ops;
    if (part->source != FROM_OPS) {
        keep(rounds, part);
    } else if (latest->job_rank == part->job_rank && latest->iteration == part->iteration &&
               latest->model == part->model) {
        add_part(latest, part);
    } else {
        keep(rounds, latest);
        *latest = *part;
    }
}

static double busy_ns(const struct round_rank *one)
{
    return one->busy_ns;
}

static double busy_ns_per_op(const struct round_rank *one)
{
    return one->busy_ns / one->ops;
}

static double wait_ns(const struct round_rank *one)
{
    return one->wait_ns;
}

static double busy_in_stage_ns(const struct round_rank *one)
{
    return one->busy_ns - one->bubble_ns;
}

static double wait_ratio(const struct round_rank *one)
{
    const double ns = fmax(one->wait_ns - one->bubble_ns, 0);
    return fmax(share_of(ns, ns + one->transit_ns), 0);
}

static double sync_ratio(const struct round_rank *one)
{
    return fmax(share_of(one->sync_ns, one->sync_ns + one->transit_ns), 0);
}

static double median(struct like_ranks like, double (*figure)(const struct round_rank *))
{
    double *const values = xcalloc(like.count, sizeof *values);
    for (size_t i = 0; i < like.count; i++)
        values[i] = figure(&like.ranks[i]);
    const double value = upper_median(values, like.count);
    free(values);
    return value;
}

/*
 * The bubble that all ranks of a stage have is no wait for a slow rank. What one has beyond that
 * stays, because a rank that its pipeline holds up is not the cause of its own lateness.
 */
static void remove_common_bubble(struct like_ranks like)
{
    double common_ns = INFINITY;
    for (size_t i = 0; i < like.count; i++)
        common_ns = fmin(common_ns, like.ranks[i].bubble_ns);
    for (struct round_rank *one = like.ranks; one < like.ranks + like.count; one++) {
        if (one->ops == 0) {
            one->ops = fmax(one->summed_ops, 1);
            one->busy_ns = one->wait_ns + one->transit_ns;
        }
        if (one->bubble_ns > 0) /* the sums of the main plane include the bubble */
            one->wait_ns = one->sync_ns = 0;
        one->busy_ns -= common_ns;
        one->bubble_ns -= common_ns;
    }
}

/* Ranks leave their ops together, so time beyond that of the quickest rank is waiting. */
static void split_busy_time(struct like_ranks like)
{
    double least_ns = INFINITY;
    for (size_t i = 0; i < like.count; i++)
        least_ns = fmin(least_ns, busy_ns_per_op(&like.ranks[i]));
    for (struct round_rank *one = like.ranks; one < like.ranks + like.count; one++) {
        const double skew_ns = fmax(one->busy_ns - least_ns * one->ops, 0);
        if (one->in_stage.peers) {
            one->wait_ns = one->in_stage.blocking_ns + one->bubble_ns;
            one->sync_ns = one->in_stage.sync_ns + one->bubble_ns;
        } else {
            one->wait_ns = fmax(one->wait_ns, skew_ns);
        }
        one->sync_ns = fmax(one->sync_ns, fmin(skew_ns, one->wait_ns));
        one->transit_ns = fmax(one->busy_ns - one->wait_ns, 0);
    }
}

static void add_lag(struct lag *lag, double ns, const struct round_rank *most)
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
 * late spends less time in its ops than the others do. A bubble can show that a rank is held up
 * itself, but only waits within the stage count against a rank. Returns the longest lag.
 */
static double blame_late_ranks(struct wait_rounds *rounds, struct like_ranks like,
                               const struct round_rank *most, double own_wait_ns)
{
    const double waited_ns = median(like, wait_ns), spent_ns = median(like, busy_ns),
                 per_op_ns = median(like, busy_ns_per_op),
                 in_stage_ns = median(like, busy_in_stage_ns);
    const double least_ns =
        fmax(LAG_OF_WAIT * fmax(waited_ns, most->sync_ns), LAG_OF_OWN_WAIT * own_wait_ns);
    double longest_ns = 0;
    for (const struct round_rank *one = like.ranks; one < like.ranks + like.count; one++) {
        const double shortfall_ns = fmin(fmin(spent_ns, per_op_ns * one->ops) - one->busy_ns,
                                         in_stage_ns - busy_in_stage_ns(one));
        const double lag_ns = fmin(waited_ns - one->wait_ns, shortfall_ns);
        if (shortfall_ns <= least_ns)
            continue;
        if (!one->job_rank->shortfall.rounds)
            rank_waits_of(&rounds->rank_waits, one->job_rank)->first_late_round =
                one->job_rank->job->rounds + 1;
        add_lag(&one->job_rank->shortfall, shortfall_ns, most);
        if (lag_ns > least_ns) {
            add_lag(&one->job_rank->lag, lag_ns, most);
            longest_ns = fmax(longest_ns, lag_ns);
        }
    }
    return longest_ns;
}

/* A rank that has less to send waits for the others' transfers, and that is no fault of a link. */
static double link_wait_ns(struct like_ranks like, const struct round_rank *most)
{
    double transit_ns = 0;
    for (size_t i = 0; i < like.count; i++)
        transit_ns = fmax(transit_ns, like.ranks[i].transit_ns);
    return most->wait_ns - most->sync_ns - (transit_ns - most->transit_ns);
}

/* What the stages of one round show. */
struct round_result {
    bool is_compared, is_held;
    double lag_ns, link_wait_ns;
    struct chain_end *ends;
    size_t end_count;
};

static void compare_like(struct wait_rounds *rounds, struct like_ranks like,
                         const struct advise_limits *limits, struct round_result *result)
{
    struct job *const job = like.ranks->job_rank->job;
    if (like.count == 1 && like.ranks->summed_ops == 0)
        return;
    remove_common_bubble(like);
    split_busy_time(like);
    const struct round_rank *most = like.ranks;
    for (size_t i = 1; i < like.count; i++) {
        if (wait_ratio(&like.ranks[i]) > wait_ratio(most))
            most = &like.ranks[i];
    }
    result->is_compared = true;
    if (wait_ratio(most) > job->wait_ratio) {
        job->wait_ratio = wait_ratio(most);
        job->sync_ratio = sync_ratio(most);
    }
    if (wait_ratio(most) <= limits->wait_ratio)
        return;
    result->is_held = true;
    const struct chain_end end = stage_is_unknown(&rounds->rank_waits, most->job_rank)
                                     ? (struct chain_end){0}
                                     : chain_follow(like, limits);
    if (end.waiter)
        *APPEND(result->ends, result->end_count) = end;
    if (sync_ratio(most) > limits->sync_ratio)
        result->lag_ns =
            fmax(result->lag_ns, blame_late_ranks(rounds, like, most, end.waiter ? end.ns : 0));
    else if (like.count > 1)
        result->link_wait_ns = fmax(result->link_wait_ns, link_wait_ns(like, most));
}

/* A captured late rank also holds up the other stages, through ranks that may not be captured. */
static void add_chain_ends(struct wait_rounds *rounds, const struct job *job,
                           const struct round_result *result)
{
    struct chain_ends *sums = NULL;
    double exposed_ns = 0;
    for (size_t i = 0; i < result->end_count; i++) {
        const struct chain_end *const end = &result->ends[i];
        if (LAG_OF_OWN_WAIT * result->lag_ns >= end->ns)
            continue;
        sums = map_obtain(&rounds->ends_by_job, (uint64_t)job->number, sizeof *sums);
        chain_ends_add(sums, end);
        exposed_ns = fmax(exposed_ns, end->exposed_ns);
    }
    if (!sums)
        return;
    sums->exposed_ns += exposed_ns;
    if (!sums->rounds++)
        sums->first_round = job->rounds;
}

static int by_round(const struct round_rank *a, const struct round_rank *b)
{
    if (a->job_rank->job != b->job_rank->job)
        return a->job_rank->job->number < b->job_rank->job->number ? -1 : 1;
    if (a->iteration != b->iteration)
        return a->iteration < b->iteration ? -1 : 1;
    return (a->model > b->model) - (a->model < b->model);
}

static int by_round_and_work(const struct round_rank *a, const struct round_rank *b)
{
    const int order = by_round(a, b);
    return order ? order : (a->work_key > b->work_key) - (a->work_key < b->work_key);
}

static int by_round_and_rank(const void *a, const void *b, void *context)
{
    (void)context;
    const int order = by_round_and_work(a, b);
    const struct job_rank *const left = ((const struct round_rank *)a)->job_rank;
    const struct job_rank *const right = ((const struct round_rank *)b)->job_rank;
    if (order)
        return order;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->device > right->device) - (left->device < right->device);
}

static struct like_ranks take_like_ranks(struct sorter *sorted)
{
    struct like_ranks like = {0};
    for (const struct round_rank *one; (one = sorter_peek(sorted, NULL)); sorter_pop(sorted)) {
        struct round_rank *const last = like.count ? &like.ranks[like.count - 1] : NULL;
        if (last && by_round_and_work(last, one))
            break;
        if (last && last->job_rank == one->job_rank)
            add_part(last, one);
        else
            *APPEND(like.ranks, like.count) = *one;
    }
    return like;
}

static void compare_next_round(struct wait_rounds *rounds, struct sorter *sorted,
                               const struct advise_limits *limits)
{
    const struct round_rank first = *(const struct round_rank *)sorter_peek(sorted, NULL);
    struct job *const job = first.job_rank->job;
    struct round_result result = {0};
    for (const struct round_rank *next;
         (next = sorter_peek(sorted, NULL)) && !by_round(&first, next);) {
        const struct like_ranks like = take_like_ranks(sorted);
        if (like.count)
            compare_like(rounds, like, limits, &result);
        free(like.ranks);
    }
    job->rounds += result.is_compared;
    job->held_rounds += result.is_held;
    job->link_rounds += result.link_wait_ns > 0;
    job->link_wait_ns += result.link_wait_ns;
    add_chain_ends(rounds, job, &result);
    free(result.ends);
}

void wait_rounds_compare(struct wait_rounds *rounds, const struct advise_limits *limits)
{
    struct sorter sorted = {.compare = by_round_and_rank};
    keep(rounds, &rounds->latest_ops);
    seen_groups_prepare(&rounds->groups);
    for (const struct round_rank *next; (next = spool_peek(&rounds->parts));
         spool_pop(&rounds->parts)) {
        struct round_rank part = *next;
        const struct job *const job = part.job_rank->job;
        if (job->has_steps ? part.source == FROM_RUN_SUM || part.iteration == ABSENT
                           : part.source == FROM_ITERATION_SUM)
            continue;
        if (!job->has_steps)
            part.model = part.iteration = ABSENT;
        part.work_key = work_key(&rounds->rank_waits, part.job_rank);
        seen_groups_resolve(&rounds->groups, job, &part.in_stage.longest);
        seen_groups_resolve(&rounds->groups, job, &part.between_stages.longest);
        sorter_push(&sorted, part.iteration, &part, sizeof part);
    }
    while (sorted.count)
        compare_next_round(rounds, &sorted, limits);
    sorter_free(&sorted);
}

static void free_chain_ends(void *sums)
{
    free(((struct chain_ends *)sums)->ends);
    free(sums);
}

void wait_rounds_free(struct wait_rounds *rounds)
{
    map_free(&rounds->rank_waits, free);
    map_free(&rounds->ends_by_job, free_chain_ends);
    seen_groups_free(&rounds->groups);
    spool_free(&rounds->parts);
}
