#include "format/msprof/unit_arguments.h"

#include "format/timeline/trace.h"

static void add(struct arguments *list, const char *key, enum type type, union slot value)
{
    if (slot_is_absent(type, value))
        return;
    list->items[list->count].key = key;
    list->items[list->count++].value = (struct value){type, value};
}

static void add_int(struct arguments *list, const char *key, int64_t value)
{
    add(list, key, TYPE_INT, (union slot){.integer = value});
}

static void add_real(struct arguments *list, const char *key, double value)
{
    add(list, key, TYPE_REAL, (union slot){.real = value});
}

static void add_text(struct arguments *list, const char *key, const struct text *text)
{
    add(list, key, TYPE_STRING, (union slot){.text = text});
}

static double bytes_per_s(int64_t size_bytes, int64_t duration_ns)
{
    if (size_bytes == ABSENT)
        return ABSENT_REAL;
    return duration_ns > 0 ? (double)size_bytes * 1e9 / (double)duration_ns : 0;
}

struct arguments ccu_arguments(const struct ccu_instruction *ccu, bool in_bytes)
{
    struct arguments list = {0};
    add_int(&list, "Physic Stream Id", ccu->stream);
    add_int(&list, "Task Id", ccu->task);
    add_int(&list, text_is(ccu->name, "Wait") ? "Notify Instruction ID" : "Instruction ID",
            ccu->instruction);
    add_int(&list, "Notify Rank ID", ccu->peer);
    add_int(&list, "Die Id", ccu->die);
    add_int(&list, "Mask", ccu->mask);
    add_int(&list, "Maximum Delay Channel", ccu->slowest_channel);
    add_int(&list, "Maximum Channel Delay", ccu->slowest_delay);
    add_int(&list, "Data Size", ccu->size_bytes);
    add_real(&list, in_bytes ? "Bandwidth (B/s)" : "Bandwidth (MB/s)",
             bytes_per_s(ccu->size_bytes, ccu->duration_ns) / (in_bytes ? 1 : 1 << 20));
    add_text(&list, "Reduce Op Type", ccu->reduce_op);
    add_text(&list, "Input Data Type", ccu->input_dtype);
    add_text(&list, "Output Data Type", ccu->output_dtype);
    return list;
}

struct arguments dpu_arguments(const struct dpu_task *task, bool in_bytes)
{
    struct arguments list = {0};
    add_int(&list, "Thread Id", task->thread);
    add_int(&list, "Physic Stream Id", task->dpu_stream);
    add_int(&list, "Task Id", task->dpu_task);
    add_text(&list, "Task Type", task->task_type);
    add_text(&list, "OP Type", task->reduce_op);
    add_int(&list, "AI CPU Device Id", task->device);
    add_int(&list, "AI CPU Task Id", task->task);
    if (task->group_hash)
        add_text(&list, "Group Name",
                 text_format("%s(%s)", text_or(task->group, "N/A"), task->group_hash->bytes));
    add_int(&list, "Plane Id", task->plane);
    add_text(&list, "Notify Id", task->notify_id);
    if (task->estimate_ns != ABSENT)
        add_real(&list, "Duration Estimated(us)", (double)task->estimate_ns / 1000);
    add_int(&list, "Rank Size", task->ranks);
    add_int(&list, "Src Rank", task->src);
    add_int(&list, "Dst Rank", task->dst);
    add_text(&list, "Transport Type", task->transport);
    add_int(&list, "Size(Byte)", task->size_bytes);
    add_real(&list, in_bytes ? "Bandwidth(B/s)" : "Bandwidth(GB/s)",
             bytes_per_s(task->size_bytes, task->duration_ns) / (in_bytes ? 1 : 1e9));
    add_text(&list, "Data Type", task->dtype);
    add_text(&list, "Link Type", task->link);
    add_text(&list, "Rdma Type", task->rdma_type);
    return list;
}

void trace_arguments(struct trace *trace, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        trace_plain_key_value(trace, arguments->items[i].key, arguments->items[i].value);
}
