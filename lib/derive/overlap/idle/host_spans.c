#include "derive/overlap/idle/host_spans.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "derive/overlap/cover.h"

enum {
    QUEUE_USUAL_NS = 100000, /* work passes through an empty task queue in less time */
    ENQUEUED_MAX = 64 << 10, /* the queue holds 4096, so more means that dequeues were lost */
    THREADS_MAX = 64 << 10,
    LONG_CALL_NS = 500000, /* half of the least idle time that a Python function gets */
};

static const struct host_name {
    const char *pattern;
    enum host_activity activity;
    int64_t shortest_ns;
} host_names[] = {
#define HOST_NAME(pattern, activity, shortest_us)                                                  \
    {pattern, HOST_##activity, (shortest_us)*INT64_C(1000)},
#include "derive/overlap/idle/host_names.def"
#undef HOST_NAME
};

struct host_thread {
    int64_t launches_since_ns;
    int64_t read_op_end_ns; /* of the latest outermost op that was added */
    struct host_span op;    /* the latest outermost op that was given out */
};

static struct host_thread *thread_of(struct host_spans *spans, int64_t number)
{
    struct host_thread *thread = map_get(&spans->threads, (uint64_t)number);
    if (!thread) {
        if (spans->threads.count >= THREADS_MAX)
            map_free(&spans->threads, free);
        thread = map_obtain(&spans->threads, (uint64_t)number, sizeof *thread);
        thread->launches_since_ns = INT64_MAX;
        thread->read_op_end_ns = thread->op.time_range.end_ns = INT64_MIN;
    }
    return thread;
}

void host_spans_note_launch(struct host_spans *spans, int64_t thread, int64_t time_ns)
{
    int64_t *const since_ns = &thread_of(spans, thread)->launches_since_ns;
    *since_ns = MIN(*since_ns, time_ns);
}

static const struct host_name *find_name(struct host_spans *spans, const struct text *name)
{
    struct cached_host_name *const cached = &spans->cache[name->hash % HOST_NAMES_CACHED];
    if (!text_equal(cached->name, name)) {
        *cached = (struct cached_host_name){name, NULL};
        for (size_t i = 0; i < COUNT_OF(host_names) && !cached->row; i++) {
            if (fnmatch(host_names[i].pattern, name->bytes, 0) == 0)
                cached->row = &host_names[i];
        }
    }
    return cached->row;
}

static struct time_range range_of(int64_t start_ns, int64_t duration_ns)
{
    return (struct time_range){start_ns, add_clamped(start_ns, MAX(duration_ns, 0))};
}

/* Takes a call or a PyTorch op. */
static void add_named(struct host_spans *spans, const struct kind *kind,
                      const struct record *record, const struct text *name, int64_t thread_id)
{
    const int64_t start_ns = record_start(kind, record);
    const struct host_name *const row = name ? find_name(spans, name) : NULL;
    if (!row || start_ns == ABSENT)
        return;
    const int64_t end_ns = record_end(kind, record);
    const struct host_span span = {
        row->activity, {start_ns, end_ns}, name, thread_id, record->kind == KIND_TORCH_OP};
    if (span.is_torch_op || span.activity == HOST_OP || span.activity == HOST_COMPILATION)
        host_spans_note_launch(spans, span.thread, start_ns);
    if (time_until(start_ns, end_ns) < row->shortest_ns)
        return;
    if (span.is_torch_op && (span.activity == HOST_OP || span.activity == HOST_SYNCHRONIZE)) {
        struct host_thread *const thread = thread_of(spans, span.thread);
        if (span.activity == HOST_OP && end_ns <= thread->read_op_end_ns)
            return;
        thread->read_op_end_ns = MAX(thread->read_op_end_ns, end_ns);
    }
    sorter_push(&spans->waiting, start_ns, &span, sizeof span);
}

static void add_queue(struct host_spans *spans, const struct torch_queue *queue)
{
    struct time_range time_range = range_of(queue->start_ns, queue->duration_ns);
    if (queue->start_ns == ABSENT)
        return;
    host_spans_note_launch(spans, queue->thread, queue->start_ns);
    if (queue->is_dequeue != true) {
        if (spans->enqueued.count >= ENQUEUED_MAX)
            map_free(&spans->enqueued, free);
        store_i64(map_obtain(&spans->enqueued, (uint64_t)queue->correlation, sizeof(int64_t)),
                  time_range.end_ns);
        return;
    }
    int64_t *const enqueued_ns = map_remove(&spans->enqueued, (uint64_t)queue->correlation);
    if (enqueued_ns)
        time_range.start_ns = MIN(time_range.start_ns, *enqueued_ns);
    free(enqueued_ns);
    const struct host_span span = {HOST_TASK_QUEUE, time_range, queue->name, queue->thread, false};
    if (time_until(time_range.start_ns, time_range.end_ns) >= QUEUE_USUAL_NS)
        sorter_push(&spans->waiting, queue->start_ns, &span, sizeof span);
}

static void add_python(struct host_spans *spans, const struct python_call *call)
{
    if (call->duration_ns < LONG_CALL_NS || call->start_ns == ABSENT || !call->name)
        return;
    const struct host_span span = {HOST_PYTHON, range_of(call->start_ns, call->duration_ns),
                                   call->name, call->thread, false};
    sorter_push(&spans->waiting, call->start_ns, &span, sizeof span);
}

static void add_gc(struct host_spans *spans, const struct gc_pause *pause)
{
    const struct host_span span = {HOST_GC, range_of(pause->start_ns, pause->duration_ns), NULL,
                                   ABSENT, false};
    if (pause->start_ns != ABSENT)
        sorter_push(&spans->waiting, pause->start_ns, &span, sizeof span);
}

/* The order of spans that start together must not depend on the order of batches. */
static int compare_spans(const void *a, const void *b, void *context)
{
    (void)context;
    const struct host_span *const left = a, *const right = b;
    if (left->is_torch_op != right->is_torch_op)
        return left->is_torch_op ? -1 : 1;
    return (int)left->activity - (int)right->activity;
}

void host_spans_add(struct host_spans *spans, const struct rows *rows)
{
    spans->waiting.compare = compare_spans;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        if (record->kind == KIND_CALL) {
            add_named(spans, rows->kind, record, as_call(record)->name, as_call(record)->thread);
        } else if (record->kind == KIND_TORCH_OP) {
            add_named(spans, rows->kind, record, as_torch_op(record)->name,
                      as_torch_op(record)->thread);
        } else if (record->kind == KIND_PYTHON_CALL) {
            add_python(spans, as_python_call(record));
        } else if (record->kind == KIND_GC_PAUSE) {
            add_gc(spans, as_gc_pause(record));
        } else {
            add_queue(spans, as_torch_queue(record));
        }
    }
}

/* The user knows the outermost PyTorch op better than the call inside it that waits. */
static void name_after_op(struct host_thread *thread, struct host_span *span)
{
    const bool waits = span->activity == HOST_SYNCHRONIZE || span->activity == HOST_BLOCKING_COPY;
    const bool is_inside_op = span->time_range.end_ns <= thread->op.time_range.end_ns;
    if (waits && is_inside_op)
        span->name = thread->op.name;
    else if (span->is_torch_op && !is_inside_op && (waits || span->activity == HOST_OP))
        thread->op = *span;
}

bool host_spans_next(struct host_spans *spans, int64_t before_ns, struct host_span *span)
{
    for (const struct host_span *next; (next = sorter_peek_before(&spans->waiting, before_ns));) {
        *span = *next;
        sorter_pop(&spans->waiting);
        struct host_thread *const thread = thread_of(spans, span->thread);
        name_after_op(thread, span);
        /* The outer Python calls begin before the first launch. GC stops every thread. */
        const int64_t launch_by_ns = span->activity == HOST_PYTHON
                                         ? MIN(span->time_range.end_ns, before_ns - 1)
                                         : span->time_range.start_ns;
        if (span->activity == HOST_TASK_QUEUE || span->activity == HOST_GC ||
            thread->launches_since_ns <= launch_by_ns)
            return true;
    }
    return false;
}

void host_spans_free(struct host_spans *spans)
{
    sorter_free(&spans->waiting);
    map_free(&spans->threads, free);
    map_free(&spans->enqueued, free);
}
