/*
 * The Communication process: for each group a lane of ops, and after it a lane for each plane.
 * msprof does not say which op a task is part of. It is the one in which the task ends, since a
 * plane may wait for its op from long before.
 */
#include "base/memory.h"
#include "decode/import/timeline/readings.h"

enum { ROUNDING_NS = 5, NOTIFY_BYTES = 4 };

struct group_lanes {
    const struct text *group, *op_name;
    int64_t op, op_end_ns;
    int64_t next_op; /* 0 until a task has come for it */
};

static struct group_lanes *lanes_of(struct event_reader *reader, const struct event *slice,
                                    int64_t first_tid)
{
    return map_obtain(&reader->comm_groups, map_pair(slice->pid, first_tid),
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
static const struct text *type_in(const struct text *name)
{
    if (!text_starts_with(name, "hcom_"))
        return NULL;
    size_t size = name->size;
    for (int fields = 0; size && fields < 3;)
        fields += name->bytes[--size] == '_';
    return size > strlen("hcom_") ? text_intern(name->bytes, size) : NULL;
}

static int64_t answer_in(struct value value)
{
    return string_in(value) ? text_is(value.as.text, "yes") : ABSENT;
}

static void read_op(struct event_reader *reader, const struct event *slice)
{
    /* In 2023 there was one lane of ops, far from the planes, which began at 0. */
    const bool is_only = text_is(slice->lane, "Communication Kernel");
    struct group_lanes *const lanes = lanes_of(reader, slice, is_only ? -1 : slice->tid);
    struct comm_op op = comm_op_blank;
    op.start_ns = slice->start_ns;
    op.duration_ns = slice->duration_ns;
    op.name = slice->name;
    op.op_type = type_in(slice->name);
    op.device = or_else(slice->device, 0);
    op.op = or_else(id_in(EVENT_ARGUMENT(slice, "op id")), next_op(reader, lanes));
    op.group = group_in(slice->lane);
    op.ranks = id_in(EVENT_ARGUMENT(slice, "rank_size"));
    op.data_type = string_in(EVENT_ARGUMENT(slice, "data_type"));
    op.count = integer_in(EVENT_ARGUMENT(slice, "count"));
    op.algorithm = string_in(EVENT_ARGUMENT(slice, "alg_type"));
    op.relay = answer_in(EVENT_ARGUMENT(slice, "relay"));
    op.retry = answer_in(EVENT_ARGUMENT(slice, "retry"));
    op.model = id_in(EVENT_ARGUMENT(slice, "model id"));
    op.connection = id_in(EVENT_ARGUMENT(slice, "connection_id"));
    links_add_work(&reader->links, slice, &op.head);
    const int64_t end_ns = record_end(kind_get(KIND_EVENT), &slice->head);
    *lanes = (struct group_lanes){op.group, op.name, op.op, add_clamped(end_ns, ROUNDING_NS), 0};
}

static void find_op(struct event_reader *reader, const struct event *slice, struct comm_task *task)
{
    task->op = id_in(EVENT_ARGUMENT(slice, "op id")); /* as prof-tojson states it */
    task->op_name = string_in(EVENT_ARGUMENT(slice, "op"));
    if (task->op != ABSENT)
        return;
    struct group_lanes *const lanes =
        lanes_of(reader, slice, subtract_clamped(slice->tid, add_clamped(task->plane, 1)));
    const bool is_within =
        lanes->op && record_end(kind_get(KIND_EVENT), &slice->head) <= lanes->op_end_ns;
    task->op = is_within ? lanes->op : next_op(reader, lanes);
    task->op_name = is_within ? lanes->op_name : NULL;
    task->group = lanes->group;
}

static void read_task(struct event_reader *reader, const struct event *slice, int64_t plane)
{
    struct comm_task task = comm_task_blank;
    task.start_ns = slice->start_ns;
    task.duration_ns = slice->duration_ns;
    task.name = slice->name;
    task.device = or_else(slice->device, 0);
    task.plane = plane;
    task.stream = id_in(EVENT_ARGUMENT(slice, "stream id"));
    task.task = id_in(EVENT_ARGUMENT(slice, "task id"));
    task.context = id_in(EVENT_ARGUMENT(slice, "context id"));
    task.src = id_in(EVENT_ARGUMENT(slice, "src rank"));
    task.dst = id_in(EVENT_ARGUMENT(slice, "dst rank"));
    task.size_bytes = round_to_int(value_number(EVENT_ARGUMENT(slice, "size(Byte)")));
    task.bandwidth_gbps = value_number(EVENT_ARGUMENT(slice, "bandwidth(GB/s)"));
    task.transport = string_in(EVENT_ARGUMENT(slice, "transport type"));
    task.link = string_in(EVENT_ARGUMENT(slice, "link type"));
    task.data_type = string_in(EVENT_ARGUMENT(slice, "data type"));
    task.notify_id = string_in(EVENT_ARGUMENT(slice, "notify_id"));
    task.estimated_us = value_number(EVENT_ARGUMENT(slice, "duration estimated(us)"));
    task.model = id_in(EVENT_ARGUMENT(slice, "model id"));
    if (text_is(task.name, "RDMASend")) /* the timeline does not have this; the size tells */
        task.rdma_type =
            task.size_bytes > NOTIFY_BYTES ? TEXT("RDMA_SEND_PAYLOAD") : TEXT("RDMA_SEND_NOTIFY");
    find_op(reader, slice, &task);
    put_echo(reader, &task.head);
}

void read_communication(struct event_reader *reader, const struct event *slice)
{
    static const char prefix[] = "Plane ";
    if (!text_starts_with(slice->lane, prefix)) {
        read_op(reader, slice);
        return;
    }
    const char *const digits = slice->lane->bytes + strlen(prefix);
    int64_t plane = 0;
    parse_decimal(digits, strspn(digits, "0123456789"), 0, &plane, NULL);
    read_task(reader, slice, plane);
}
