#include "derive/diff/step_contents.h"

#include "derive/common/warmup.h"
#include "model/task.h"

bool stream_has_steps(struct input *input)
{
    struct reader *const reader = reader_new(input);
    const struct batch *batch;
    do
        batch = reader_next(reader);
    while (batch && batch->kind->id != KIND_ITERATION);
    const bool has_steps = batch != NULL;
    reader_free(reader);
    return has_steps;
}

struct device_span {
    int64_t start_ns, end_ns;
    bool has_calls;
};

static void extend_span(struct step_contents *work, int64_t device, const struct record *call)
{
    const struct kind *const kind = kind_get(call->kind);
    const int64_t start_ns = record_start(kind, call), end_ns = record_end(kind, call);
    if (start_ns == ABSENT)
        return;
    struct device_span *const span = map_obtain(&work->open_spans, (uint64_t)device, sizeof *span);
    span->start_ns = span->has_calls ? MIN(span->start_ns, start_ns) : start_ns;
    span->end_ns = span->has_calls ? MAX(span->end_ns, end_ns) : end_ns;
    span->has_calls = true;
}

static void close_spans(struct step_contents *work)
{
    const struct device_span *span;
    MAP_EACH (span, &work->open_spans)
        *(int64_t *)spool_push(&work->spans, sizeof(int64_t)) =
            subtract_clamped(span->end_ns, span->start_ns);
    map_free(&work->open_spans, free);
}

static void add_comm_ops(struct step_contents *work, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        extend_span(work, as_comm_op(rows_at(rows, i))->device, rows_at(rows, i));
}

static void add_calls(struct step_contents *work, struct batch *batch)
{
    const struct rows *const rows = batch_rows(batch);
    struct warmup step_reader = {0};
    warmup_bind(&step_reader, batch->kind);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct task *const task = as_task(rows_at(rows, i));
        if (task_is_op(task))
            extend_span(work, task->device, &task->head);
        if (!task_computes(task))
            continue;
        work->calls++;
        if (warmup_step_of(&step_reader, &task->head) == ABSENT)
            continue;
        work->calls_in_steps++;
        int64_t *const calls =
            map_obtain(&work->calls_by_name, task->name ? task->name->hash : 0, sizeof *calls);
        ++*calls;
    }
}

static void count_step(void *work, const struct iteration *step)
{
    (void)step;
    ((struct step_contents *)work)->steps++;
}

static void add_steps(struct step_contents *work, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        counted_steps_add(&work->counted, as_iteration(rows_at(rows, i)));
}

static void on_batch(void *state, struct batch *batch)
{
    struct step_contents *const work = state;
    if (batch->kind->id == KIND_TASK)
        add_calls(work, batch);
    else if (batch->kind->id == KIND_COMM_OP)
        add_comm_ops(work, batch_rows(batch));
    else if (batch->kind->id == KIND_ITERATION)
        add_steps(work, batch_rows(batch));
}

static void on_close(void *state)
{
    struct step_contents *const work = state;
    counted_steps_finish(&work->counted);
    close_spans(work);
}

bool step_contents_read(struct step_contents *work, struct input *input)
{
    work->counted = (struct counted_steps){.take = count_step, .context = work};
    const struct stage stage = {.state = work, .batch = on_batch, .close = on_close};
    return stage_run_input(&stage, input);
}

void step_contents_free(struct step_contents *work)
{
    map_free(&work->calls_by_name, free);
    spool_free(&work->spans);
}

bool step_contents_covers_run(const struct step_contents *work)
{
    return work->steps && 2 * work->calls_in_steps >= work->calls;
}

static double per_step(const struct step_contents *work, int64_t calls)
{
    return (double)calls / (double)MAX(work->steps, 1);
}

bool step_contents_is_alike(const struct step_contents *a, const struct step_contents *b)
{
    double common = 0;
    for (size_t i = 0; i < a->calls_by_name.capacity; i++) {
        const struct map_entry *const entry = &a->calls_by_name.entries[i];
        const int64_t *const in_a = entry->value;
        const int64_t *const in_b = in_a ? map_get(&b->calls_by_name, entry->key) : NULL;
        if (in_b)
            common += fmin(per_step(a, *in_a), per_step(b, *in_b));
    }
    return 3 * common > 2 * fmax(per_step(a, a->calls_in_steps), per_step(b, b->calls_in_steps));
}

bool step_contents_is_single_calls(const struct step_contents *a, const struct step_contents *b)
{
    return a->steps == b->steps && a->calls_in_steps <= a->steps && b->calls_in_steps <= b->steps;
}
