/* The communication groups of a job, and what they are used for. */
#ifndef MODEL_PARALLEL_H
#define MODEL_PARALLEL_H

#include "stream/capture_context.h"

/*
 * Returns the capture's group with that name or hash, or a blank one. Exports often have the hash
 * in place of the name, so give both if both are known. Either may be null.
 */
const struct parallel_group *parallel_group_find(const struct capture_context *context,
                                                 const struct text *group,
                                                 const struct text *group_id);

/* Turns a rank within the group into a rank of the job. Returns ABSENT if that is not known. */
int64_t parallel_group_member(const struct parallel_group *group, int64_t group_rank);

/* The last three digits of the group's hash: hcom_allReduce__483_1_1 gives 483. May be null. */
const struct text *comm_group_digits(const struct text *op_name);

/* Fills in what the op lacks and its parallel_group has. */
void comm_op_label(struct comm_op *op, const struct capture_context *context);

/* Whether the op's name is that of a send, a receive, or a batch of them. */
bool comm_is_point_to_point(const struct text *op_name);

/*
 * Whether the time of an op is pipeline bubble: it is a send or a receive between stages. The
 * arguments are fields of a comm_op or a comm_time. Without a label, every send and receive counts,
 * unless the job is known to have one stage.
 */
bool comm_is_bubble(const struct capture *capture, const struct text *op_name,
                    const struct text *parallelism);

#endif
