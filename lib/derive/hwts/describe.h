/* What a launch, and the calls around it, say about a task. */
#ifndef DERIVE_HWTS_DESCRIBE_H
#define DERIVE_HWTS_DESCRIBE_H

#include "derive/hwts/state.h"

/* Whether the launch stands for the task of that context, and not for its outer task or a sibling.
 */
bool launch_covers(const struct launched *launch, int64_t context);

/* Fills in the host's fields. `level` is the capture's. */
void describe_task(struct task *task, const struct launched *launch, int64_t level);

/* How many blocks run on the second kind of core. */
int64_t launch_mix_blocks(const struct launched *launch, int64_t level);

#endif
