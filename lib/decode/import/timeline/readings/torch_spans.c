/* The spans that the PyTorch profiler adds to a timeline. */
#include "decode/import/timeline/readings/readings.h"
#include "model/python.h"

/*
 * Kineto has JSON arrays: [[2,3],[],[4]] gives 2,3;;4, and ["float","int"] gives float;int. A list
 * of tensors gives an empty item.
 */
static const struct text *list_in(struct value value)
{
    if (value.type != TYPE_JSON || value.as.text->bytes[0] != '[')
        return exported_list(string_in(value));
    struct buffer list = {0};
    int depth = 0;
    for (const char *at = value.as.text->bytes; *at; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at == ',' && depth == 1)
            buffer_add_char(&list, ';');
        else if (depth <= 2 && !strchr("[]\"", *at) && !(*at == ',' && at[-1] == ']'))
            buffer_add_char(&list, *at);
    }
    const struct text *const text = list.size ? text_of_buffer(&list) : NULL;
    buffer_free(&list);
    return text;
}

/* Kineto repeats each annotation on the lanes of the GPU. */
static bool is_op(const struct event *span)
{
    const char *const category = text_or(span->category, "");
    return list_contains("cpu_op,user_annotation,Operator", category) ||
           (torch_step_number(span->name) != ABSENT &&
            strcmp(category, "gpu_user_annotation") != 0);
}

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
    op.input_shapes = list_in(EVENT_ARGUMENT(span, "Input Dims"));
    op.input_dtypes = list_in(EVENT_ARGUMENT(span, "Input type"));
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
    else if (is_op(span))
        record->op = op_of(span);
    else if (text_is(span->category, "GC"))
        record->pause = pause_of(span);
    else
        return false;
    return true;
}
