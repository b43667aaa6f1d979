/* Finds the pipeline stages of ranks whose captures do not state them. */
#ifndef DERIVE_ADVISE_RULES_COMMUNICATION_PIPELINE_STAGES_H
#define DERIVE_ADVISE_RULES_COMMUNICATION_PIPELINE_STAGES_H

#include "derive/advise/job_rank.h"

/* A rank's sends and receives between stages. Zero it and set `job_rank`. */
struct stage_traffic {
    struct job_rank *job_rank;
    double bubble_ns;

    /* private */
    struct map groups; /* the set of those that the ops ran in */
    bool has_ops;
    int64_t iteration;
    double first_ns, last_ns, latest_ns; /* sums over steps, of their first and their last op */
    double longest_later_ns;             /* of the ops that are not the first of a step */
};

/* Ops must come in time order. */
void stage_traffic_add(struct stage_traffic *traffic, const struct comm_time *op);
void stage_traffic_free(void *traffic);

/* Sets `stage` in the job's ranks where it can. `traffic` is by the address of the job_rank. */
void pipeline_stages_find(struct job *job, const struct map *traffic);

#endif
