/* The Communication process: for each group a lane of ops, and below it a lane for each plane. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/timeline/tracks/track.h"

static const struct layer communication_layer = {"Communication", 16};

/* Planes come to light as they are used, so each group has room for this many. */
enum { GROUP_LANES = 10000, GROUPS_MAX = 10000 };

struct last_group {
    bool is_known;
    int64_t device, base;
    const struct text *group;
};

/* The first of the group's lanes that no other group has taken. */
static int64_t group_base(struct trace *trace, struct last_group *last, int64_t device,
                          const struct text *group)
{
    if (last->is_known && last->device == device && last->group == group)
        return last->base;
    const struct text *const name =
        group ? text_format("Group %s Communication", group->bytes) : TEXT("Communication");
    int64_t base = 0;
    const struct lane *lane;
    while ((lane = trace_find_lane(trace, &communication_layer, device, base)) &&
           !text_equal(trace_lane_name(lane), name) && base < (int64_t)GROUPS_MAX * GROUP_LANES)
        base += GROUP_LANES;
    if (!lane)
        trace_add_lane(trace, &communication_layer, device, base, name);
    *last = (struct last_group){true, device, base, group};
    return base;
}

static bool is_shown(const struct trace *trace, int64_t device, int64_t start_ns)
{
    return !trace->epoch || start_ns >= capture_device(trace->context, device)->begin_ns;
}

static void draw_op(struct trace *trace, void *state, const struct record *record)
{
    const struct comm_op *const op = as_comm_op(record);
    const int64_t device = or_else(op->device, 0);
    if (!is_shown(trace, op->device, op->start_ns))
        return;
    struct lane *lane = trace_find_lane(trace, &communication_layer, device,
                                        group_base(trace, state, device, op->group));
    lane = trace_span(trace, lane, "", op->name, op->start_ns, op->duration_ns);
    trace_int(trace, "rank_size", or_else(op->ranks, 0));
    trace_int(trace, "connection_id", or_else(op->connection, -1));
    trace_int(trace, "model id", or_else(op->model, VENDOR_NONE));
    trace_text(trace, "data_type", op->data_type);
    trace_text(trace, "alg_type", op->algorithm);
    trace_int(trace, "count", op->count);
    trace_text(trace, "relay", op->relay == true ? TEXT("yes") : TEXT("no"));
    trace_text(trace, "retry", op->retry == true ? TEXT("yes") : TEXT("no"));
    if (!trace->epoch)
        trace_int(trace, "op id", op->op);
    trace_end(trace);
    if (op->call_ns != ABSENT && op->thread != ABSENT) {
        const struct flow_end from = {
            trace_numbered_lane(trace, &cann_layer, ON_THE_HOST, op->thread, "Thread"),
            op->call_ns};
        trace_flow(trace, "HostToDevice", op->connection, from,
                   (struct flow_end){lane, op->start_ns});
    }
    if (op->torch_op_ns != ABSENT)
        trace_flow(trace, "async_npu", op->connection,
                   (struct flow_end){torch_lane(trace, op->torch_thread), op->torch_op_ns},
                   (struct flow_end){lane, op->start_ns});
}

static struct lane *plane_lane(struct trace *trace, struct last_group *last,
                               const struct comm_task *task)
{
    const int64_t device = or_else(task->device, 0), plane = MIN(task->plane, GROUP_LANES - 2);
    const int64_t id = group_base(trace, last, device, task->group) + 1 + plane;
    struct lane *const lane = trace_find_lane(trace, &communication_layer, device, id);
    return lane ? lane
                : trace_add_lane(trace, &communication_layer, device, id,
                                 text_format("Plane %" PRId64, plane));
}

static void draw_task(struct trace *trace, void *state, const struct record *record)
{
    const struct comm_task *const task = as_comm_task(record);
    if (task->plane < 0 || !is_shown(trace, task->device, task->start_ns))
        return;
    trace_span(trace, plane_lane(trace, state, task), "", task->name, task->start_ns,
               task->duration_ns);
    trace_text(trace, "notify_id",
               task->notify_id || !trace->epoch ? task->notify_id : TEXT("18446744073709551615"));
    trace_real(trace, "duration estimated(us)", task->estimated_us);
    trace_int(trace, "stream id", task->stream);
    trace_int(trace, "task id", task->task);
    trace_int(trace, "context id", or_else(task->context, VENDOR_NONE));
    trace_text(trace, "task type", task->name);
    trace_int(trace, "src rank", or_else(task->src, VENDOR_NONE));
    trace_int(trace, "dst rank", or_else(task->dst, VENDOR_NONE));
    trace_text(trace, "transport type", task->transport);
    trace_int(trace, "size(Byte)", task->size_bytes);
    trace_text(trace, "data type", task->data_type);
    trace_text(trace, "link type", task->link);
    trace_real(trace, "bandwidth(GB/s)", task->bandwidth_gbps);
    trace_int(trace, "model id", or_else(task->model, VENDOR_NONE));
    if (!trace->epoch) {
        trace_text(trace, "op", task->op_name);
        trace_int(trace, "op id", task->op);
    }
    trace_end(trace);
}

static void draw_turn(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct comm_turn *const turn = as_comm_turn(record);
    if (!is_shown(trace, turn->device, turn->start_ns))
        return;
    struct lane *const lane = trace_numbered_lane(trace, &hardware_layer, or_else(turn->device, 0),
                                                  turn->stream, "Stream");
    trace_span(trace, lane, "",
               text_format("%s %" PRId64, text_or(turn->name, ""), or_else(turn->round, 0)),
               turn->start_ns, turn->duration_ns);
    trace_int(trace, "Physic Stream Id", turn->stream);
    trace_int(trace, "Task Id", turn->task);
    trace_end(trace);
}

const struct track comm_ops_track = {
    .kind = KIND_COMM_OP, .state_size = sizeof(struct last_group), .draw = draw_op};
const struct track comm_tasks_track = {
    .kind = KIND_COMM_TASK, .state_size = sizeof(struct last_group), .draw = draw_task};
const struct track comm_turns_track = {.kind = KIND_COMM_TURN, .draw = draw_turn};
