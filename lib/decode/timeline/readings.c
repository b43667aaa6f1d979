#include "decode/timeline/readings.h"

#include "base/memory.h"
#include "stream/task_type.h"

void put_echo(struct event_reader *reader, const struct record *record)
{
    static struct wide_record wide;
    record_copy(&wide, record);
    record_at(&wide, kind_slot(kind_get(record->kind), TEXT(ECHO_FIELD), TYPE_BOOL))->integer =
        true;
    decoder_put(reader->decoder, &wide.head);
}

static void read_task(struct event_reader *reader, const struct event *slice)
{
    struct task task = task_blank;
    task.task = integer_in(EVENT_ARGUMENT(slice, "Task Id"));
    const struct text *const type = string_in(EVENT_ARGUMENT(slice, "Task Type"));
    if (task.task == ABSENT || !type) /* the step trace and user ranges are in this process too */
        return;
    task.start_ns = slice->start_ns;
    task.duration_ns = slice->duration_ns;
    task.name = slice->name;
    task.device = or_else(slice->device, 0);
    task.stream = or_else(slice->stream, slice->tid);
    task.batch = id_in(EVENT_ARGUMENT(slice, "Batch Id"));
    task.context = id_in(EVENT_ARGUMENT(slice, "Subtask Id"));
    task.model = id_in(EVENT_ARGUMENT(slice, "Model Id"));
    task.connection = id_in(EVENT_ARGUMENT(slice, "connection_id"));
    task.task_type = core_of_task_type(type);
    task.is_op = task_type_is_op(type, slice->name);
    task.device_type = type;
    /* A task that the runtime knows by some other type goes by that name. */
    const bool is_named_type = !task.is_op && is_non_op_type(slice->name);
    task.runtime_type = is_named_type                      ? slice->name
                        : text_equal(type, task.task_type) ? NULL
                                                           : type;
    task.op_type = string_in(EVENT_ARGUMENT(slice, "OP Type"));
    task.input_shapes = string_in(EVENT_ARGUMENT(slice, "Input Shapes"));
    task.size_bytes = integer_in(EVENT_ARGUMENT(slice, "size(B)"));
    task.direction = string_in(EVENT_ARGUMENT(slice, "operation"));
    links_add_work(&reader->links, &task.head);
}

static void read_call(struct event_reader *reader, const struct event *slice)
{
    const char *const at = slice->name ? strchr(slice->name->bytes, '@') : NULL;
    if (!at) /* a DPU's task */
        return;
    const struct text *const item = string_in(EVENT_ARGUMENT(slice, "item_id"));
    struct call call = call_blank;
    call.start_ns = slice->start_ns;
    call.duration_ns = slice->duration_ns;
    call.name = text_of(at + 1);
    call.level = string_in(EVENT_ARGUMENT(slice, "level"));
    call.category = string_in(EVENT_ARGUMENT(slice, "Mode"));
    call.item = text_is(item, "0") ? NULL : item;
    call.thread = or_else(integer_in(EVENT_ARGUMENT(slice, "Thread Id")), slice->tid);
    call.connection = id_in(EVENT_ARGUMENT(slice, "connection_id"));
    links_add_call(&reader->links, &call);
    put_echo(reader, &call.head);
}

void read_flow_start(struct event_reader *reader, const struct event *start)
{
    if (!text_is(start->category, "HostToDevice") || start->id == ABSENT)
        return;
    const uint64_t id =
        (uint64_t)or_else(start->id_high, 0) * UINT64_C(1000000000000000) + (uint64_t)start->id;
    struct call call = call_blank;
    call.start_ns = start->start_ns;
    call.thread = start->tid;
    call.connection = (int64_t)(id >> 32);
    if (call.connection) /* else the ids only count the flows */
        links_add_call(&reader->links, &call);
}

/* PyTorch puts a line break after each semicolon, for the viewer's sake. */
static const struct text *list_in(struct value value)
{
    const struct text *const broken = string_in(value);
    if (!broken || !broken->size)
        return NULL;
    struct buffer list = {0};
    for (const char *at = broken->bytes; *at; at += strspn(at, "\r\n")) {
        const size_t size = strcspn(at, "\r\n");
        buffer_add(&list, at, size);
        at += size;
    }
    const struct text *const text = text_of(buffer_string(&list));
    buffer_free(&list);
    return text;
}

static void read_torch_op(struct event_reader *reader, const struct event *slice)
{
    struct torch_op op = torch_op_blank;
    op.start_ns = slice->start_ns;
    op.duration_ns = slice->duration_ns;
    op.name = slice->name;
    op.thread = slice->tid;
    op.step = torch_step_number(slice->name);
    op.sequence = id_in(EVENT_ARGUMENT(slice, "Sequence number"));
    op.forward_thread = id_in(EVENT_ARGUMENT(slice, "Fwd thread id"));
    op.input_shapes = list_in(EVENT_ARGUMENT(slice, "Input Dims"));
    op.input_dtypes = list_in(EVENT_ARGUMENT(slice, "Input type"));
    torch_sweep_add(&reader->links.torch, &op.head);
    put_echo(reader, &op.head);
}

static void read_torch_queue(struct event_reader *reader, const struct event *slice)
{
    struct torch_queue queue = torch_queue_blank;
    queue.start_ns = slice->start_ns;
    queue.duration_ns = slice->duration_ns;
    queue.thread = slice->tid;
    queue.correlation = integer_in(EVENT_ARGUMENT(slice, "correlation_id"));
    torch_queue_take_name(&queue, slice->name);
    torch_sweep_add(&reader->links.torch, &queue.head);
    put_echo(reader, &queue.head);
}

/* PyTorch's process has had many names, but its slices have categories. */
static void read_other(struct event_reader *reader, const struct event *slice)
{
    if (text_is(slice->category, "enqueue") || text_is(slice->category, "dequeue"))
        read_torch_queue(reader, slice);
    else if (text_is(slice->category, "cpu_op") || torch_step_number(slice->name) != ABSENT)
        read_torch_op(reader, slice);
}

static const struct reading readings[] = {
    {"Ascend Hardware", read_task},
    {"CANN", read_call},
    {"Communication,HCCL", read_communication},
};

const struct reading *reading_for(const struct text *process)
{
    static const struct reading any_other = {NULL, read_other};
    for (size_t i = 0; process && i < COUNT_OF(readings); i++) {
        if (list_contains(readings[i].processes, process->bytes))
            return &readings[i];
    }
    return &any_other;
}
