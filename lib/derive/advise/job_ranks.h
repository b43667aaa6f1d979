/* Creates a job_rank for each device, and adds up the totals that all rules share. */
#ifndef DERIVE_ADVISE_JOB_RANKS_H
#define DERIVE_ADVISE_JOB_RANKS_H

#include "derive/advise/jobs.h"
#include "model/iteration.h"

/* Zero it and set `jobs`, which owns the job_ranks. */
struct job_ranks {
    struct jobs *jobs;
    int64_t captures;           /* how many were opened */
    struct map without_capture; /* by rank and device */

    /* Of the current capture: */
    const struct capture_context *context;
    struct map by_device;
    struct counted_steps steps;
};

bool job_ranks_reads(uint32_t kind);

void job_ranks_open(struct job_ranks *self, const struct capture_context *context);
void job_ranks_batch(struct job_ranks *self, struct batch *batch);
/* Completes the totals of the capture. */
void job_ranks_close(struct job_ranks *self);
void job_ranks_free(struct job_ranks *self);

/* `rank` is used only if the capture record is missing, as after jq or grep. It may be ABSENT. */
struct job_rank *job_ranks_obtain(struct job_ranks *self, int64_t rank, int64_t device);

#endif
