/*
 * A record's iteration is known only when that has closed, so timed records wait here for about
 * one iteration. Those of a device that is announced to have no marks do not wait.
 */
#include "derive/iter/iter.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/iter/anchors.h"
#include "derive/iter/marks.h"
#include "derive/iter/ranges.h"
#include "model/iteration.h"
#include "stream/merge.h"

enum { RECORDS_PER_WATERMARK = 4 * ROWS_MAX };

/* Where a kind has the fields that matter here. */
struct slots {
    const struct kind *kind;
    uint32_t device, model, iteration, new_model;
};

struct iter {
    struct writer *writer;
    struct iter_options options;
    struct slots slots[KINDS_MAX];
    struct wide_record numbered;
    struct rows given;

    const struct capture_context *context;
    bool goes_by_tasks; /* and not by marks */
    bool may_fall_back; /* marks have given no iteration yet, so tasks are kept in `spare_tasks` */
    bool is_first_run;  /* on this capture */
    bool passes_on;     /* there is nothing to find */
    bool is_given;      /* the input has iteration records, which replace the marks of models */
    bool has_given_steps;    /* and for those of steps */
    bool has_memory_peaks;   /* from prof-mem */
    bool has_profiler_steps; /* seen with --range; prof-mem then goes by them anyway */
    struct window host_step; /* the latest ProfilerStep */
    struct order order;
    struct merge bounds, waiting;
    struct merge spare_tasks; /* the work that steps are made from at the end of the capture */
    struct marks marks;
    struct anchors anchors;
    struct range_steps ranges;
    struct windows windows;
    struct reorder output;
};

static bool may_have_marks(const struct capture_context *context)
{
    bool may = !context->device_count;
    for (size_t i = 0; i < context->device_count; i++)
        may |= context->devices[i]->has_marks != false;
    return may;
}

static bool has_own_rule(const struct iter *self)
{
    return self->options.anchor || self->options.range || self->options.finds_period ||
           self->options.model != ABSENT;
}

static void on_open(void *state, const struct capture_context *context)
{
    struct iter *const self = state;
    self->context = context;
    self->is_first_run = !capture_has_stage(context, "prof-iter");
    self->may_fall_back = self->options.falls_back && may_have_marks(context);
    self->goes_by_tasks = self->options.anchor || self->options.range ||
                          self->options.finds_period ||
                          (self->options.falls_back && !self->may_fall_back);
    self->passes_on = !may_have_marks(context) && !self->goes_by_tasks;
    self->is_given = self->has_given_steps = false;
    self->has_memory_peaks = self->has_profiler_steps = false;
    self->host_step = (struct window){0};
    self->marks = (struct marks){
        .output = &self->output, .windows = &self->windows, .only_model = self->options.model};
    self->anchors = (struct anchors){.output = &self->output,
                                     .windows = &self->windows,
                                     .name = text_of(self->options.anchor),
                                     .capture = context->capture->name,
                                     .wants_steps = self->options.falls_back};
    self->ranges = (struct range_steps){
        .output = &self->output, .windows = &self->windows, .pattern = self->options.range};
    order_reset(&self->order);
    merge_add_kind(&self->bounds, KIND_ITERATION);
    if (self->options.range) {
        merge_add_kind(&self->bounds, KIND_USER_RANGE);
        merge_add_kind(&self->bounds, KIND_TORCH_OP);
    } else {
        merge_add_kind(&self->bounds, self->goes_by_tasks ? KIND_TASK : KIND_MARK);
    }
}

static uint32_t int_slot(const struct kind *kind, const struct text *name)
{
    const uint32_t slot = kind_find_slot(kind, name);
    return slot != NO_SLOT && kind->fields[slot].type == TYPE_INT ? slot : NO_SLOT;
}

/* A kind that declares a model says for itself whether a record has one. */
static void find_slots(struct iter *self, struct kind *kind)
{
    struct slots *const slots = &self->slots[kind->id];
    slots->kind = kind;
    slots->device = int_slot(kind, TEXT("device"));
    slots->model = int_slot(kind, TEXT("model"));
    slots->iteration = kind_slot(kind, TEXT("iteration"), TYPE_INT);
    slots->new_model = NO_SLOT;
}

static bool is_own_kind(uint32_t kind)
{
    return kind == KIND_ITERATION || kind == KIND_REDUCE || kind == KIND_GET_NEXT;
}

/*
 * Keeps the iterations, or their parts, that the input states. No mark can make them again, so
 * the first run sets a field by which a later run tells them from its own results.
 */
static const struct rows *given_rows(struct iter *self, const struct rows *rows)
{
    rows_clear(&self->given);
    for (uint32_t i = 0; i < rows->count; i++) {
        record_copy(&self->numbered, rows_at(rows, i));
        const uint32_t slot = kind_slot(rows->kind, TEXT("_given"), TYPE_BOOL);
        int64_t *const is_given = &record_at(&self->numbered, slot)->integer;
        if (self->is_first_run)
            *is_given = true;
        if (*is_given == true)
            rows_add(&self->given, &self->numbered.head);
    }
    return &self->given;
}

static bool is_work(uint32_t kind)
{
    return kind == KIND_TASK || kind == KIND_COMM_OP;
}

static void on_batch(void *state, struct batch *batch)
{
    struct iter *const self = state;
    struct kind *const kind = batch->kind;
    if (self->goes_by_tasks && !require_joined(batch))
        return;
    self->has_memory_peaks |= kind->id == KIND_MEMORY_PEAK;
    if (self->passes_on || (batch_rows(batch) && kind->start_slot == NO_SLOT)) {
        writer_pass(self->writer, batch);
        return;
    }
    if (is_own_kind(kind->id) && self->goes_by_tasks)
        return; /* they are made anew */
    const struct rows *rows = rows_in_order(&self->order, batch);
    if (is_own_kind(kind->id))
        rows = given_rows(self, rows);
    if (!rows->count)
        return;
    find_slots(self, kind);
    if (merge_has_kind(&self->bounds, kind->id))
        merge_push(&self->bounds, rows);
    if (self->options.range ? is_work(kind->id) : self->may_fall_back && kind->id == KIND_TASK)
        merge_push(&self->spare_tasks, rows);
    merge_push(&self->waiting, rows);
}

/* An iteration or a part of one that the input states, but not of the model that is asked for. */
static bool is_of_other_model(const struct iter *self, const struct record *record)
{
    return is_own_kind(record->kind) && self->options.model != ABSENT &&
           self->options.model !=
               or_else(record_int(record, self->slots[record->kind].model), STEP_MODEL);
}

static void take_given(struct iter *self, const struct iteration *given)
{
    if (is_of_other_model(self, &given->head))
        return;
    self->is_given = true;
    self->has_given_steps |= iteration_is_step(given);
    if (given->start_ns == ABSENT)
        return;
    const int64_t model = text_is(given->source, "step") ? STEP_MODEL : given->model;
    windows_announce(&self->windows, given->device, model, given->start_ns);
    windows_add(&self->windows, given->device,
                (struct window){given->start_ns, iteration_end(given), given->iteration, model});
}

static void find_iterations(struct iter *self, int64_t limit_ns)
{
    for (const struct record *record; (record = merge_peek(&self->bounds, limit_ns));
         merge_pop(&self->bounds)) {
        self->has_profiler_steps |=
            record->kind == KIND_TORCH_OP && as_torch_op(record)->step != ABSENT;
        if (record->kind == KIND_ITERATION)
            take_given(self, as_iteration(record));
        else if (self->options.range)
            range_steps_add_range(&self->ranges, record);
        else if (record->kind == KIND_TASK)
            anchors_add(&self->anchors, as_task(record));
        else if (mark_bounds_step(as_mark(record)) ? !self->has_given_steps : !self->is_given)
            marks_add(&self->marks, as_mark(record));
    }
    if (self->may_fall_back && (self->marks.iterations || self->is_given)) {
        self->may_fall_back = false;
        merge_free(&self->spare_tasks);
    }
}

/* The capture might have had marks, but has ended without an iteration. */
static void fall_back(struct iter *self)
{
    self->goes_by_tasks = true;
    for (const struct record *task; (task = merge_peek(&self->spare_tasks, INT64_MAX));
         merge_pop(&self->spare_tasks))
        anchors_add(&self->anchors, as_task(task));
}

static void cut_by_ranges(struct iter *self)
{
    for (const struct record *work; (work = merge_peek(&self->spare_tasks, INT64_MAX));
         merge_pop(&self->spare_tasks))
        range_steps_add_work(&self->ranges, work);
    range_steps_finish(&self->ranges);
}

static void put_numbered(struct iter *self, const struct record *record,
                         const struct window *window)
{
    struct slots *const slots = &self->slots[record->kind];
    /* Models count their iterations apart, so a kind without a model learns whose number it has. */
    if (window && window->model != ABSENT && slots->model >= slots->kind->declared_count) {
        if (slots->new_model == NO_SLOT)
            slots->new_model = kind_slot(kind_get(record->kind), TEXT("model"), TYPE_INT);
        record = record_copy(&self->numbered, record);
        record_at(&self->numbered, slots->new_model)->integer = window->model;
    }
    writer_put_with(self->writer, record, slots->iteration, window ? window->iteration : ABSENT);
}

/* A table without a device column leaves the device of these absent, as that of the host is. */
static bool is_device_work(uint32_t kind)
{
    return kind == KIND_TASK || kind == KIND_OUTER_TASK || kind == KIND_COMM_OP ||
           kind == KIND_COMM_TASK || kind == KIND_MARK || kind == KIND_INTERVAL || kind == KIND_GAP;
}

/* The ProfilerStep that launched a device's work, or that is open on the host; else ABSENT. */
static int64_t framework_step(struct iter *self, const struct record *record, int64_t start_ns,
                              bool is_host)
{
    if (record->kind == KIND_TASK)
        return as_task(record)->step;
    if (record->kind == KIND_COMM_OP)
        return as_comm_op(record)->step;
    if (record->kind == KIND_TORCH_OP && as_torch_op(record)->step != ABSENT) {
        self->host_step = (struct window){start_ns, record_end(kind_get(KIND_TORCH_OP), record),
                                          as_torch_op(record)->step, ABSENT};
        return self->host_step.iteration;
    }
    return is_host && self->host_step.from_ns <= start_ns && start_ns < self->host_step.to_ns
               ? self->host_step.iteration
               : ABSENT;
}

/* False if it has to wait for an iteration that may yet close. */
static bool try_to_number(struct iter *self, const struct record *record, int64_t open_ns,
                          bool is_last_chance)
{
    if (is_of_other_model(self, record))
        return true;
    const struct slots *const slots = &self->slots[record->kind];
    const int64_t start_ns = record_start(slots->kind, record);
    const int64_t device = record_int(record, slots->device);
    const bool is_host = device == ABSENT && !is_device_work(record->kind);
    if (self->options.range && (is_host || is_work(record->kind))) {
        const struct window range = {.iteration =
                                         is_host ? range_steps_at_host_time(&self->ranges, start_ns)
                                                 : range_steps_of_work(&self->ranges, record),
                                     .model = ABSENT};
        put_numbered(self, record, range.iteration != ABSENT ? &range : NULL);
        return true;
    }
    const int64_t step = framework_step(self, record, start_ns, is_host);
    if (step != ABSENT && self->windows.has_steps) {
        put_numbered(self, record, &(struct window){.iteration = step, .model = ABSENT});
        return true;
    }
    if (start_ns != ABSENT && is_own_kind(record->kind)) {
        reorder_put(&self->output, record); /* among the steps that marks give */
        return true;
    }
    const bool keeps_iteration =
        self->is_first_run &&
        (self->has_given_steps || (self->is_given && !self->windows.has_steps));
    if (start_ns == ABSENT || (keeps_iteration && record_int(record, slots->iteration) != ABSENT)) {
        writer_put(self->writer, record);
        return true;
    }
    const int64_t model =
        slots->model < slots->kind->declared_count ? record_int(record, slots->model) : ABSENT;
    const int64_t time_ns =
        subtract_clamped(start_ns, record->kind == KIND_MARK && mark_closes(as_mark(record)));
    const struct window *const window = windows_next(&self->windows, device, model, time_ns);
    /* Between iterations, a model's record must not wait for that model to run again. */
    const bool is_between = model != ABSENT && self->marks.iterations && start_ns < open_ns;
    if (!window && !is_last_chance && !is_between &&
        (self->goes_by_tasks || self->may_fall_back ||
         capture_device(self->context, device)->has_marks != false))
        return false;
    /* The host launches work before it runs; but what it loaded before the collection is in none.
     */
    const bool has_opened = window && (window->from_ns <= time_ns || (is_host && time_ns >= 0));
    put_numbered(self, record, has_opened ? window : NULL);
    return true;
}

static void release(struct iter *self, int64_t limit_ns, bool is_last_chance)
{
    const int64_t open_ns = self->goes_by_tasks ? anchors_earliest_open(&self->anchors)
                                                : marks_earliest_open(&self->marks);
    size_t count = 0;
    for (const struct record *record; !failed() && (record = merge_peek(&self->waiting, limit_ns));
         merge_pop(&self->waiting)) {
        if (++count % RECORDS_PER_WATERMARK == 0)
            reorder_release(&self->output, self->writer,
                            MIN(merge_next_time(&self->waiting), open_ns));
        if (!try_to_number(self, record, open_ns, is_last_chance))
            break;
    }
    const int64_t reached_ns = MIN(merge_next_time(&self->waiting), limit_ns);
    reorder_release(&self->output, self->writer, MIN(reached_ns, open_ns));
    windows_forget(&self->windows, reached_ns);
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct iter *const self = state;
    if (self->passes_on) {
        writer_watermark(self->writer, time_ns);
        return;
    }
    self->order.watermark = time_ns = MAX(self->order.watermark, time_ns);
    find_iterations(self, time_ns);
    if (!self->options.range) /* on the device's clock, work may start before its range */
        release(self, time_ns, false);
}

static void say(struct iter *self, const char *code, int64_t count, const struct text *text)
{
    struct note note = note_blank;
    note.code = text_of(code);
    note.text = text;
    note.file = self->context->capture->name;
    note.count = count;
    diag_note("%s: %s", text_or(note.file, "input"), text->bytes);
    writer_put(self->writer, &note.head);
}

static void report_outdated(const struct iter *self)
{
    static const char *const programs[] = {"prof-classify", "prof-roofline", "prof-mem",
                                           "prof-overlap", "prof-comm"};
    for (size_t i = 0; i < COUNT_OF(programs) && has_own_rule(self); i++) {
        /* prof-mem runs on every capture, but few have allocations. */
        if (strcmp(programs[i], "prof-mem") == 0
                ? self->has_memory_peaks && !self->has_profiler_steps
                : capture_has_stage(self->context, programs[i]))
            diag_note(
                "%s: the results of %s still use the previous steps; run it again after this stage",
                text_or(self->context->capture->name, "input"), programs[i]);
    }
}

static void report_source(const struct iter *self)
{
    const char *const name = text_or(self->context->capture->name, "input");
    if (self->anchors.iterations)
        diag_note("%s: steps come from repeating ops, as by --auto: %" PRId64 " steps of %" PRId64
                  " ops",
                  name, self->anchors.most_iterations, self->anchors.period_ops);
    else if (self->marks.iterations || self->is_given)
        diag_note("%s: steps come from marks", name);
}

static void sum_up(struct iter *self)
{
    report_outdated(self);
    const struct marks *const marks = &self->marks;
    if (marks->unclosed)
        say(self, "unclosed_iterations", marks->unclosed,
            text_format("%" PRId64 " iteration(s) have no end mark and are not counted",
                        marks->unclosed));
    if (marks->ignored)
        say(self, "too_many_marks", marks->ignored,
            text_format("%" PRId64 " mark(s) were ignored: there are too many models, or too many "
                        "reduces in one iteration",
                        marks->ignored));
    if (self->options.falls_back && !self->options.quiet)
        report_source(self);
    if (marks->iterations || self->anchors.iterations || self->ranges.iterations ||
        self->is_given || self->options.finds_period || self->options.falls_back)
        return;
    if (self->options.anchor)
        fail("%s: no task has the name or op type '%s'; prof-stat -k task --by name lists them",
             text_or(self->context->capture->name, "input"), self->options.anchor);
    else if (self->options.range)
        fail("%s: no range matches --range and launches work; prof-stat -k user_range --by name "
             "lists the ranges, and -k torch_op the annotations",
             text_or(self->context->capture->name, "input"));
    else if (self->options.model != ABSENT)
        diag_note("%s: has no iterations of model %" PRId64,
                  text_or(self->context->capture->name, "input"), self->options.model);
    else if (!self->options.quiet && !capture_has_stage(self->context, "prof-iter"))
        diag_note("%s: has no step marks, so no iterations; try --auto or --anchor",
                  text_or(self->context->capture->name, "input"));
}

static void on_close(void *state)
{
    struct iter *const self = state;
    find_iterations(self, INT64_MAX);
    marks_finish(&self->marks);
    if (self->may_fall_back)
        fall_back(self);
    if (self->options.range)
        cut_by_ranges(self);
    anchors_finish(&self->anchors);
    release(self, INT64_MAX, true);
    if (!failed())
        sum_up(self);
    buffer_free(&self->given.buffer);
    merge_free(&self->bounds);
    merge_free(&self->waiting);
    merge_free(&self->spare_tasks);
    range_steps_free(&self->ranges);
    windows_free(&self->windows);
    reorder_free(&self->output);
}

struct stage iter_stage(struct writer *writer, const struct iter_options *options)
{
    struct iter *const self = xcalloc(1, sizeof *self);
    self->writer = writer;
    self->options = *options;
    return (struct stage){.state = self,
                          .writer = writer,
                          .once = "prof-iter",
                          .has_flags = has_own_rule(self),
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
