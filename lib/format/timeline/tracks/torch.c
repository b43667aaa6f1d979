/* The Python process: PyTorch's ops and its task queue, and arrows from both to what follows. */
#include "base/memory.h"
#include "format/timeline/tracks/track.h"

enum { QUEUED_MAX = 64 << 10 }; /* more than this means that the dequeues were lost */

const struct layer torch_layer = {"Python", TORCH_LAYER_ORDER};

/* An op that has a sequence number. */
struct pass_op {
    struct flow_end place;
    bool is_backward;
};

/* The PyTorch profiler starts a new line after each semicolon. */
static void put_json_lines(struct buffer *out, const struct text *list)
{
    const char *at = list->bytes, *const end = at + list->size;
    buffer_add_char(out, '"');
    for (const char *mark;; at = mark + 1) {
        mark = memchr(at, ';', (size_t)(end - at));
        const size_t size = (size_t)((mark ? mark : end) - at);
        if (list->traits & TEXT_NEEDS_JSON_ESCAPE)
            json_put_escaped(out, at, size);
        else
            buffer_add(out, at, size);
        if (!mark)
            break;
        buffer_add_string(out, ";\\r\\n");
    }
    buffer_add_char(out, '"');
}

ALWAYS_INLINE void put_list(struct trace *trace, const char *key, const struct text *list)
{
    if (list && trace->torch_layout) { /* which is always JSON */
        buffer_commit(&trace->output->buffer, trace_write_key(trace, key, 0));
        put_json_lines(&trace->output->buffer, list);
    } else {
        trace_text(trace, key, list);
    }
}

static void draw_op(struct trace *trace, void *by_sequence, const struct record *record)
{
    const struct torch_op *const op = as_torch_op(record);
    struct lane *const lane = torch_lane(trace, op->thread);
    trace_span(trace, lane, "", op->name, op->start_ns, op->duration_ns);
    trace_category(trace, TEXT("cpu_op"));
    trace_int(trace, "Sequence number", or_else(op->sequence, -1));
    trace_int(trace, "Fwd thread id", op->forward_thread);
    put_list(trace, "Input Dims", op->input_shapes);
    put_list(trace, "Input type", op->input_dtypes);
    put_list(trace, "Call stack", op->stack);
    put_list(trace, "Module Hierarchy", op->modules);
    put_list(trace, "flops", op->flops);
    trace_end(trace);
    if (op->sequence >= 0) {
        const struct pass_op item = {{lane, op->start_ns}, op->is_backward == true};
        sorter_push(by_sequence, op->sequence, &item, sizeof item);
    }
}

/* An arrow goes from the last forward op of a sequence to its last backward op on another thread.
 */
static void draw_pass_arrows(struct trace *trace, void *by_sequence)
{
    for (int64_t sequence = 0; sorter_peek(by_sequence, &sequence);) {
        struct flow_end ends[2] = {{NULL, ABSENT}, {NULL, ABSENT}};
        int64_t key = 0;
        for (const struct pass_op *op; (op = sorter_peek(by_sequence, &key)) && key == sequence;
             sorter_pop(by_sequence)) {
            if (op->place.time_ns > ends[op->is_backward].time_ns)
                ends[op->is_backward] = op->place;
        }
        if (ends[0].lane && ends[1].lane && ends[0].lane != ends[1].lane)
            trace_flow(trace, "fwdbwd", sequence, ends[0], ends[1]);
    }
    sorter_free(by_sequence);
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
    trace_category(trace, leaves ? TEXT("dequeue") : TEXT("enqueue"));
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

const struct track torch_ops_track = {KIND_TORCH_OP, sizeof(struct sorter), draw_op,
                                      draw_pass_arrows};
const struct track torch_queue_track = {KIND_TORCH_QUEUE, sizeof(struct map), draw_queue,
                                        close_queue};
