/* Layers and phases are known only when a step has closed, so its work waits here until then. */
#include "derive/classify/classify.h"

#include "base/memory.h"
#include "base/recent.h"
#include "derive/classify/steps.h"
#include "model/op_names.h"
#include "stream/amender.h"
#include "stream/merge.h"

enum { RECORDS_PER_WATERMARK = 4 * ROWS_MAX };

/* A host range whose name states a phase. */
struct annotation {
    int64_t start_ns, end_ns;
    enum phase phase;
};

/* The fields of a task that this stage sets. */
struct task_classes {
    const struct text *base_type, *category;
    int64_t layer;
    const struct text *phase;
};

/* A record that waits for its step to close. It follows, or for a task only its classes. */
struct waiting {
    struct step_queue *queue;
    int64_t start_ns, iteration;
    bool is_task, is_op, is_compute;
};

struct classify {
    struct writer *writer;
    struct order order;
    struct merge input;
    struct spool waiting, annotations;
    struct amender tasks;
    struct map queues;           /* of struct step_queue, by device */
    struct recent module_layers; /* of int32_t, by module */
    uint32_t module_slot, task_iteration_slot, comm_op_iteration_slot;
};

static uint32_t typed_slot(enum kind_id id, const struct text *name, enum type type)
{
    const struct kind *const kind = kind_get(id);
    const uint32_t slot = kind_find_slot(kind, name);
    return slot != NO_SLOT && kind->fields[slot].type == type ? slot : NO_SLOT;
}

static void on_open(void *state, const struct capture_context *context)
{
    (void)context;
    struct classify *const self = state;
    order_reset(&self->order);
    merge_add_kind(&self->input, KIND_ITERATION);
    merge_add_kind(&self->input, KIND_TASK);
    merge_add_kind(&self->input, KIND_COMM_OP);
}

static void add_annotations(struct classify *self, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const range = rows_at(rows, i);
        const bool is_torch_op = range->kind == KIND_TORCH_OP;
        const enum phase phase = phase_in_annotation(is_torch_op ? as_torch_op(range)->name
                                                                 : as_user_range(range)->name);
        if (phase && (is_torch_op || as_user_range(range)->device == ABSENT))
            *(struct annotation *)spool_push(&self->annotations, sizeof(struct annotation)) =
                (struct annotation){record_start(rows->kind, range), record_end(rows->kind, range),
                                    phase};
    }
}

static void on_batch(void *state, struct batch *batch)
{
    struct classify *const self = state;
    const uint32_t kind = batch->kind->id;
    if (!require_joined(batch))
        return;
    if (kind == KIND_TORCH_OP || kind == KIND_USER_RANGE)
        add_annotations(self, batch_rows(batch));
    if (kind == KIND_TASK)
        amender_hold(&self->tasks, batch);
    if (merge_has_kind(&self->input, kind))
        merge_push(&self->input, rows_in_order(&self->order, batch));
    else
        writer_pass(self->writer, batch);
}

static enum phase annotated_phase(struct classify *self, const struct task *op)
{
    const int64_t launch_ns =
        or_else(op->torch_op_ns, or_else(op->launch_ns, or_else(op->call_ns, op->start_ns)));
    const struct annotation *range = NULL;
    while ((range = spool_peek(&self->annotations)) && range->end_ns <= launch_ns)
        spool_pop(&self->annotations);
    return range && range->start_ns <= launch_ns ? range->phase : NO_PHASE;
}

static int32_t module_layer(struct classify *self, const struct task *op)
{
    const struct text *const module = record_text(&op->head, self->module_slot);
    if (!module)
        return NO_LAYER;
    const int32_t *const cached = recent_get(&self->module_layers, module->hash);
    if (cached)
        return *cached;
    const int32_t layer = layer_in_module(module);
    recent_put(&self->module_layers, module->hash, &layer, sizeof layer);
    return layer;
}

static void classify_task(struct classify *self, struct task *task, struct step_member *member)
{
    if (!task_is_op(task))
        return;
    member->category = task_category(task);
    task->base_type = task_base_type(task);
    task->category = category_name(member->category);
    member->is_compute = task->base_type && member->category != CATEGORY_COMMUNICATION;
    member->module_layer = module_layer(self, task);
    member->annotated = annotated_phase(self, task);
}

/* It changes a task, which must be this stage's own copy. */
static void add_member(struct classify *self, struct record *record, int64_t start_ns)
{
    const bool is_task = record->kind == KIND_TASK;
    const size_t size = is_task ? sizeof(struct task_classes) : record_size(record);
    struct waiting *const waiting = spool_push(&self->waiting, sizeof *waiting + size);
    struct step_member member = {.record = record, .start_ns = start_ns};
    int64_t device = ABSENT;
    if (is_task) {
        device = as_task(record)->device;
        member.iteration = record_int(record, self->task_iteration_slot);
        classify_task(self, (struct task *)record, &member);
    } else if (record->kind == KIND_COMM_OP) {
        device = as_comm_op(record)->device;
        member.iteration = record_int(record, self->comm_op_iteration_slot);
    } else {
        device = as_iteration(record)->device;
        member.iteration = as_iteration(record)->iteration;
    }
    struct step_queue *const queue = map_obtain(&self->queues, (uint64_t)device, sizeof *queue);
    if (self->queues.count > CAPTURE_CONTEXT_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
    *waiting = (struct waiting){queue,
                                start_ns,
                                member.iteration,
                                is_task,
                                is_task && task_is_op(as_task(record)),
                                member.is_compute};
    if (is_task)
        *(struct task_classes *)(waiting + 1) = (struct task_classes){
            .base_type = as_task(record)->base_type, .category = as_task(record)->category};
    else
        memcpy(waiting + 1, record, size);
    step_queue_add(queue, &member);
}

static void put_member(struct classify *self, struct waiting *waiting, int32_t layer,
                       const struct text *phase)
{
    const int64_t layer_field = layer == NO_LAYER ? ABSENT : layer;
    if (waiting->is_task) {
        struct task_classes *const classes = (struct task_classes *)(waiting + 1);
        classes->layer = waiting->is_op ? layer_field : ABSENT;
        classes->phase = phase;
        amender_put(&self->tasks, classes);
        return;
    }
    struct record *const record = (struct record *)(waiting + 1);
    if (record->kind == KIND_COMM_OP) {
        struct comm_op *const op = (struct comm_op *)record;
        op->base_type = comm_op_family(op);
        op->category = category_name(CATEGORY_COMMUNICATION);
        op->layer = layer_field;
        op->phase = phase;
    } else {
        ((struct iteration *)record)->phase = phase;
    }
    writer_put(self->writer, record);
}

static void promise(struct classify *self, int64_t time_ns)
{
    writer_watermark(self->writer, MIN(time_ns, amender_earliest(&self->tasks)));
}

/* Writes the records that have their answer. Returns the start of the first other, or INT64_MAX. */
static int64_t release(struct classify *self)
{
    size_t count = 0;
    for (struct waiting *next; (next = spool_peek(&self->waiting)); spool_pop(&self->waiting)) {
        int32_t layer = NO_LAYER;
        enum phase phase = NO_PHASE;
        if (!step_queue_answer(next->queue, next->iteration, next->is_compute, &layer, &phase))
            return next->start_ns;
        if (++count % RECORDS_PER_WATERMARK == 0 && next->start_ns <= self->order.watermark)
            promise(self, next->start_ns);
        put_member(self, next, layer, phase_name(phase));
    }
    return INT64_MAX;
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct classify *const self = state;
    self->order.watermark = time_ns = MAX(self->order.watermark, time_ns);
    self->module_slot = typed_slot(KIND_TASK, TEXT("module"), TYPE_STRING);
    self->task_iteration_slot = typed_slot(KIND_TASK, TEXT("iteration"), TYPE_INT);
    self->comm_op_iteration_slot = typed_slot(KIND_COMM_OP, TEXT("iteration"), TYPE_INT);
    for (const struct record *record; (record = merge_peek(&self->input, time_ns));
         merge_pop(&self->input))
        add_member(self, (struct record *)record, merge_next_time(&self->input));
    struct step_queue *queue = NULL;
    MAP_EACH (queue, &self->queues)
        step_queue_advance(queue, time_ns);
    const int64_t waiting_ns = release(self);
    if (time_ns != INT64_MAX)
        promise(self, MIN(time_ns, waiting_ns));
}

static void on_close(void *state)
{
    struct classify *const self = state;
    on_watermark(self, INT64_MAX);
    struct step_queue *queue = NULL;
    MAP_EACH (queue, &self->queues)
        step_queue_free(queue);
    map_free(&self->queues, free);
    recent_free(&self->module_layers);
    spool_free(&self->waiting);
    amender_free(&self->tasks);
    spool_free(&self->annotations);
    merge_free(&self->input);
}

struct stage classify_stage(struct writer *writer)
{
    struct classify *const self = xcalloc(1, sizeof *self);
    self->writer = writer;
    self->tasks = AMENDER(writer, struct task, base_type, phase);
    return (struct stage){.state = self,
                          .writer = writer,
                          .once = "prof-classify",
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
