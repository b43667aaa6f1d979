/* Describes a task from its launch and from the calls around that launch. */
#ifndef DERIVE_HWTS_DESCRIBE_H
#define DERIVE_HWTS_DESCRIBE_H

#include "derive/hwts/state.h"

/*
 * Returns whether the launch is for the task of that context, not for its outer task or a sibling.
 */
bool launch_covers(const struct launched *launch, int64_t context);

/* Fills in the host's fields. `level` is the capture's. */
void describe_task(struct task *task, const struct launched *launch, int64_t level);

/* Returns the number of blocks that run on the second kind of core. */
int64_t launch_mix_blocks(const struct launched *launch, int64_t level);

#endif
