/* Names the ranks that the others wait for, and says why they are late. */
#ifndef DERIVE_ADVISE_RULES_SLOW_RANKS_H
#define DERIVE_ADVISE_RULES_SLOW_RANKS_H

#include "derive/advise/job_rank.h"

/* Needs each rank's lag. Returns the number of slow ranks; it may report fewer. */
int64_t slow_ranks_check(struct job *job, struct findings *findings);

/* Sorts the values. */
double upper_median(double *values, size_t count);

#endif
