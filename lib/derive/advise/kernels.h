/* What holds the ops of one device back, by type: a pipe of the AI cores, or the AI CPU. */
#ifndef DERIVE_ADVISE_KERNELS_H
#define DERIVE_ADVISE_KERNELS_H

#include "derive/advise/job_rank.h"

enum { PIPE_FIELDS_MAX = 64 };

/* Where tasks have the ratios of their pipes. Look again for each batch. */
struct pipe_fields {
    uint32_t core_times[2];
    size_t count;
    struct pipe_field {
        uint32_t slot, pipe;
    } items[PIPE_FIELDS_MAX];
};

void pipe_fields_find(struct pipe_fields *fields);

/* For one capture. Zeroed is empty and ready. */
struct kernels {
    struct map sums;
    struct sorter spilled;
};

void kernels_add(struct kernels *kernels, const struct job_rank *job_rank, const struct task *task,
                 const struct pipe_fields *fields);

/* Leaves it empty. */
void kernels_check(struct kernels *kernels, struct findings *findings);

#endif
