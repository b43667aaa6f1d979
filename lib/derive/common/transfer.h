/* Finds the transfers among the tasks of one communication op. */
#ifndef DERIVE_COMMON_TRANSFER_H
#define DERIVE_COMMON_TRANSFER_H

#include "base/memory.h"
#include "stream/record.h"

/* Code that holds an op's tasks keeps at most this many, so that memory stays bounded. */
enum { OP_TASKS_MAX = 64 << 10 };

/* Data that is sent to a peer, or copied within the chip. */
struct transfer {
    int64_t size_bytes, transit_ns;
    size_t payloads; /* the tasks that carry the data */
    size_t tasks;    /* those, and the ones that confirm it */
};

static inline int64_t comm_task_end(const struct comm_task *task)
{
    return add_clamped(task->start_ns, MAX(task->duration_ns, 0));
}

/* Sorts the tasks by plane, and then by time. */
void comm_tasks_sort(struct comm_task *tasks, size_t count);

/*
 * Returns the transfer that starts at the first of these sorted tasks. If none does, `tasks` is 0.
 */
struct transfer transfer_at(const struct comm_task *tasks, size_t count);

#endif
