/* Finds the transfers among the tasks of one communication op. */
#ifndef DERIVE_COMMON_TRANSFER_H
#define DERIVE_COMMON_TRANSFER_H

#include "base/memory.h"
#include "stream/record.h"

/* Holders of an op's tasks stop here, so that memory stays bounded. */
enum { OP_TASKS_MAX = 64 << 10 };

/* Data on its way to a peer, or within the chip. */
struct transfer {
    int64_t size_bytes, transit_ns;
    size_t payloads; /* the tasks that carry the data */
    size_t tasks;    /* those, and the ones that confirm it */
};

static inline int64_t comm_task_end(const struct comm_task *task)
{
    return add_clamped(task->start_ns, MAX(task->duration_ns, 0));
}

/* Orders them by plane, and each plane by time. */
void comm_tasks_sort(struct comm_task *tasks, size_t count);

/* The transfer that begins with the first of these sorted tasks; its `tasks` is 0 if none does. */
struct transfer transfer_at(const struct comm_task *tasks, size_t count);

#endif
