#include "derive/range/range_assignment.h"

#include "base/memory.h"
#include "derive/range/nesting.h"

/* Where to look for the range around some work, the most reliable place first. */
enum place { ON_THREAD, ON_TORCH_THREAD, ON_STREAM, IN_PROCESS, PLACES };

struct launch_point {
    struct moment {
        uint64_t lane;
        int64_t time_ns;
    } places[PLACES];
};

struct range_assignment {
    const struct range_assignment_options *options;
    struct writer *writer;
    struct kind *range_kind;
    bool has_ranges;
    struct nesting nesting;
    struct spool work, launch_point; /* one item in each for every record that waits */
};

static uint64_t thread_lane(int64_t thread)
{
    return (uint64_t)thread;
}

static uint64_t stream_lane(int64_t device, int64_t stream)
{
    return ~map_pair(device, stream) >> 1;
}

static uint32_t slot_of(const struct kind *kind, const char *name, enum type type)
{
    const uint32_t slot = kind_find_slot(kind, text_of(name));
    return slot != NO_SLOT && kind->fields[slot].type == type ? slot : NO_SLOT;
}

static void add_ranges(struct range_assignment *self, const struct rows *rows)
{
    const struct kind *const kind = self->range_kind;
    const uint32_t name = slot_of(kind, "name", TYPE_STRING),
                   type = slot_of(kind, "type", TYPE_STRING),
                   thread = slot_of(kind, "thread", TYPE_INT),
                   device = slot_of(kind, "device", TYPE_INT),
                   stream = slot_of(kind, "stream", TYPE_INT);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        struct nested_range range = {thread_lane(record_int(record, thread)),
                                     record_start(kind, record), record_end(kind, record),
                                     record_text(record, name)};
        if (!range.name || range.end_ns <= range.start_ns ||
            (self->options->match && regexec(self->options->match, range.name->bytes, 0, NULL, 0)))
            continue;
        if (record_int(record, thread) == ABSENT && record_int(record, stream) != ABSENT)
            range.lane = stream_lane(record_int(record, device), record_int(record, stream));
        nesting_add_range(&self->nesting, &range);
        self->has_ranges = true;
        /* Unlike push and pop, these two may be called from different threads. */
        if (record_int(record, thread) != ABSENT &&
            text_is(record_text(record, type), "start/end")) {
            range.lane = thread_lane(ABSENT);
            nesting_add_range(&self->nesting, &range);
        }
    }
}

static struct launch_point launch_point_of(const struct record *record)
{
    struct task work = task_blank;
    if (record->kind == KIND_TASK) {
        work = *as_task(record);
    } else {
        work.thread = as_comm_op(record)->thread;
        work.call_ns = as_comm_op(record)->call_ns;
        work.torch_thread = as_comm_op(record)->torch_thread;
        work.torch_op_ns = as_comm_op(record)->torch_op_ns;
    }
    const int64_t launch_ns = or_else(work.launch_ns, work.call_ns);
    return (struct launch_point){{
        [ON_THREAD] = {thread_lane(work.thread), launch_ns},
        [ON_TORCH_THREAD] = {thread_lane(work.torch_thread), work.torch_op_ns},
        [ON_STREAM] = {stream_lane(work.device, work.stream), work.start_ns},
        [IN_PROCESS] = {thread_lane(ABSENT), or_else(work.torch_op_ns, launch_ns)},
    }};
}

static void hold_work(struct range_assignment *self, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        memcpy(spool_push(&self->work, record_size(record)), record, record_size(record));
        struct launch_point *const where = spool_push(&self->launch_point, sizeof *where);
        *where = launch_point_of(record);
    }
}

static void on_batch(void *state, struct batch *batch)
{
    struct range_assignment *const self = state;
    if (!require_joined(batch))
        return;
    if (batch->kind->id == KIND_TASK || batch->kind->id == KIND_COMM_OP) {
        hold_work(self, batch_rows(batch));
        return;
    }
    if (batch->kind == self->range_kind)
        add_ranges(self, batch_rows(batch));
    writer_pass(self->writer, batch);
}

/* A graph replays work long after its launch, so no range is ever done with. */
static void hold_watermark(void *state, int64_t time_ns)
{
    (void)state, (void)time_ns;
}

static void ask_all(struct range_assignment *self)
{
    int64_t query_id = 0;
    for (const struct launch_point *where; (where = spool_peek(&self->launch_point));
         spool_pop(&self->launch_point)) {
        for (const struct moment *at = where->places; at < where->places + PLACES;
             at++, query_id++) {
            if (at->time_ns != ABSENT)
                nesting_ask(&self->nesting, at->lane, at->time_ns, query_id);
        }
    }
}

static void on_close(void *state)
{
    struct range_assignment *const self = state;
    ask_all(self);
    nesting_sweep(&self->nesting);
    const uint32_t task_slot = kind_slot(kind_get(KIND_TASK), TEXT("range"), TYPE_STRING);
    const uint32_t comm_slot = kind_slot(kind_get(KIND_COMM_OP), TEXT("range"), TYPE_STRING);
    struct wide_record copy;
    int64_t query_ids = 0;
    for (const struct record *record; !failed() && (record = spool_peek(&self->work));
         spool_pop(&self->work)) {
        record_copy(&copy, record);
        record_at(&copy, record->kind == KIND_TASK ? task_slot : comm_slot)->text =
            nesting_take_answer(&self->nesting, query_ids += PLACES);
        writer_put(self->writer, &copy.head);
    }
    spool_free(&self->work);
    spool_free(&self->launch_point);
    nesting_free(&self->nesting);
}

bool range_assignment_run(const struct range_assignment_options *options, struct words paths,
                          struct writer *writer)
{
    struct range_assignment self = {.options = options,
                                    .writer = writer,
                                    .range_kind = kind_named(text_of(options->kind)),
                                    .nesting = {.wants_outermost = options->wants_outermost}};
    const struct stage stage = {.state = &self,
                                .writer = writer,
                                .batch = on_batch,
                                .watermark = hold_watermark,
                                .close = on_close};
    if (stage_run(&stage, paths) && !self.has_ranges)
        fail("the input has no '%s' ranges%s; -k names another kind, such as %s or %s",
             options->kind, options->match ? " that match" : "",
             self.range_kind->id == KIND_TORCH_OP ? "user_range" : "torch_op",
             self.range_kind->id == KIND_CALL ? "user_range" : "call");
    return !failed();
}
