/*
 * Handles communication that is expanded on the device. The host launches only one AI CPU kernel.
 * That kernel issues the tasks on the group's streams, and describes them. The tasks belong to the
 * group's oldest op whose last task has not ended. MC2 does not name a last task, so there they
 * belong to the running kernel.
 */
#ifndef DERIVE_HWTS_COMM_COMM_AICPU_H
#define DERIVE_HWTS_COMM_COMM_AICPU_H

#include "derive/hwts/state.h"

/* Accepts any record of the host's queue. Uses only comm_stream and the AI CPU's comm_info. */
void aicpu_add(struct joining *joining, const struct record *record);
void aicpu_expand(struct joining *joining, const struct comm_expansion *expansion);

bool aicpu_drives_comm(struct joining *joining, const struct launched *launch);

void aicpu_kernel_starts(struct joining *joining, const struct running *kernel);
void aicpu_kernel_ends(struct joining *joining, const struct running *kernel, struct task *task);
void aicpu_kernel_leaves(struct joining *joining, const struct running *kernel);

/* Handles a task that the host did not launch. Returns true if it ran on a stream of a group. */
bool aicpu_task_ends(struct joining *joining, const struct running *running,
                     const struct task *task);

/* Stops waiting for the last task of ops that have had no activity since that time. */
void aicpu_give_up(struct joining *joining, int64_t quiet_since_ns);
void aicpu_close(struct joining *joining);

#endif
