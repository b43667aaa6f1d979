/* Sums the waits of the whole run for each pair of ranks, and for each rank that is waited for. */
#include "base/memory.h"
#include "derive/html/bounded.h"
#include "derive/html/details/keyed_sums.h"
#include "derive/html/details/reducer.h"

struct wait_sums {
    struct keyed_sums pairs, peers;
    struct wait_summary *summary;
};

static void merge(void *into, const void *from)
{
    struct rank_wait *const sum = into, earlier = *sum;
    *sum = *(const struct rank_wait *)from;
    sum->blocking_ns = add_clamped(sum->blocking_ns, earlier.blocking_ns);
    sum->exposed_ns = add_clamped(sum->exposed_ns, earlier.exposed_ns);
    sum->send_receive_ns = add_clamped(sum->send_receive_ns, earlier.send_receive_ns);
    sum->waiters += earlier.waiters;
}

static void add_sum(struct keyed_sums *sums, uint64_t key, const struct rank_wait *wait)
{
    sums->item_size = sizeof *wait;
    sums->merge = merge;
    key = key_with_int(key, wait->peer);
    if (wait->peer == ABSENT)
        key = key_with_int(key_with_text(key, wait->group), wait->dst);
    keyed_sums_add(sums, key, wait);
}

static void add_wait(void *state, const struct detail_input *input, const struct record *record)
{
    const struct comm_wait *const wait = as_comm_wait(record);
    if (!text_is(wait->scope, "run") || wait->blocking_ns <= 0)
        return;
    const struct rank_wait pair = {.rank = or_else(wait->rank, input->context->capture->rank),
                                   .peer = wait->peer,
                                   .group = wait->group,
                                   .dst = wait->dst,
                                   .blocking_ns = wait->blocking_ns,
                                   .exposed_ns = MAX(wait->exposed_ns, 0),
                                   .send_receive_ns =
                                       wait->is_send_receive == true ? wait->blocking_ns : 0};
    struct wait_summary *const summary = &input->details->waits;
    summary->last_rank = MAX(summary->last_rank, MAX(pair.rank, pair.peer));
    add_sum(&((struct wait_sums *)state)->pairs,
            (uint64_t)or_else(pair.rank, -1 - MAX(wait->device, 0)), &pair);
}

static double exposed_time(const void *wait)
{
    return (double)((const struct rank_wait *)wait)->exposed_ns;
}

static void take_pair(void *state, const void *item)
{
    struct wait_sums *const self = state;
    struct wait_summary *const summary = self->summary;
    struct rank_wait pair = *(const struct rank_wait *)item;
    pair.waiters = 1;
    top_add(TOP_LIST(summary->pairs, exposed_time), summary->pair_count++, &pair);
    add_sum(&self->peers, 0, &pair);
    if (pair.rank < 0 || pair.peer < 0)
        return;
    struct rank_wait *const cell =
        &summary->cells[pair.rank / summary->ranks_per_cell][pair.peer / summary->ranks_per_cell];
    if (!cell->waiters || pair.exposed_ns > cell->exposed_ns)
        *cell = pair;
    summary->placed_pairs++;
    summary->longest_ns = MAX(summary->longest_ns, pair.exposed_ns);
}

static void take_peer(void *state, const void *peer)
{
    struct wait_summary *const summary = state;
    top_add(TOP_LIST(summary->peers, exposed_time), summary->peer_count++, peer);
}

static void finish(void *state, struct report_details *details)
{
    struct wait_sums *const self = state;
    self->summary = &details->waits;
    self->summary->ranks_per_cell = self->summary->last_rank / REPORT_WAIT_SIDE + 1;
    keyed_sums_drain(&self->pairs, take_pair, self);
    keyed_sums_drain(&self->peers, take_peer, self->summary);
}

const struct detail_reducer wait_reducer = {
    .state_size = sizeof(struct wait_sums), .add = {[KIND_COMM_WAIT] = add_wait}, .finish = finish};
