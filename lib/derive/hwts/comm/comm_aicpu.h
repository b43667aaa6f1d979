/*
 * Communication that is expanded on the device. The host launches only a kernel on the AI CPU,
 * which issues the tasks on streams of the group and describes them itself. They belong to the
 * oldest op of that group whose last task has not ended; in MC2, which names no last task, to the
 * kernel that is running.
 */
#ifndef DERIVE_HWTS_COMM_COMM_AICPU_H
#define DERIVE_HWTS_COMM_COMM_AICPU_H

#include "derive/hwts/state.h"

/* Takes any record of the host's queue; it wants comm_stream, and the AI CPU's comm_info. */
void aicpu_add(struct joining *joining, const struct record *record);
void aicpu_expand(struct joining *joining, const struct comm_expansion *expansion);

bool aicpu_drives_comm(struct joining *joining, const struct launched *launch);

void aicpu_kernel_starts(struct joining *joining, const struct running *kernel);
void aicpu_kernel_ends(struct joining *joining, const struct running *kernel, struct task *task);
void aicpu_kernel_leaves(struct joining *joining, const struct running *kernel);

/* For a task that the host did not launch. True if it ran on a stream of a group. */
bool aicpu_task_ends(struct joining *joining, const struct running *running,
                     const struct task *task);

/* Stops waiting for the last task of ops that have been quiet since that time. */
void aicpu_give_up(struct joining *joining, int64_t quiet_since_ns);
void aicpu_close(struct joining *joining);

#endif
