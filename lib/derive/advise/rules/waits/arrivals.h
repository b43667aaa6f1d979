/*
 * Matches the collectives across ranks. All ranks leave a collective together, so the rank with the
 * shortest time arrived last. This needs only starts and ends, and no common clock.
 */
#ifndef DERIVE_ADVISE_RULES_WAITS_ARRIVALS_H
#define DERIVE_ADVISE_RULES_WAITS_ARRIVALS_H

#include "derive/advise/rules/waits/rank_waits.h"

/* One collective on one rank. */
struct arrival {
    const struct job_rank *job_rank;
    const struct text *name, *op_type, *group;
    int64_t count;
    bool is_first; /* of its rank */
    double ns;
    double skew_ns; /* set by arrivals_match() */
};

/* The time by which collectives are too long for their size even on the last captured rank. */
struct hidden_wait {
    double ns;
    struct arrival worst, larger; /* `larger` has at least as many elements */
};

/*
 * Empties the spool of struct arrival. Sets the arrivals of each rank, and puts a struct
 * hidden_wait in `hidden_by_job` under the number of each job that has one.
 */
void arrivals_match(struct spool *arrivals, struct map *rank_waits, struct map *hidden_by_job);

/* Returns whether it made a finding. */
bool hidden_wait_report(const struct hidden_wait *hidden, struct job *job,
                        struct findings *findings);

#endif
