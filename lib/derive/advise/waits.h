/* Who waits for whom: the lag of ranks, waits that point at the links, and exposed time. */
#ifndef DERIVE_ADVISE_WAITS_H
#define DERIVE_ADVISE_WAITS_H

#include "derive/advise/job_rank.h"

/* `waits` holds the times until the jobs are known. */
void waits_add(struct spool *waits, struct job_rank *job_rank, const struct comm_time *time);

/* Empties it into the sums of the ranks and the jobs. */
void waits_compare(struct spool *waits, const struct advise_limits *limits);

/* After that, and after the links have been judged. */
void waits_check(struct job *job, struct findings *findings);

#endif
