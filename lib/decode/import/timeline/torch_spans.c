/* The spans that the PyTorch profiler adds to a timeline. */
#include "decode/import/timeline/readings.h"
#include "model/python.h"

static struct torch_op op_of(const struct event *span)
{
    struct torch_op op = torch_op_blank;
    op.start_ns = span->start_ns;
    op.duration_ns = span->duration_ns;
    op.name = span->name;
    op.thread = event_thread(span);
    op.step = torch_step_number(span->name);
    op.sequence = id_in(EVENT_ARGUMENT(span, "Sequence number"));
    op.forward_thread = id_in(EVENT_ARGUMENT(span, "Fwd thread id"));
    op.is_backward = op.forward_thread > 0 ? true : ABSENT;
    op.input_shapes = exported_list(string_in(EVENT_ARGUMENT(span, "Input Dims")));
    op.input_dtypes = exported_list(string_in(EVENT_ARGUMENT(span, "Input type")));
    op.stack = exported_list(string_in(EVENT_ARGUMENT(span, "Call stack")));
    op.modules = exported_list(string_in(EVENT_ARGUMENT(span, "Module Hierarchy")));
    op.flops = exported_list(string_in(EVENT_ARGUMENT(span, "flops")));
    return op;
}

static struct torch_queue queue_of(const struct event *span)
{
    struct torch_queue queue = torch_queue_blank;
    queue.start_ns = span->start_ns;
    queue.duration_ns = span->duration_ns;
    queue.thread = event_thread(span);
    queue.correlation = integer_in(EVENT_ARGUMENT(span, "correlation_id"));
    torch_queue_take_name(&queue, span->name);
    return queue;
}

static struct python_call call_of(const struct event *span)
{
    struct python_call call = python_call_blank;
    call.start_ns = span->start_ns;
    call.duration_ns = span->duration_ns;
    call.thread = event_thread(span);
    call.id = id_in(EVENT_ARGUMENT(span, "Python id"));
    call.parent_id = id_in(EVENT_ARGUMENT(span, "Python parent id"));
    if (call.parent_id == call.id)
        call.parent_id = ABSENT;
    python_call_set_name(&call, span->name);
    return call;
}

static struct gc_pause pause_of(const struct event *span)
{
    struct gc_pause pause = gc_pause_blank;
    pause.start_ns = span->start_ns;
    pause.duration_ns = span->duration_ns;
    pause.pid = event_thread(span);
    return pause;
}

bool torch_record_of(const struct event *span, union torch_record *record)
{
    if (text_is(span->category, "python_function"))
        record->call = call_of(span);
    else if (text_is(span->category, "enqueue") || text_is(span->category, "dequeue"))
        record->queue = queue_of(span);
    else if (text_is(span->category, "cpu_op") || torch_step_number(span->name) != ABSENT)
        record->op = op_of(span);
    else if (text_is(span->category, "GC"))
        record->pause = pause_of(span);
    else
        return false;
    return true;
}
