/*
 * One device of one capture, as a rank of a job: the totals that are kept after its capture.
 * Sums are doubles, because no input can overflow those.
 */
#ifndef DERIVE_ADVISE_JOB_RANK_H
#define DERIVE_ADVISE_JOB_RANK_H

#include "derive/advise/findings.h"

/* What can explain why a rank is late. The first three measure compute, the best one first. */
enum workload { WORK_BREAKDOWN, WORK_TASKS, WORK_FP_BP, WORK_DATA, WORK_IDLE, WORKS };

/* How long the others waited for a rank. */
struct lag {
    double ns;
    int64_t rounds;
    double wait_ratio, sync_ratio; /* the highest in those rounds */
};

struct job_rank {
    const struct text *capture;
    int64_t capture_number, origin_ns;
    int64_t device, rank; /* without a rank of its own, the device's number */
    bool has_rank, communicates, is_gpu;
    struct job *job; /* null if it is in none */
    int64_t stage;   /* of the pipeline, or ABSENT. Compare only ranks whose stages are equal. */
    int64_t world_size, pp_size; /* as the capture states them, or ABSENT */

    int64_t first_ns, last_ns, iterations;
    double work_ns[WORKS];
    int64_t work_count[WORKS]; /* of the records that were added up */
    double exposed_ns, breakdown_ns;
    double pause_ns; /* idle in one-time pauses */

    int64_t ops, group_size;
    int64_t peers_end;            /* one more than the highest rank that it waits for */
    bool has_steps, lacks_detail; /* of its communication */
    double transit_ns, links_ns;  /* on the main plane; added up over all planes */

    struct lag lag;
    struct lag shortfall; /* either lag, or the rank has less to send */
};

struct job {
    int64_t number;
    struct job_rank **job_ranks; /* sorted by rank */
    size_t count;
    struct map by_rank;
    bool has_steps; /* true of all ranks */
    double span_ns;
    const struct text *label; /* starts its sentences; empty for a single job */

    /* Waits, over the rounds in which ranks are compared: iterations, or the whole run. */
    int64_t rounds, held_rounds, link_rounds;
    double wait_ratio, sync_ratio; /* of the rank that waited most in any round */
    double link_wait_ns;           /* the wait in rounds that no late rank explains */

    double explained_ns; /* the stake of the ranks and links that were blamed */
    bool has_slow_link;
};

static inline double job_rank_run_ns(const struct job_rank *job_rank)
{
    return job_rank->first_ns == ABSENT ? 0
                                        : (double)job_rank->last_ns - (double)job_rank->first_ns;
}

/* The steady state: the run without its one-time pauses. Findings are judged against it. */
static inline double job_rank_span_ns(const struct job_rank *job_rank)
{
    return fmax(job_rank_run_ns(job_rank) - job_rank->pause_ns, 0);
}

/* What a sentence calls that time. */
static inline const char *job_rank_span_name(const struct job_rank *job_rank)
{
    return job_rank->pause_ns > 0 ? "steady state" : "run";
}

/* An advice with the rank and device filled in. */
static inline struct advice advice_about(const struct job_rank *job_rank, const char *rule)
{
    struct advice advice = advice_of(rule);
    advice.rank = job_rank->has_rank ? job_rank->rank : ABSENT;
    advice.device = job_rank->device;
    return advice;
}

/* "rank 3", or "device 0" if it has no rank. */
const char *job_rank_name(const struct job_rank *job_rank);

/* Whether its communication ops may include waits for a rank that the input does not have. */
static inline bool job_rank_may_wait_unseen(const struct job_rank *job_rank)
{
    const int64_t size = or_else(job_rank->world_size, job_rank->group_size);
    return job_rank->lacks_detail && (size <= 0 || size > (int64_t)job_rank->job->count);
}

#endif
