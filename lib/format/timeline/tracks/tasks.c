/* The Ascend Hardware process: tasks, a lane for each stream, and arrows from their launches. */
#include "format/timeline/tracks/track.h"
#include "model/task.h"

const struct layer hardware_layer = {"Ascend Hardware", 14};

static bool is_copy(const struct task *task)
{
    return text_is(task->runtime_type, "MEMCPY_ASYNC");
}

static bool has_arrow(const struct trace *trace, const struct task *task)
{
    if (task->call_ns == ABSENT)
        return false;
    const bool from_node = task->is_op == true && text_is(task->call, "launch");
    if (from_node || (trace->epoch && vendor_is_python(trace->context)))
        return from_node || is_copy(task);
    return is_copy(task) || text_is(task->call, "aclrtRecordEvent") ||
           text_is(task->call, "aclrtStreamWaitEvent") || (task->is_op == true && !trace->epoch);
}

static void draw_arrow(struct trace *trace, const struct task *task, const struct lane *lane)
{
    const bool from_launch = trace->epoch && vendor_is_python(trace->context) && !is_copy(task);
    const struct flow_end from = {
        trace_numbered_lane(trace, &cann_layer, ON_THE_HOST, task->thread, "Thread"),
        from_launch ? or_else(task->launch_ns, task->call_ns) : task->call_ns};
    trace_flow(trace, "HostToDevice", task->connection, from,
               (struct flow_end){lane, task->start_ns});
}

static void draw(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct task *const task = as_task(record);
    if (trace->epoch && !vendor_shows_task(trace->context, task))
        return;
    struct lane *lane = trace_numbered_lane(trace, &hardware_layer, or_else(task->device, 0),
                                            or_else(task->logical_stream, task->stream), "Stream");
    lane = trace_span(trace, lane, "", task->name, task->start_ns, task->duration_ns);
    trace_int(trace, "Model Id", or_else(task->model, VENDOR_NONE));
    const bool by_scheduler = is_copy(task) && !vendor_is_python(trace->context);
    trace_text(trace, "Task Type", by_scheduler ? task->device_type : task_best_type(task));
    trace_int(trace, "Physic Stream Id", task->stream);
    trace_int(trace, "Task Id", task->task);
    trace_int(trace, "Batch Id", task->batch);
    trace_int(trace, "Subtask Id", or_else(task->context, VENDOR_NONE));
    trace_int(trace, "connection_id", or_else(task->connection, -1));
    if (task->size_bytes != ABSENT) {
        trace_int(trace, "size(B)", task->size_bytes);
        trace_real(trace, "bandwidth(GB/s)",
                   task->duration_ns > 0 ? (double)task->size_bytes / (double)task->duration_ns
                                         : 0);
        trace_text(trace, "operation", task->direction);
    }
    if (!trace->epoch) {
        trace_text(trace, "OP Type", task->op_type);
        trace_text(trace, "Input Shapes", task->input_shapes);
    }
    trace_end(trace);
    if (has_arrow(trace, task))
        draw_arrow(trace, task, lane);
    if (task->torch_op_ns != ABSENT && (task->is_op == true || has_arrow(trace, task)))
        trace_flow(trace, "async_npu", task->connection,
                   (struct flow_end){torch_lane(trace, task->torch_thread), task->torch_op_ns},
                   (struct flow_end){lane, task->start_ns});
}

const struct track tasks_track = {.kind = KIND_TASK, .draw = draw};
