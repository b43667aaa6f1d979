/*
 * Compares suspect SDMA transfers with normal ones of the same class: the same operation and type
 * of link, and a size with the same highest bit. Bandwidth depends on all of those.
 */
#ifndef DERIVE_ADVISE_RULES_COMMUNICATION_TRANSFER_CLASSES_H
#define DERIVE_ADVISE_RULES_COMMUNICATION_TRANSFER_CLASSES_H

#include "derive/advise/rule.h"

#define NEEDS_COMM_TASKS "collect at level 1, and give the raw data or the timeline"

struct transfers {
    int64_t count;
    double bytes, time_ns;
};

/* One transfer between two chips. */
struct sdma_transfer {
    uint64_t class;
    double bytes, time_ns;
};

struct transfer_comparison {
    struct transfers suspect;  /* all of them */
    struct transfers compared; /* those whose class also has normal ones */
    double expected_ns;        /* what the compared ones would take at the normal bandwidth */
};

/* Whether the capture communicates, but does not have the single transfers. */
static inline bool lacks_transfers(const struct rule_run *run)
{
    return run->has_kind[KIND_COMM_OP] &&
           (!run->has_kind[KIND_COMM_TASK] || run->context->capture->level == 0);
}

/* False if the task is no such transfer. */
bool sdma_transfer_of(const struct comm_task *task, struct sdma_transfer *transfer);

/* `classes` starts zeroed. */
void transfer_classes_add(struct map *classes, const struct sdma_transfer *transfer,
                          bool is_suspect);

/* Also frees the classes. */
struct transfer_comparison transfer_classes_compare(struct map *classes);

/* The time that the rank would save if the compared transfers were normal. */
double transfer_stake_ns(const struct transfer_comparison *comparison,
                         const struct job_rank *job_rank);

/* Planes run side by side, so less time passes than their transfers add up to. */
static inline double wall_time_ns(const struct job_rank *job_rank, double transfers_ns)
{
    return transfers_ns *
           (job_rank->transit_ns > 0 ? fmin(job_rank->transit_ns / job_rank->links_ns, 1) : 1);
}

#endif
