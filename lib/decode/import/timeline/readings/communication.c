/*
 * The Communication process: for each group a lane of ops, and after it a lane for each plane.
 * msprof does not say which op a task is part of. It is the one in which the task ends, since a
 * plane may wait for its op from long before.
 */
#include "base/memory.h"
#include "decode/import/timeline/readings/readings.h"
#include "model/op_names.h"
#include "model/parallel.h"

enum { ROUNDING_NS = 5, NOTIFY_BYTES = 4 };

struct group_lanes {
    const struct text *group, *op_name;
    int64_t op, op_end_ns;
    int64_t next_op; /* 0 until a task has come for it */
};

static struct group_lanes *lanes_of(struct event_reader *reader, const struct event *span,
                                    int64_t first_tid)
{
    return map_obtain(&reader->comm_groups, map_pair(span->pid, first_tid),
                      sizeof(struct group_lanes));
}

static int64_t next_op(struct event_reader *reader, struct group_lanes *lanes)
{
    if (!lanes->next_op)
        lanes->next_op = ++reader->comm_ops;
    return lanes->next_op;
}

static const struct text *group_in(const struct text *lane)
{
    static const char before[] = "Group ", after[] = " Communication";
    const size_t around = strlen(before) + strlen(after);
    if (!text_starts_with(lane, before) || !text_ends_with(lane, after) || lane->size < around)
        return NULL;
    return text_intern(lane->bytes + strlen(before), lane->size - around);
}

/* What is left of hcom_allReduce__586_0_1 without its group, index and run. */
static int64_t answer_in(struct value value)
{
    return string_in(value) ? text_is(value.as.text, "yes") : ABSENT;
}

static void read_op(struct event_reader *reader, const struct event *span)
{
    /* In 2023 there was one lane of ops, far from the planes, which began at 0. */
    const bool is_only = text_is(span->lane, "Communication Kernel");
    struct group_lanes *const lanes = lanes_of(reader, span, is_only ? -1 : span->tid);
    struct comm_op op = comm_op_blank;
    op.start_ns = span->start_ns;
    op.duration_ns = span->duration_ns;
    op.name = span->name;
    op.op_type = comm_op_type_in(span->name);
    op.device = or_else(span->device, 0);
    op.op = or_else(id_in(EVENT_ARGUMENT(span, "op id")), next_op(reader, lanes));
    op.group = group_in(span->lane);
    op.ranks = id_in(EVENT_ARGUMENT(span, "rank_size"));
    op.data_type = string_in(EVENT_ARGUMENT(span, "data_type"));
    op.count = integer_in(EVENT_ARGUMENT(span, "count"));
    op.algorithm = string_in(EVENT_ARGUMENT(span, "alg_type"));
    op.relay = answer_in(EVENT_ARGUMENT(span, "relay"));
    op.retry = answer_in(EVENT_ARGUMENT(span, "retry"));
    op.model = id_in(EVENT_ARGUMENT(span, "model id"));
    op.connection = id_in(EVENT_ARGUMENT(span, "connection_id"));
    comm_op_label(&op, &reader->decoder->job);
    launch_links_add_work(&reader->launch_links, span, &op.head);
    const int64_t end_ns = record_end(kind_get(KIND_EVENT), &span->head);
    *lanes = (struct group_lanes){op.group, op.name, op.op, add_clamped(end_ns, ROUNDING_NS), 0};
}

static void find_op(struct event_reader *reader, const struct event *span, struct comm_task *task)
{
    task->op = id_in(EVENT_ARGUMENT(span, "op id")); /* as prof-tojson states it */
    task->op_name = string_in(EVENT_ARGUMENT(span, "op"));
    if (task->op != ABSENT)
        return;
    struct group_lanes *const lanes =
        lanes_of(reader, span, subtract_clamped(span->tid, add_clamped(task->plane, 1)));
    const bool is_within =
        lanes->op && record_end(kind_get(KIND_EVENT), &span->head) <= lanes->op_end_ns;
    task->op = is_within ? lanes->op : next_op(reader, lanes);
    task->op_name = is_within ? lanes->op_name : NULL;
    task->group = lanes->group;
}

static void read_task(struct event_reader *reader, const struct event *span, int64_t plane)
{
    struct comm_task task = comm_task_blank;
    task.start_ns = span->start_ns;
    task.duration_ns = span->duration_ns;
    task.name = span->name;
    task.device = or_else(span->device, 0);
    task.plane = plane;
    task.stream = id_in(EVENT_ARGUMENT(span, "stream id"));
    task.task = id_in(EVENT_ARGUMENT(span, "task id"));
    task.context = id_in(EVENT_ARGUMENT(span, "context id"));
    task.src = id_in(EVENT_ARGUMENT(span, "src rank"));
    task.dst = id_in(EVENT_ARGUMENT(span, "dst rank"));
    task.size_bytes = round_to_int(value_number(EVENT_ARGUMENT(span, "size(Byte)")));
    task.bandwidth_gbps = value_number(EVENT_ARGUMENT(span, "bandwidth(GB/s)"));
    task.transport = string_in(EVENT_ARGUMENT(span, "transport type"));
    task.link = string_in(EVENT_ARGUMENT(span, "link type"));
    task.data_type = string_in(EVENT_ARGUMENT(span, "data type"));
    task.notify_id = string_in(EVENT_ARGUMENT(span, "notify_id"));
    task.estimated_us = value_number(EVENT_ARGUMENT(span, "duration estimated(us)"));
    task.model = id_in(EVENT_ARGUMENT(span, "model id"));
    if (text_is(task.name, "RDMASend")) /* the timeline does not have this; the size shows it */
        task.rdma_type =
            task.size_bytes > NOTIFY_BYTES ? TEXT("RDMA_SEND_PAYLOAD") : TEXT("RDMA_SEND_NOTIFY");
    find_op(reader, span, &task);
    put_event_copy(reader, &task.head);
}

void read_communication(struct event_reader *reader, const struct event *span)
{
    static const char prefix[] = "Plane ";
    if (!text_starts_with(span->lane, prefix)) {
        read_op(reader, span);
        return;
    }
    const char *const digits = span->lane->bytes + strlen(prefix);
    int64_t plane = 0;
    parse_decimal(digits, strspn(digits, "0123456789"), 0, &plane, NULL);
    read_task(reader, span, plane);
}
