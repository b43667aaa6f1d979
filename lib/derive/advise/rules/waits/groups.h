/* Maps the ranks of a communication group to the ranks of the job. */
#ifndef DERIVE_ADVISE_RULES_WAITS_GROUPS_H
#define DERIVE_ADVISE_RULES_WAITS_GROUPS_H

#include "derive/advise/rules/waits/rank_waits.h"
#include "stream/capture_context.h"

/* What the captured ranks show of the groups that no metadata describes. Zero it to begin. */
struct seen_groups {
    struct group_member *members;
    size_t count;
    struct map facts;
};

void seen_groups_add(struct seen_groups *groups, const struct job_rank *job_rank,
                     const struct comm_wait *wait);

/* Call it once, when each rank knows its job. */
void seen_groups_prepare(struct seen_groups *groups);

/* Sets the peer of a wait to a rank of the job, or to ABSENT if that cannot be known. */
void seen_groups_resolve(const struct seen_groups *groups, const struct job *job,
                         struct peer_wait *wait);

void seen_groups_free(struct seen_groups *groups);

/*
 * Whether an op is between pipeline stages: a send or receive of the pipeline, or a collective of a
 * group that has ranks of several stages.
 */
bool group_joins_stages(const struct capture_context *context, const struct parallel_group *group,
                        bool is_send_receive);
bool op_joins_stages(const struct capture_context *context, const struct comm_time *op);

#endif
