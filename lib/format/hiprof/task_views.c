/* The tasks of one device as traces of complete events. */
#include <inttypes.h>

#include "base/json.h"
#include "base/spill/spool.h"
#include "format/hiprof/clock.h"
#include "format/hiprof/view.h"
#include "model/task.h"

static void put_hwts_task(struct view_run *run, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (task->start_ns == ABSENT || task->duration_ns == ABSENT)
        return;
    struct buffer *const out = view_item(run, task->device);
    buffer_format(out,
                  "{\"pid\": %" PRId64 ", \"ts\": \"%" PRId64 "\", \"dur\": \"%" PRId64
                  "\", \"ph\": \"X\", \"name\": \"%" PRId64 "\", \"args\": {\"ms\": \"",
                  or_else(task->stream, 0),
                  own_clock_ns(run->context, task->device, task->start_ns) / NS_PER_US,
                  task->duration_ns / NS_PER_US, or_else(task->task, 0));
    put_fixed(out, (double)task->duration_ns / (double)NS_PER_MS, 6);
    trim_fraction(out, 1);
    buffer_add_string(out, "\"}}");
}

const struct view hwts_view = {
    .name = "hwts",
    .frame = VIEW_DEVICE_TRACE,
    .kinds = {KIND_TASK},
    .lacks = "no tasks were collected there",
    .record = put_hwts_task,
};

struct span {
    const struct text *name;
    const char *pid;
    int64_t device, stream; /* without a stream, the tid is the pid */
    int64_t start_ns, duration_ns;
};

static void put_us(struct buffer *out, const char *key, int64_t ns)
{
    buffer_format(out, ", \"%s\": ", key);
    put_thousandths(out, ns);
    trim_fraction(out, 1);
}

static void put_span(struct view_run *run, struct span span)
{
    if (span.start_ns == ABSENT || span.duration_ns == ABSENT)
        return;
    struct buffer *const out = view_item(run, span.device);
    buffer_add_string(out, "{\"name\": ");
    json_put_text(out, span.name ? span.name : text_of(span.pid));
    if (span.stream == ABSENT)
        buffer_format(out, ", \"pid\": \"%s\", \"tid\": \"%s\"", span.pid, span.pid);
    else
        buffer_format(out, ", \"pid\": \"%s\", \"tid\": %" PRId64, span.pid, span.stream);
    put_us(out, "ts", own_clock_ns(run->context, span.device, span.start_ns));
    put_us(out, "dur", span.duration_ns);
    buffer_add_string(out, ", \"ph\": \"X\"}");
}

/* The AI CPU's own log has the same ops as its tasks, which are drawn only for want of it. */
struct cpu_ops {
    struct spool of_tasks;
    struct map logging_devices;
};

static void put_op(struct view_run *run, const struct task *task)
{
    const bool is_cpu =
        text_is(task->task_type, "AI_CPU") || text_is(task->runtime_type, "KERNEL_AICPU");
    if (!task_computes(task))
        return;
    const struct span span = {task->name,     is_cpu ? "aicpu" : "aicore",
                              task->device,   is_cpu ? ABSENT : task->stream,
                              task->start_ns, task->duration_ns};
    if (is_cpu)
        *(struct span *)spool_push(&((struct cpu_ops *)run->state)->of_tasks, sizeof span) = span;
    else
        put_span(run, span);
}

static void put_parallel_work(struct view_run *run, const struct record *record)
{
    if (record->kind == KIND_TASK) {
        put_op(run, as_task(record));
    } else if (record->kind == KIND_REDUCE) {
        const struct reduce *const reduce = as_reduce(record);
        put_span(run, (struct span){text_format("Reduce_%" PRId64, or_else(reduce->index, 0)),
                                    "all_reduce", reduce->device, ABSENT, reduce->start_ns,
                                    reduce->duration_ns});
    } else if (record->kind == KIND_AICPU) {
        const struct aicpu *const op = as_aicpu(record);
        map_put(&((struct cpu_ops *)run->state)->logging_devices, (uint64_t)op->device, run);
        put_span(run, (struct span){op->name, "aicpu", op->device, ABSENT, op->start_ns,
                                    op->duration_ns});
    } else {
        const struct comm_op *const op = as_comm_op(record);
        put_span(run, (struct span){op->name, "all_reduce", op->device, ABSENT, op->start_ns,
                                    op->duration_ns});
    }
}

static void put_cpu_tasks(struct view_run *run)
{
    struct cpu_ops *const ops = run->state;
    for (const struct span *span; (span = spool_peek(&ops->of_tasks)); spool_pop(&ops->of_tasks)) {
        if (!map_get(&ops->logging_devices, (uint64_t)span->device))
            put_span(run, *span);
    }
    spool_free(&ops->of_tasks);
    map_free(&ops->logging_devices, NULL);
}

const struct view core_cpu_reduce_view = {
    .name = "core_cpu_reduce",
    .frame = VIEW_DEVICE_TRACE,
    .kinds = {KIND_TASK, KIND_AICPU, KIND_REDUCE, KIND_COMM_OP},
    .lacks = "no ops, AI CPU tasks or reduces were collected there",
    .state_size = sizeof(struct cpu_ops),
    .record = put_parallel_work,
    .close = put_cpu_tasks,
};
