#include "decode/import/timeline/readings/readings.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "model/task_type.h"

void put_event_copy(struct event_reader *reader, const struct record *record)
{
    static struct wide_record wide;
    static uint32_t slots[KINDS_MAX]; /* 0 until it is needed */
    if (!slots[record->kind])
        slots[record->kind] = kind_slot(kind_get(record->kind), TEXT(EVENT_COPY_FIELD), TYPE_BOOL);
    const uint32_t slot = slots[record->kind];
    /* As a rule the field comes right after the others, and the copy can be made in its queue. */
    struct record *const queued =
        slot == record->width
            ? reorder_quick_place(reader->decoder->reorder, record->kind, record_size_for(slot + 1),
                                  record_int(record, 0))
            : NULL;
    if (queued) {
        store_i64(mempcpy(queued, record, record_size(record)), true);
        queued->width++;
        return;
    }
    record_copy(&wide, record);
    record_at(&wide, slot)->integer = true;
    decoder_put(reader->decoder, &wide.head);
}

int64_t number_after_word(const struct text *text, const char *word)
{
    const char *at = text ? strstr(text->bytes, word) : NULL;
    int64_t number = ABSENT;
    if (at) {
        at += strlen(word);
        parse_decimal(at, strspn(at, "0123456789"), 0, &number, NULL);
    }
    return number;
}

int64_t event_thread(const struct event *event)
{
    const bool is_named = text_starts_with(event->lane, "Thread ");
    return or_else(is_named ? number_after_word(event->lane, "Thread ") : ABSENT, event->tid);
}

static int64_t stream_in(const struct event *span)
{
    return or_else(id_in(EVENT_ARGUMENT(span, "Physic Stream Id")),
                   or_else(span->stream, span->tid));
}

static void read_task(struct event_reader *reader, const struct event *span,
                      const struct text *type)
{
    struct task task = task_blank;
    task.task = integer_in(EVENT_ARGUMENT(span, "Task Id"));
    task.start_ns = span->start_ns;
    task.duration_ns = span->duration_ns;
    task.name = span->name;
    task.device = or_else(span->device, 0);
    task.stream = stream_in(span);
    task.logical_stream = span->stream == task.stream ? ABSENT : span->stream;
    task.batch = id_in(EVENT_ARGUMENT(span, "Batch Id"));
    task.context = id_in(EVENT_ARGUMENT(span, "Subtask Id"));
    task.model = id_in(EVENT_ARGUMENT(span, "Model Id"));
    task.connection = id_in(EVENT_ARGUMENT(span, "connection_id"));
    task.is_op = task_type_is_op(type, span->name);
    const bool communicates = text_is(type, "COMMUNICATION") || text_starts_with(type, "HCCL");
    task.task_type = task.is_op && communicates ? TEXT("COMMUNICATION") : core_of_task_type(type);
    task.device_type = type;
    /* A task that the runtime knows by some other type goes by that name. */
    const bool is_named_type = !task.is_op && is_non_op_type(span->name);
    task.runtime_type = is_named_type ? span->name : text_equal(type, task.task_type) ? NULL : type;
    task.op_type = string_in(EVENT_ARGUMENT(span, "OP Type"));
    task.input_shapes = string_in(EVENT_ARGUMENT(span, "Input Shapes"));
    task.size_bytes = integer_in(EVENT_ARGUMENT(span, "size(B)"));
    task.direction = string_in(EVENT_ARGUMENT(span, "operation"));
    launch_links_add_work(&reader->launch_links, span, &task.head);
}

static void read_device_range(struct event_reader *reader, const struct event *span)
{
    struct user_range range = user_range_blank;
    range.start_ns = span->start_ns;
    range.duration_ns = span->duration_ns;
    range.name = text_is(span->name, "N/A") ? NULL : span->name;
    range.device = or_else(span->device, 0);
    range.stream = stream_in(span);
    range.task = integer_in(EVENT_ARGUMENT(span, "Task Id"));
    launch_links_add_work(&reader->launch_links, span, &range.head);
}

/* A phase of a round of a fused communication op has the arguments of a range, and a fixed name. */
static bool is_comm_turn(const struct text *name)
{
    return fnmatch("@(StartServer|TaskWaitRequest|TaskOrchestration|TaskLaunch|TaskExecute|"
                   "Finalize|WaitCompute|Compute) +([0-9])",
                   text_or(name, ""), FNM_EXTMATCH) == 0;
}

static void read_hardware(struct event_reader *reader, const struct event *span)
{
    const struct text *const type = string_in(EVENT_ARGUMENT(span, "Task Type"));
    if (integer_in(EVENT_ARGUMENT(span, "Task Id")) == ABSENT)
        read_step_trace(reader, span);
    else if (type && !EVENT_ARGUMENT(span, "Fusion Task Type").type) /* that is a part of one */
        read_task(reader, span, type);
    else if (!type && !is_comm_turn(span->name))
        read_device_range(reader, span);
}

static void read_call(struct event_reader *reader, const struct event *span)
{
    const char *const at = span->name ? strchr(span->name->bytes, '@') : NULL;
    if (!at) /* a DPU's task */
        return;
    const struct text *const item = string_in(EVENT_ARGUMENT(span, "item_id"));
    struct call call = call_blank;
    call.start_ns = span->start_ns;
    call.duration_ns = span->duration_ns;
    call.name = text_of(at + 1);
    call.level = string_in(EVENT_ARGUMENT(span, "level"));
    call.category = string_in(EVENT_ARGUMENT(span, "Mode"));
    call.item = text_is(item, "0") ? NULL : item;
    call.thread = integer_in(EVENT_ARGUMENT(span, "Thread Id"));
    if (call.thread == ABSENT)
        call.thread = event_thread(span);
    call.connection = id_in(EVENT_ARGUMENT(span, "connection_id"));
    launch_links_add_call(&reader->launch_links, &call);
    put_event_copy(reader, &call.head);
}

static void read_arrow_start(struct event_reader *reader, const struct event *end)
{
    struct arrow_start start = {.time_ns = end->start_ns, .thread = event_thread(end)};
    start.origin = torch_sweep_origin(&reader->launch_links.torch, start.thread, start.time_ns);
    const struct user_range *const range = &reader->last_range;
    if (range->start_ns == start.time_ns && range->thread == start.thread) {
        start.range_type = range->type;
        start.range_domain = range->domain;
    }
    arrows_add_start(&reader->launch_links.arrows, end, start);
}

static void read_host_range(struct event_reader *reader, const struct event *span)
{
    struct user_range range = user_range_blank;
    range.start_ns = span->start_ns;
    range.duration_ns = span->duration_ns;
    range.name = span->name;
    range.thread = event_thread(span);
    range.type = string_in(EVENT_ARGUMENT(span, "event_type"));
    range.domain = string_in(EVENT_ARGUMENT(span, "domain"));
    range.id = id_in(EVENT_ARGUMENT(span, "mark_id"));
    range.category = integer_in(EVENT_ARGUMENT(span, "Category"));
    range.payload_type = integer_in(EVENT_ARGUMENT(span, "Payload_type"));
    range.payload = integer_in(EVENT_ARGUMENT(span, "Payload_value"));
    range.message_type = integer_in(EVENT_ARGUMENT(span, "Message_type"));
    reader->last_range = range;
    put_event_copy(reader, &range.head);
}

/* PyTorch's process has had many names, and that of mstx ranges has the name of the program. */
static void read_other(struct event_reader *reader, const struct event *span)
{
    union torch_record torch;
    if (torch_record_of(span, &torch)) {
        if (torch_sweep_reads(torch.head.kind))
            torch_sweep_add(&reader->launch_links.torch, &torch.head);
        put_event_copy(reader, &torch.head);
    } else if (string_in(EVENT_ARGUMENT(span, "event_type"))) {
        read_host_range(reader, span);
    }
}

static const struct reading readings[] = {
    {"Ascend Hardware", 'X', read_hardware},
    {"CANN", 'X', read_call},
    {"Communication,HCCL", 'X', read_communication},
    {"Step Trace", 'X', read_step_trace},
    {"NPU MEM", 'C', read_memory},
};

const struct reading *reading_for(const struct text *process)
{
    static const struct reading any_other = {NULL, 'X', read_other};
    for (size_t i = 0; process && i < COUNT_OF(readings); i++) {
        if (list_contains(readings[i].processes, process->bytes))
            return &readings[i];
    }
    return &any_other;
}

void reader_add(struct event_reader *reader, const struct reading *reading,
                const struct event *event)
{
    const char phase = event_phase(event);
    if (phase == reading->phase)
        reading->read(reader, event);
    else if (phase == 's' && arrow_sort_of(event) != NO_ARROW)
        read_arrow_start(reader, event);
    else if (phase == 'f' && arrow_sort_of(event) != NO_ARROW)
        arrows_add_finish(&reader->launch_links.arrows, event);
}

int64_t reader_advance(struct event_reader *reader, int64_t time_ns)
{
    memory_advance(reader, time_ns);
    const int64_t iterations_ns = step_trace_advance(reader, time_ns);
    const int64_t work_ns = launch_links_advance(&reader->launch_links, time_ns);
    return MIN(iterations_ns, work_ns);
}
