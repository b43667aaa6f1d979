#include "derive/advise/rules/waits/chains.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rules/waits/slow_ranks.h"
#include "model/rank_list.h"

enum { CHAIN_ENDS_MAX = 256 };

#define PEER_OF_WAIT 0.5 /* a peer stands out if it has this share of the wait, */
#define PEER_OF_EVEN 3   /* or so many times an even share */
#define LATER_WAIT_RATIO                                                                           \
    .5 /* algorithms also wait for transfers, but not for longer than those                        \
        */

static const struct round_rank *find_rank(struct like_ranks like, int64_t rank)
{
    for (size_t i = 0; i < like.count; i++) {
        if (like.ranks[i].job_rank->rank == rank)
            return &like.ranks[i];
    }
    return NULL;
}

/* Null if the waits are spread over the peers, as chance spreads them. */
static const struct peer_wait *main_wait(const struct round_rank *one)
{
    const struct wait_total *const total =
        one->bubble_ns > one->in_stage.blocking_ns ? &one->between_stages : &one->in_stage;
    const double share = share_of(total->longest.blocking_ns, total->blocking_ns);
    return share >= PEER_OF_WAIT || share * (double)total->peers >= PEER_OF_EVEN ? &total->longest
                                                                                 : NULL;
}

struct chain_end chain_follow(struct like_ranks like, const struct advise_limits *limits)
{
    const struct round_rank *least = NULL;
    double least_busy_ns = INFINITY; /* of the ranks whose peers are unknown */
    for (const struct round_rank *one = like.ranks; one < like.ranks + like.count; one++) {
        if (!one->in_stage.peers)
            least_busy_ns = fmin(least_busy_ns, one->busy_ns);
        else if (!least || one->wait_ns < least->wait_ns)
            least = one;
    }
    struct chain_end end = {0};
    if (!least)
        return end;
    end.ns = least->wait_ns - fmax(least->busy_ns - least_busy_ns, 0);
    end.exposed_ns = fmin(end.ns, least->in_stage.exposed_ns + least->bubble_ns);
    const double ratio = share_of(end.ns, end.ns + least->transit_ns);
    const bool is_at_start = share_of(least->sync_ns, least->busy_ns) > limits->sync_ratio;
    if (!(end.ns > 0 && ratio > limits->wait_ratio && (is_at_start || ratio > LATER_WAIT_RATIO)))
        return end;
    const struct round_rank *one = least;
    for (size_t hops = 0; one && hops < like.count; hops++) {
        const struct peer_wait *const wait = main_wait(one);
        if (!wait)
            break;
        if (wait->peer == ABSENT || !map_get(&one->job_rank->job->by_rank, (uint64_t)wait->peer)) {
            end.waiter = one->job_rank;
            end.wait = *wait;
            break;
        }
        one = find_rank(like, wait->peer);
    }
    return end;
}

static bool is_same_peer(const struct peer_wait *a, const struct peer_wait *b)
{
    return a->peer == b->peer && (a->peer != ABSENT || (a->group == b->group && a->dst == b->dst));
}

void chain_ends_add(struct chain_ends *sums, const struct chain_end *end)
{
    for (struct chain_end *sum = sums->ends; sum < sums->ends + sums->count; sum++) {
        if (is_same_peer(&sum->wait, &end->wait)) {
            sum->ns += end->ns;
            return;
        }
    }
    if (sums->count < CHAIN_ENDS_MAX)
        *APPEND(sums->ends, sums->count) = *end;
}

static const char *peer_name(const struct peer_wait *wait)
{
    if (wait->peer != ABSENT)
        return text_format("rank %" PRId64, wait->peer)->bytes;
    return text_format("member %" PRId64 " of group %.200s", wait->dst, text_or(wait->group, "?"))
        ->bytes;
}

const struct peer_wait *describe_waiters(const struct job *job, struct map *rank_waits,
                                         const struct peer_wait *like, struct buffer *text)
{
    struct waiter {
        const struct job_rank *job_rank;
        const struct peer_wait *wait;
    } first = {0}, second = {0};
    int64_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct peer_wait *const waits = rank_waits_of(rank_waits, job->job_ranks[i])->longest;
        size_t at = 0;
        while (at < LONGEST_WAITS && !(waits[at].late_ops && is_same_peer(&waits[at], like)))
            at++;
        if (at == LONGEST_WAITS)
            continue;
        count++;
        const struct waiter waiter = {job->job_ranks[i], &waits[at]};
        if (!first.wait || waiter.wait->time_ns > first.wait->time_ns) {
            second = first;
            first = waiter;
        } else if (!second.wait || waiter.wait->time_ns > second.wait->time_ns) {
            second = waiter;
        }
    }
    if (!first.wait)
        return NULL;
    buffer_format(text, "In the run, %s waits %s", job_rank_name(first.job_rank),
                  TIME(first.wait->time_ns));
    if (second.wait)
        buffer_format(text, " and %s waits %s", job_rank_name(second.job_rank),
                      TIME(second.wait->time_ns));
    buffer_format(text, " for %s", peer_name(like));
    if (count > 2)
        buffer_format(text, " (%" PRId64 " ranks wait for it)", count);
    return first.wait;
}

static int by_wait(const void *left, const void *right)
{
    const struct chain_end *const a = left, *const b = right;
    if (a->ns != b->ns)
        return a->ns > b->ns ? -1 : 1;
    return (a->wait.peer > b->wait.peer) - (a->wait.peer < b->wait.peer);
}

static void describe_other_ends(const struct chain_ends *sums, struct buffer *text)
{
    struct rank_list others = {0};
    for (const struct chain_end *end = sums->ends + 1; end < sums->ends + sums->count; end++) {
        if (end->wait.peer != ABSENT && end->ns >= PEER_OF_WAIT * sums->ends->ns)
            rank_list_add(&others, end->wait.peer, end->wait.peer);
    }
    if (others.count)
        buffer_format(text, " Other waits lead to rank%s %s, also not captured.",
                      plural_suffix(others.count), buffer_string(&others.text));
    buffer_free(&others.text);
}

bool chain_ends_report(struct chain_ends *sums, struct job *job, struct map *rank_waits,
                       struct findings *findings)
{
    if (!sums->count || !matters(findings, sums->exposed_ns / RARE_FACTOR, job->span_ns))
        return false;
    qsort(sums->ends, sums->count, sizeof *sums->ends, by_wait);
    const struct chain_end *const end = sums->ends;
    const char *const name = peer_name(&end->wait);
    struct advice advice = advice_on_lateness(job, sums->rounds, sums->exposed_ns);
    advice.rank = end->wait.peer;
    advice.cause = TEXT("not_captured");

    struct buffer text = {0};
    buffer_add_string(&text, job->label->bytes);
    const struct peer_wait *const wait = describe_waiters(job, rank_waits, &end->wait, &text);
    if (!wait)
        buffer_format(&text, "The waits of %s lead to %s", job_rank_name(end->waiter), name);
    buffer_format(&text, ", which was not captured. The cause is %s, or a rank that it waits for.",
                  name);
    describe_other_ends(sums, &text);
    describe_rounds(job, sums->rounds, sums->first_round, &text);
    if (wait) {
        advice.time_ns = round_to_int(wait->time_ns);
        advice.share = share_of(wait->time_ns, job->span_ns);
        describe_collectives(job, wait->late_ops, wait->ops, wait->first_ns, wait->time_ns, &text);
        if (2 * wait->sync_ns < wait->time_ns)
            buffer_add_string(&text, " Most of the wait comes after transfers have begun, so a "
                                     "slow link is also possible.");
    }
    advice.text = text_of_buffer(&text);
    buffer_free(&text);
    advice.remedy = text_format("Capture %s too, or all ranks, for several steps.%s", name,
                                end->wait.peer == ABSENT
                                    ? " With profiler_metadata.json, its rank in the job is known."
                                    : "");
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, sums->exposed_ns);
    return true;
}
