/* Compares the ranks that do the same work, round by round. */
#ifndef DERIVE_ADVISE_RULES_WAITS_ROUNDS_H
#define DERIVE_ADVISE_RULES_WAITS_ROUNDS_H

#include "derive/advise/rules/waits/chains.h"
#include "derive/advise/rules/waits/groups.h"

/* A rank that waits for one that was not captured is late only by this multiple of its own wait. */
#define LAG_OF_OWN_WAIT 2

/* A zeroed struct is empty and ready to use. */
struct wait_rounds {
    struct map rank_waits;  /* see rank_waits_of() */
    struct map ends_by_job; /* struct chain_ends, by the job's number */
    struct seen_groups groups;

    /* private */
    struct spool parts;
    struct round_rank latest_ops;
};

void wait_rounds_add(struct wait_rounds *rounds, const struct round_rank *part);

/* Sets the lags of the ranks, the wait figures of the jobs, and `ends_by_job`. */
void wait_rounds_compare(struct wait_rounds *rounds, const struct advise_limits *limits);

void wait_rounds_free(struct wait_rounds *rounds);

#endif
