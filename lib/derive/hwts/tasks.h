/* The device's side of the join: starts wait for their ends, and gather counters meanwhile. */
#ifndef DERIVE_HWTS_TASKS_H
#define DERIVE_HWTS_TASKS_H

#include "derive/hwts/state.h"

/* The running task that a subtask starts in; null if there is none, or not for certain. */
const struct running *tasks_outer(const struct task_stream *stream, const struct log *log);

/* `launch` may be null. */
void tasks_start(struct joining *joining, struct task_stream *stream, const struct log *log,
                 int64_t batch, struct launched *launch);
void tasks_set_blocks(struct joining *joining, const struct block_count *count);
void tasks_name_aicpu(struct joining *joining, const struct record *record);
void tasks_end(struct joining *joining, const struct log *log);
void tasks_count(struct joining *joining, const struct counters *counters);

/* The earliest start that may yet become a task, or INT64_MAX. Gives up on hopeless ones. */
int64_t tasks_earliest_open(struct joining *joining, int64_t now_ns);

/* Counts those that never ended. */
void tasks_free(struct joining *joining);

#endif
