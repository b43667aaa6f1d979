/* The collectives of one device: iterations, reduces, and the stages, steps and tasks in them. */
#include <inttypes.h>

#include "base/json.h"
#include "base/memory.h"
#include "format/hiprof/clock.h"
#include "format/hiprof/view.h"
#include "model/iteration.h"

struct span {
    const char *category;
    const struct text *work; /* what a task does, or null */
    int64_t number, tid;     /* without a tid, it is the category */
    int64_t device, iteration;
    int64_t from_ns, to_ns;
};

/* The stage and the step that a stream is in. */
struct progress {
    struct span stage, step;
};

struct state {
    struct map streams;
    bool has_tasks, has_others;
};

static struct buffer *put_edge(struct view_run *run, const struct span *span, char ph, int64_t ns)
{
    const char *const category = span->category;
    struct buffer *const out = view_item(run, span->device);
    buffer_format(out,
                  "{\"name\": \"%s %" PRId64 "\", \"cat\": \"%s\", \"ph\": \"%c\", \"ts\": %" PRId64
                  ", \"pid\": \"%s\", \"tid\": ",
                  category, or_else(span->number, 0), category, ph, ns / NS_PER_US, category);
    if (span->tid == ABSENT)
        buffer_format(out, "\"%s\"", category);
    else
        put_int(out, span->tid);
    buffer_add_string(out, ", \"args\": {");
    return out;
}

static void put_span(struct view_run *run, const struct span *span)
{
    if (!span->category || span->from_ns == ABSENT || span->to_ns == ABSENT)
        return;
    const char *const category = span->category;
    const int64_t from_ns = own_clock_ns(run->context, span->device, span->from_ns);
    const int64_t to_ns = own_clock_ns(run->context, span->device, span->to_ns);
    struct buffer *out = put_edge(run, span, 'B', from_ns);
    if (span->iteration != ABSENT)
        buffer_format(out, "\"Iteration ID\": %" PRId64 ", ", span->iteration);
    buffer_format(out, "\"%s Start\": %" PRId64,
                  strcmp(category, "Iteration") == 0 ? "FP" : category, in_ticks(from_ns));
    if (span->work) {
        buffer_add_string(out, ", \"Task Type\": ");
        json_put_text(out, span->work);
    }
    buffer_add_string(out, "}}");
    out = put_edge(run, span, 'E', to_ns);
    buffer_format(out, "\"%s End\": %" PRId64 ", \"%s Time(10ns)\": %" PRId64 "}}", category,
                  in_ticks(to_ns), category, in_ticks(time_between(from_ns, to_ns)));
}

/* Lengthens the span by the task, or ends it there and begins the next. */
static void extend(struct view_run *run, struct span *span, struct span next, bool must_end)
{
    if (span->category && !must_end && span->number == next.number &&
        span->iteration == next.iteration) {
        span->to_ns = MAX(span->to_ns, next.to_ns);
        return;
    }
    put_span(run, span);
    *span = next;
}

static void put_task(struct view_run *run, const struct comm_task *task)
{
    struct state *const state = run->state;
    struct span span = {"Task",         task->name,
                        task->task,     task->task,
                        task->device,   hiprof_iteration(&task->head),
                        task->start_ns, end_of(task->start_ns, task->duration_ns)};
    put_span(run, &span);
    state->has_tasks = true;
    if (task->stage == ABSENT)
        return;
    struct progress *const progress =
        map_obtain(&state->streams, (uint64_t)task->stream, sizeof *progress);
    const bool is_new_stage = progress->stage.number != task->stage;
    span.work = NULL;
    span.tid = or_else(task->plane, 0);
    span.category = "Stage";
    span.number = task->stage;
    extend(run, &progress->stage, span, task->step < progress->step.number);
    span.category = "Step";
    span.number = task->step;
    extend(run, &progress->step, span, is_new_stage);
}

static void put_record(struct view_run *run, const struct record *record)
{
    const int64_t id = hiprof_iteration(record);
    if (record->kind == KIND_COMM_TASK) {
        put_task(run, as_comm_task(record));
    } else if (record->kind == KIND_REDUCE) {
        const struct reduce *const reduce = as_reduce(record);
        put_span(run,
                 &(struct span){"Reduce", NULL, reduce->index, ABSENT, reduce->device, id,
                                reduce->start_ns, end_of(reduce->start_ns, reduce->duration_ns)});
    } else {
        const struct iteration *const it = as_iteration(record);
        put_span(run, &(struct span){"Iteration", NULL, id, ABSENT, it->device, id,
                                     or_else(it->fp_start_ns, it->start_ns), iteration_end(it)});
    }
    ((struct state *)run->state)->has_others = true;
}

static void close_view(struct view_run *run)
{
    struct state *const state = run->state;
    const struct progress *progress;
    MAP_EACH (progress, &state->streams) {
        put_span(run, &progress->stage);
        put_span(run, &progress->step);
    }
    map_free(&state->streams, free);
    if (state->has_others && !state->has_tasks)
        fail("the view hccl has nothing to show: %s", run->view->lacks);
}

const struct view hccl_view = {
    .name = "hccl",
    .frame = VIEW_DEVICE_TRACE,
    .kinds = {KIND_COMM_TASK, KIND_REDUCE, KIND_ITERATION},
    .lacks = "no HCCL data was collected",
    .state_size = sizeof(struct state),
    .record = put_record,
    .close = close_view,
};
