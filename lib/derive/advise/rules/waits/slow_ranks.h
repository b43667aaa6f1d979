/* Names the captured ranks that the others wait for, and says why they are late. */
#ifndef DERIVE_ADVISE_RULES_WAITS_SLOW_RANKS_H
#define DERIVE_ADVISE_RULES_WAITS_SLOW_RANKS_H

#include "derive/advise/rules/waits/rank_waits.h"

/*
 * Needs each rank's lag, and ignores one below `least_ns`. Returns the number of slow ranks; it may
 * report fewer.
 */
int64_t slow_ranks_check(struct job *job, struct map *rank_waits, double least_ns,
                         struct findings *findings);

bool is_late_in_most_rounds(const struct job *job, const struct lag *lag);

/* Begins a finding: late_once for a rank that is late in one of several rounds, else slow_rank. */
struct advice advice_on_lateness(const struct job *job, int64_t late_rounds, double stake_ns);

/* Each adds sentences that say how often a rank is late. */
void describe_rounds(const struct job *job, int64_t late_rounds, int64_t first_late_round,
                     struct buffer *text);
void describe_collectives(const struct job *job, int64_t late, int64_t count, double first_ns,
                          double total_ns, struct buffer *text);

/* Sorts the values. */
double upper_median(double *values, size_t count);

#endif
