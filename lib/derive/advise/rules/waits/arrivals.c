#include "derive/advise/rules/waits/arrivals.h"

#include "base/memory.h"

#define SKEW_OF_OP 0.2    /* the least skew / longest time of a late arrival */
#define TOO_LONG_FACTOR 5 /* more than the sizes of two data types differ */

static int64_t key_of(const struct arrival *arrival, const struct text *text)
{
    const uint64_t group = arrival->group ? arrival->group->hash : 0;
    const uint64_t job = (uint64_t)arrival->job_rank->job->number;
    return (int64_t)(hash_word(text->hash + hash_word(group + job)) >> 2);
}

static int by_time(const void *left, const void *right, void *context)
{
    (void)context;
    const struct arrival *const a = left, *const b = right;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return (a->job_rank->rank > b->job_rank->rank) - (a->job_rank->rank < b->job_rank->rank);
}

static int by_size(const void *left, const void *right, void *context)
{
    const struct arrival *const a = left, *const b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    const int order = by_time(a, b, context);
    return order ? order : text_compare(a->name, b->name);
}

/* Takes one collective from the sorter, and returns its last arrival. */
static struct arrival match_next(struct sorter *by_name, struct map *rank_waits)
{
    int64_t key = 0, others = 0;
    struct arrival last = *(const struct arrival *)sorter_peek(by_name, &key);
    sorter_pop(by_name);
    for (const struct arrival *one; (one = sorter_peek_before(by_name, key + 1));
         sorter_pop(by_name)) {
        if (one->job_rank == last.job_rank)
            continue;
        rank_waits_of(rank_waits, one->job_rank)->arrivals.collectives++;
        last.skew_ns = one->ns - last.ns;
        others++;
    }
    struct arrivals *const arrivals = &rank_waits_of(rank_waits, last.job_rank)->arrivals;
    arrivals->collectives += others > 0;
    if (last.skew_ns > SKEW_OF_OP * (last.ns + last.skew_ns)) {
        arrivals->late++;
        arrivals->skew_ns += last.skew_ns;
        arrivals->first_skew_ns += last.is_first ? last.skew_ns : 0;
    }
    return last;
}

/* The count of an AlltoAll does not tell how much the other ranks exchange. */
static bool may_hide_wait(const struct arrival *last, struct map *rank_waits)
{
    const struct job_rank *const job_rank = last->job_rank;
    return job_rank_may_wait_unseen(job_rank) && last->count > 0 && last->group && last->op_type &&
           !strcasestr(last->op_type->bytes, "alltoall") && !stage_is_unknown(rank_waits, job_rank);
}

/* Takes the collectives of one type and group from the sorter, the largest first. */
static struct hidden_wait measure_next_type(struct sorter *by_type)
{
    int64_t key = 0;
    struct arrival fastest = *(const struct arrival *)sorter_peek(by_type, &key);
    struct hidden_wait hidden = {0};
    for (const struct arrival *one; (one = sorter_peek_before(by_type, key + 1));
         sorter_pop(by_type)) {
        if (one->ns < fastest.ns)
            fastest = *one;
        if (one->ns <= TOO_LONG_FACTOR * fastest.ns)
            continue;
        hidden.ns += one->ns - fastest.ns;
        if (one->ns > hidden.worst.ns) {
            hidden.worst = *one;
            hidden.larger = fastest;
        }
    }
    return hidden;
}

void arrivals_match(struct spool *arrivals, struct map *rank_waits, struct map *hidden_by_job)
{
    struct sorter by_name = {.compare = by_time}, by_type = {.compare = by_size};
    for (const struct arrival *one; (one = spool_peek(arrivals)); spool_pop(arrivals))
        sorter_push(&by_name, key_of(one, one->name), one, sizeof *one);
    while (by_name.count) {
        const struct arrival last = match_next(&by_name, rank_waits);
        if (may_hide_wait(&last, rank_waits))
            sorter_push(&by_type, key_of(&last, last.op_type), &last, sizeof last);
    }
    while (by_type.count) {
        const struct hidden_wait hidden = measure_next_type(&by_type);
        if (!hidden.worst.job_rank)
            continue;
        struct hidden_wait *const longest = map_obtain(
            hidden_by_job, (uint64_t)hidden.worst.job_rank->job->number, sizeof *longest);
        if (hidden.ns > longest->ns)
            *longest = hidden;
    }
    sorter_free(&by_name);
    sorter_free(&by_type);
}

bool hidden_wait_report(const struct hidden_wait *hidden, struct job *job,
                        struct findings *findings)
{
    const struct job_rank *const last = hidden->worst.job_rank;
    const double stake_ns =
        last->breakdown_ns > 0 ? fmin(hidden->ns, last->exposed_ns) : hidden->ns;
    if (!matters(findings, stake_ns / RARE_FACTOR, job->span_ns))
        return false;
    struct advice advice = advice_of("slow_rank");
    advice.name = hidden->worst.name;
    advice.cause = TEXT("not_captured");
    advice.stake_ns = advice.time_ns = round_to_int(stake_ns);
    advice.share = share_of(stake_ns, job->span_ns);
    struct buffer text = {0};
    buffer_format(&text, "%s%.200s takes %s on %s", job->label->bytes, hidden->worst.name->bytes,
                  TIME(hidden->worst.ns), job_rank_name(last));
    if (hidden->worst.skew_ns > 0)
        buffer_format(&text, ", the last captured rank to arrive (arrival skew %s)",
                      TIME(hidden->worst.skew_ns));
    buffer_format(&text,
                  ". %.200s has at least as many elements, and takes %s. So the wait is probably "
                  "for a rank that was not captured.%s This is weaker evidence than the peers of "
                  "waits, which this input does not record.",
                  hidden->larger.name->bytes, TIME(hidden->larger.ns),
                  hidden->worst.is_first
                      ? " It is the first collective, so the start of profiling may be the cause."
                      : "");
    advice.text = text_of_buffer(&text);
    buffer_free(&text);
    advice.remedy = TEXT("Collect at level 1 to learn which rank it is, or capture all ranks.");
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, stake_ns);
    return true;
}
