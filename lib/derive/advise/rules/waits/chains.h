/*
 * Follows the waits from rank to rank. If even the captured rank that waits least waits long, and
 * its chain of waits leaves the captured ranks, then the cause is where it leaves, or behind that.
 */
#ifndef DERIVE_ADVISE_RULES_WAITS_CHAINS_H
#define DERIVE_ADVISE_RULES_WAITS_CHAINS_H

#include "derive/advise/rules/waits/rank_waits.h"

struct chain_end {
    const struct job_rank *waiter; /* the last captured rank; null if the chain does not leave */
    struct peer_wait wait;         /* of that rank */
    double ns, exposed_ns;         /* how long every captured rank waits */
};

/* The chain ends of one job, summed by peer. Zero it to begin. */
struct chain_ends {
    struct chain_end *ends;
    size_t count;
    int64_t rounds, first_round;
    double exposed_ns;
};

struct chain_end chain_follow(struct like_ranks like, const struct advise_limits *limits);

void chain_ends_add(struct chain_ends *sums, const struct chain_end *end);

/* Returns whether it made a finding. */
bool chain_ends_report(struct chain_ends *sums, struct job *job, struct map *rank_waits,
                       struct findings *findings);

/*
 * Adds the sentence "Ranks A and B wait X and Y for ...", without its full stop, for the two ranks
 * that wait longest for the peer of `like`. Returns the longest wait, or null if it added nothing.
 */
const struct peer_wait *describe_waiters(const struct job *job, struct map *rank_waits,
                                         const struct peer_wait *like, struct buffer *text);

#endif
