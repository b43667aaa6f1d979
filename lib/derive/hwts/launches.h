/* The host's side of the join. It keeps each launch until no device task can need it. */
#ifndef DERIVE_HWTS_LAUNCHES_H
#define DERIVE_HWTS_LAUNCHES_H

#include "derive/hwts/state.h"

/* How much earlier than its launch a task commonly seems to start, because the clocks differ. */
#define CLOCK_ERROR_NS NS_PER_MS

void launches_add(struct joining *joining, const struct launch *record);

/* Returns the launch of a task that starts at that time, or null. */
struct launched *launches_find(struct joining *joining, struct task_stream *stream, int64_t task,
                               int64_t start_ns);

/* A task holds its launch from its start to its end. A subtask does not count as a run. */
void launch_hold(struct joining *joining, struct launched *launch, bool is_run);
void launch_drop(struct joining *joining, struct launched *launch);

/* The device has destroyed the stream, so no graph of an earlier batch will be replayed. */
void launches_drop_graphs(struct joining *joining, struct task_stream *stream, int64_t time_ns);

/* Counts the launches that never ran. No task may still be running. */
void launches_free(struct joining *joining);

#endif
