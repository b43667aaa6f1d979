#include "derive/common/transfer.h"

#include <stdlib.h>

#include "model/parallel.h"

static int by_plane_and_time(const void *left, const void *right)
{
    const struct comm_task *const a = left, *const b = right;
    const int64_t keys[][2] = {{a->plane, b->plane},
                               {a->start_ns, b->start_ns},
                               {a->duration_ns, b->duration_ns},
                               {a->task, b->task},
                               {a->context, b->context}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

void comm_tasks_sort(struct comm_task *tasks, size_t count)
{
    if (count > 1)
        qsort(tasks, count, sizeof *tasks, by_plane_and_time);
}

/* A payload task only rings a doorbell. The data has arrived when the peer has answered. */
static struct transfer rdma_transfer(const struct comm_task *tasks, size_t count)
{
    struct transfer transfer = {0};
    for (const struct comm_task *task = tasks; task < tasks + count; task++) {
        if (task->plane != tasks->plane || !text_is(task->rdma_type, "RDMA_SEND_PAYLOAD"))
            break;
        transfer.size_bytes = add_clamped(transfer.size_bytes, MAX(task->size_bytes, 0));
        transfer.payloads++;
    }
    transfer.tasks = transfer.payloads + (comm_is_point_to_point(tasks->op_name) ? 2 : 4);
    if (transfer.tasks > count || tasks[transfer.tasks - 1].plane != tasks->plane)
        return (struct transfer){.payloads = transfer.payloads};
    transfer.transit_ns =
        subtract_clamped(comm_task_end(&tasks[transfer.tasks - 1]), tasks->start_ns);
    return transfer;
}

static bool is_copy(const struct comm_task *task)
{
    if (text_is(task->transport, "UB"))
        return task->size_bytes > 0 && !text_starts_with(task->name, "Notify");
    return text_is(task->transport, "SDMA") &&
           (text_is(task->name, "Memcpy") || text_is(task->name, "Reduce_Inline"));
}

struct transfer transfer_at(const struct comm_task *tasks, size_t count)
{
    if (text_is(tasks->rdma_type, "RDMA_SEND_PAYLOAD"))
        return rdma_transfer(tasks, count);
    if (is_copy(tasks))
        return (struct transfer){MAX(tasks->size_bytes, 0), MAX(tasks->duration_ns, 0), 1, 1};
    return (struct transfer){0};
}
