/* What ranks are compared by. A round is one iteration, or the whole run if a rank has none. */
#ifndef DERIVE_ADVISE_RULES_WAITS_RANK_WAITS_H
#define DERIVE_ADVISE_RULES_WAITS_RANK_WAITS_H

#include "derive/advise/job_rank.h"

#define RARE_FACTOR 5 /* times --min-share, for weak signs: every rank is sometimes late */

/* The figures of a comm_wait record. */
struct peer_wait {
    const struct text *group;
    int64_t dst, peer, ops, late_ops;
    bool is_peer_stated; /* by the job's metadata, and not inferred */
    double time_ns, sync_ns, blocking_ns, exposed_ns, first_ns;
};

/* The sum of some comm_wait records. */
struct wait_total {
    int64_t peers;
    double sync_ns, blocking_ns, exposed_ns;
    struct peer_wait longest;
};

/* One rank's communication in one round, or a part of that. */
struct round_rank {
    struct job_rank *job_rank;
    int64_t model, iteration;
    uint64_t work_key;
    enum { FROM_OPS, FROM_ITERATION_SUM, FROM_RUN_SUM } source;

    double ops, busy_ns, bubble_ns;                  /* of its ops; a bubble is between stages */
    double summed_ops, wait_ns, sync_ns, transit_ns; /* at first, of the main plane only */
    struct wait_total in_stage, between_stages;
};

/* The ranks of a round that do the same work. */
struct like_ranks {
    struct round_rank *ranks;
    size_t count;
};

/* When a rank arrived at the collectives that it shares with other captured ranks. */
struct arrivals {
    int64_t collectives, late;
    double skew_ns, first_skew_ns; /* longest_ns - shortest_ns, where it was late */
};

enum { LONGEST_WAITS = 4 };

/* What is kept of a rank for the whole run. */
struct rank_waits {
    bool sends;
    const struct text *largest_op; /* the name of its largest collective */
    int64_t largest_count;
    struct peer_wait longest[LONGEST_WAITS]; /* by blocking_ns; unused ones have no ops */
    struct arrivals arrivals;
    int64_t first_late_round; /* counted from 1 */
};

static inline struct rank_waits *rank_waits_of(struct map *by_job_rank,
                                               const struct job_rank *job_rank)
{
    return map_obtain(by_job_rank, (uintptr_t)job_rank, sizeof(struct rank_waits));
}

/* It sends and receives, but its capture does not say in which pipeline stage it is. */
static inline bool stage_is_unknown(struct map *by_job_rank, const struct job_rank *job_rank)
{
    return job_rank->stage == ABSENT && job_rank->pp_size != 1 &&
           rank_waits_of(by_job_rank, job_rank)->sends;
}

/*
 * Equal for ranks that do the same work. Where the stages are unknown, these are the ranks that
 * share their largest collective.
 */
static inline uint64_t work_key(struct map *by_job_rank, const struct job_rank *job_rank)
{
    if (!stage_is_unknown(by_job_rank, job_rank))
        return (uint64_t)job_rank->stage;
    const struct text *const name = rank_waits_of(by_job_rank, job_rank)->largest_op;
    return name ? name->hash : hash_word((uint64_t)job_rank->rank);
}

#endif
