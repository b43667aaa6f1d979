/* The Python process: PyTorch's ops and its task queue, and arrows from both to what follows. */
#include "base/memory.h"
#include "format/timeline/tracks/track.h"

enum { QUEUED_MAX = 64 << 10 }; /* more than this means that the dequeues were lost */

const struct layer torch_layer = {"Python", 0};

static void draw_op(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct torch_op *const op = as_torch_op(record);
    trace_span(trace, torch_lane(trace, op->thread), "", op->name, op->start_ns, op->duration_ns);
    buffer_add_string(&trace->output->buffer, ",\"cat\":\"cpu_op\"");
    trace_int(trace, "Sequence number", or_else(op->sequence, -1));
    trace_int(trace, "Fwd thread id", op->forward_thread);
    trace_text(trace, "Input Dims", op->input_shapes);
    trace_text(trace, "Input type", op->input_dtypes);
    trace_text(trace, "Call stack", op->stack);
    trace_text(trace, "Module Hierarchy", op->modules);
    trace_end(trace);
}

static void draw_queue(struct trace *trace, void *state, const struct record *record)
{
    struct map *const queued = state;
    const struct torch_queue *const queue = as_torch_queue(record);
    const bool leaves = queue->is_dequeue == true;
    const char *const prefix = leaves ? "Dequeue@" : "Enqueue@";
    const struct text *const bare = leaves ? TEXT("Dequeue") : TEXT("Enqueue");
    const struct flow_end here = {
        trace_span(trace, torch_lane(trace, queue->thread), queue->name ? prefix : "",
                   queue->name ? queue->name : bare, queue->start_ns, queue->duration_ns),
        queue->start_ns};
    buffer_add_string(&trace->output->buffer,
                      leaves ? ",\"cat\":\"dequeue\"" : ",\"cat\":\"enqueue\"");
    trace_int(trace, "correlation_id", queue->correlation);
    trace_end(trace);

    struct flow_end *const entry = map_remove(queued, (uint64_t)queue->correlation);
    if (leaves && entry)
        trace_flow(trace, "async_task_queue", queue->correlation, *entry, here);
    free(entry);
    if (queued->count == QUEUED_MAX)
        map_free(queued, free);
    if (!leaves)
        map_put(queued, (uint64_t)queue->correlation, xmemdup(&here, sizeof here));
}

static void close_queue(struct trace *trace, void *queued)
{
    (void)trace;
    map_free(queued, free);
}

const struct track torch_ops_track = {.kind = KIND_TORCH_OP, .draw = draw_op};
const struct track torch_queue_track = {KIND_TORCH_QUEUE, sizeof(struct map), draw_queue,
                                        close_queue};
