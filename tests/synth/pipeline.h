/*
 * A job with pipeline stages. Ranks are numbered stage by stage, and the ranks of a stage are
 * data-parallel. Each rank gets a *_ascend_pt folder with profiler_metadata.json.
 */
#ifndef SYNTH_PIPELINE_H
#define SYNTH_PIPELINE_H

#include "collective.h"

struct pipeline {
    int64_t ranks, stages;
    bool lacks_metadata;
    enum algorithm algorithm;

    /* The fault. Each of the first three is ABSENT if there is none. */
    int64_t heavy_stage, slow_rank, late_rank;
    int64_t compute_percent, delay_ns;
};

static inline int64_t pipeline_stage_of(const struct pipeline *pipeline, int64_t rank)
{
    return rank / (pipeline->ranks / pipeline->stages);
}

/* Makes the rank's folder and its small files. Returns its path, to free(). */
char *pipeline_make_folder(const struct pipeline *pipeline, const struct settings *settings);

/* Runs all steps of the rank that the communicator belongs to. */
void pipeline_run(const struct pipeline *pipeline, struct communicator *communicator);

#endif
