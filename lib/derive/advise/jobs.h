/* Groups ranks into jobs, and reports flaws of the input. Zeroed is empty and ready. */
#ifndef DERIVE_ADVISE_JOBS_H
#define DERIVE_ADVISE_JOBS_H

#include "derive/advise/job_rank.h"

struct jobs {
    struct job_rank **job_ranks;
    size_t rank_count;
    struct job **items;
    size_t count;
    bool lacks_ranks; /* a job has several ranks, and not all */
};

struct job_rank *jobs_add_rank(struct jobs *jobs, const struct capture_context *context,
                               int64_t device);

/* Call it after the last capture. */
void jobs_form(struct jobs *jobs, struct findings *findings);
void jobs_free(struct jobs *jobs);

/* A flaw of the input: both a finding and a message on stderr. */
void report_input(struct findings *findings, const char *rule, int64_t count,
                  const struct text *text);

#endif
