/* The device's side of the join. Each start waits for its end, and collects counters until then. */
#ifndef DERIVE_HWTS_TASKS_H
#define DERIVE_HWTS_TASKS_H

#include "derive/hwts/state.h"

/*
 * Returns the running task in which a subtask starts, or null if there is none or it is uncertain.
 */
const struct running *tasks_outer(const struct task_stream *stream, const struct log *log);

/* `launch` may be null. */
void tasks_start(struct joining *joining, struct task_stream *stream, const struct log *log,
                 int64_t batch, struct launched *launch);
void tasks_set_blocks(struct joining *joining, const struct block_count *count);
void tasks_name_aicpu(struct joining *joining, const struct record *record);
void tasks_end(struct joining *joining, const struct log *log);
void tasks_count(struct joining *joining, const struct counters *counters);

/*
 * Returns the earliest start that may still become a task, or INT64_MAX. It drops starts whose end
 * is not expected any more.
 */
int64_t tasks_earliest_open(struct joining *joining, int64_t now_ns);

/* Counts the tasks that never ended. */
void tasks_free(struct joining *joining);

#endif
