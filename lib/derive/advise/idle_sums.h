/* Adds up one device's `idle_time` records over all steps, for the rules about idle time. */
#ifndef DERIVE_ADVISE_IDLE_SUMS_H
#define DERIVE_ADVISE_IDLE_SUMS_H

#include "derive/advise/rule.h"

#define IDLE_SHARE_MIN                                                                             \
    0.1 /* of the run. Every run has many short waits, which matter from here.                     \
         */

/* The steady state as the budget has it, so that shares of idle time agree with the budget's. */
static inline double idle_span_ns(const struct job_rank *job_rank)
{
    const double pause_ns = job_rank_run_ns(job_rank) - job_rank_span_ns(job_rank);
    return job_rank->breakdown_ns > pause_ns ? job_rank->breakdown_ns - pause_ns
                                             : job_rank_span_ns(job_rank);
}

/* A zeroed sum is empty. */
struct idle_sum {
    double ns;
    int64_t count;
    struct idle_time longest; /* the record with the longest wait */
};

void idle_sum_add(struct idle_sum *sum, const struct idle_time *idle);

/* A finding whose stake is the sum. Its share is of `span_ns`. */
struct advice idle_sum_advice(const struct idle_sum *sum, const struct job_rank *job_rank,
                              const char *rule, double span_ns);

/* "rank 3 idle for 5 ms, 20% of the run, in 7 gaps" */
const char *idle_sum_phrase(const struct idle_sum *sum, const struct job_rank *job_rank);

/* The op after the longest wait, for a sentence. */
static inline const char *idle_sum_next(const struct idle_sum *sum)
{
    return text_or(sum->longest.next, "an op without a name");
}

/* Whether the capture is a summary that already has the findings about its devices. */
static inline bool has_device_findings(const struct rule_run *run)
{
    return run->has_kind[KIND_ADVICE] && !run->has_kind[KIND_TASK] && !run->has_kind[KIND_GAP];
}

#endif
