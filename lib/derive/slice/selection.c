#include "derive/slice/selection.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/field_ref.h"
#include "model/kind_choice.h"

enum verdict { KEEP_NONE, KEEP_SOME, KEEP_ALL };

struct selection {
    const struct criteria *criteria;
    const struct text *names[SELECTORS];
    bool tests_records, has_decoded, has_kept, has_passed_iter, has_kept_raw, has_devices,
        has_wanted_device;
    bool *iteration_was_met; /* for each range */
    int64_t first_iteration, last_iteration;

    struct {
        const struct capture_context *context;
        bool is_unjoined, has_times, has_iterations, has_tasks, has_numbered_tasks;
    } capture;

    /* of the current batch */
    enum kind_choice choice;
    bool keeps_calls;
    struct values values;
};

bool criteria_are_set(const struct criteria *criteria)
{
    bool any = criteria->where || criteria->kinds.count || criteria->from_ns != ABSENT ||
               criteria->to_ns != ABSENT;
    for (size_t i = 0; i < SELECTORS; i++)
        any |= criteria->numbers[i].count > 0;
    return any;
}

struct selection *selection_new(const struct criteria *criteria)
{
    static const char *const names[SELECTORS] = {"iteration", "model", "device", "stream", "rank"};
    struct selection *const self = xcalloc(1, sizeof *self);
    self->criteria = criteria;
    self->tests_records = criteria->where != NULL;
    for (size_t i = 0; i < SELECTORS; i++) {
        self->names[i] = text_of(names[i]);
        self->tests_records |= criteria->numbers[i].count > 0;
    }
    self->iteration_was_met = xcalloc(criteria->numbers[BY_ITERATION].count + 1, sizeof(bool));
    self->first_iteration = INT64_MAX;
    self->last_iteration = ABSENT;
    return self;
}

void selection_free(struct selection *self)
{
    free(self->iteration_was_met);
    free(self);
}

/* Calls may come ahead of the first raw record; only raw data says how a scheduler works. */
static bool announces_raw_data(const struct capture_context *context)
{
    return context->device_count && context->devices[0]->has_subtasks != ABSENT &&
           !capture_has_stage(context, "prof-hwts");
}

void selection_open(struct selection *self, const struct capture_context *context)
{
    self->capture.context = context;
    self->capture.is_unjoined = announces_raw_data(context);
    self->capture.has_times = self->capture.has_iterations = false;
    self->capture.has_tasks = self->capture.has_numbered_tasks = false;
    self->has_devices |= context->device_count > 0;
    for (size_t i = 0; i < context->device_count; i++)
        self->has_wanted_device |=
            ranges_contain(&self->criteria->numbers[BY_DEVICE], context->devices[i]->device);
}

static bool is_of_other_model(const struct selection *self, const struct kind *kind,
                              const struct record *record, uint32_t slot)
{
    const struct ranges *const models = &self->criteria->numbers[BY_MODEL];
    if (!models->count)
        return false;
    const struct value model = record_value(kind, record, slot);
    return model.type != TYPE_INT || !ranges_contain(models, model.as.integer);
}

static void learn_iterations(struct selection *self, struct batch *batch)
{
    const struct ranges *const wanted = &self->criteria->numbers[BY_ITERATION];
    const struct rows *const rows = batch_rows(batch);
    const uint32_t slot = kind_find_slot(batch->kind, self->names[BY_ITERATION]);
    const uint32_t model_slot = kind_find_slot(batch->kind, self->names[BY_MODEL]);
    int64_t previous = ABSENT;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct value value = record_value(batch->kind, rows_at(rows, i), slot);
        if (value.type != TYPE_INT || value.as.integer == previous ||
            is_of_other_model(self, batch->kind, rows_at(rows, i), model_slot))
            continue;
        previous = value.as.integer;
        self->first_iteration = MIN(self->first_iteration, previous);
        self->last_iteration = MAX(self->last_iteration, previous);
        for (size_t r = 0; r < wanted->count; r++)
            self->iteration_was_met[r] |= range_contains(&wanted->items[r], previous);
    }
}

/* Learns what the header says of a batch that has none of the wanted iterations, if it is one. */
static bool is_of_other_iterations(struct selection *self, const struct batch *batch)
{
    const struct ranges *const wanted = &self->criteria->numbers[BY_ITERATION];
    const struct bounds bounds = batch->bounds;
    if (batch->kind->start_slot == NO_SLOT || batch->kind->id == KIND_ITERATION ||
        self->keeps_calls)
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        if (wanted->items[i].first <= bounds.last_iteration &&
            wanted->items[i].last >= bounds.first_iteration)
            return false;
    }
    if (!self->criteria->numbers[BY_MODEL].count) {
        self->first_iteration = MIN(self->first_iteration, bounds.first_iteration);
        self->last_iteration = MAX(self->last_iteration, bounds.last_iteration);
    }
    return true;
}

/* A kind that has no device, say, is not on another device: it goes on. So does such an event. */
static bool is_required(enum selector selector, const struct kind *kind, uint32_t slot)
{
    return (slot < kind->declared_count && kind->id != KIND_EVENT) || selector == BY_RANK ||
           (selector == BY_ITERATION && kind->start_slot != NO_SLOT);
}

static bool is_of_other_rank(const struct selection *self)
{
    const struct ranges *const ranks = &self->criteria->numbers[BY_RANK];
    const int64_t rank = self->capture.context->capture->rank;
    return ranks->count && rank != ABSENT && !ranges_contain(ranks, rank);
}

static bool is_inside(const struct criteria *criteria, const struct batch *batch)
{
    return batch->bounds.first_ns >= criteria->from_ns &&
           batch->bounds.last_ns < or_else(criteria->to_ns, INT64_MAX);
}

static enum verdict judge_by_header(struct selection *self, const struct batch *batch)
{
    const struct criteria *const criteria = self->criteria;
    const bool may_keep_raw = self->capture.is_unjoined && !criteria->kinds.count;
    self->keeps_calls = may_keep_raw && batch->kind->id == KIND_CALL;
    self->choice = choice_of_words(&criteria->kinds, batch->kind);
    if (is_of_other_rank(self) || self->choice == CHOSE_NONE)
        return KEEP_NONE;
    if (may_keep_raw && batch->kind->traits & KIND_IS_RAW) {
        self->has_kept_raw = true;
        return KEEP_ALL;
    }
    const int64_t to_ns = or_else(criteria->to_ns, INT64_MAX);
    if (!self->keeps_calls &&
        (batch->bounds.last_ns < criteria->from_ns || batch->bounds.first_ns >= to_ns))
        return KEEP_NONE;
    const bool tests_records = self->tests_records || self->choice == CHOSE_OPS;
    return is_inside(criteria, batch) && !tests_records ? KEEP_ALL : KEEP_SOME;
}

static enum verdict judge(struct selection *self, struct batch *batch)
{
    const struct kind *const kind = batch->kind;
    if (kind->traits & KIND_IS_NOTE)
        return KEEP_ALL;
    if (kind->id == KIND_TASK)
        self->capture.is_unjoined = false;
    else if (kind->traits & KIND_IS_RAW && !capture_has_stage(self->capture.context, "prof-hwts"))
        self->capture.is_unjoined = true;

    const enum verdict verdict = judge_by_header(self, batch);
    if (self->criteria->numbers[BY_ITERATION].count &&
        (verdict == KEEP_SOME || kind->id == KIND_ITERATION)) {
        const bool has_iteration_numbers = batch->bounds.last_iteration != ABSENT;
        self->capture.has_times |= kind->start_slot != NO_SLOT;
        self->capture.has_iterations |= has_iteration_numbers;
        self->capture.has_tasks |= kind->id == KIND_TASK;
        self->capture.has_numbered_tasks |= kind->id == KIND_TASK && has_iteration_numbers;
        if (is_of_other_iterations(self, batch))
            return KEEP_NONE;
        learn_iterations(self, batch);
    }
    return verdict;
}

static bool is_in_time(const struct criteria *criteria, const struct kind *kind,
                       const struct record *record)
{
    const int64_t from_ns = criteria->from_ns, to_ns = criteria->to_ns;
    const int64_t start = record_start(kind, record);
    return start == ABSENT || ((to_ns == ABSENT || start < to_ns) &&
                               (start >= from_ns || record_end(kind, record) > from_ns));
}

static void narrow_by_time(const struct criteria *criteria, struct batch *batch,
                           struct row_set *row_set)
{
    const struct rows *const rows = batch_rows(batch);
    ROW_SET_NARROW(row_set, row,
                   row < rows->count && is_in_time(criteria, batch->kind, rows_at(rows, row)));
}

static void narrow_by_choice(enum kind_choice choice, struct batch *batch, struct row_set *row_set)
{
    const struct rows *const rows = batch_rows(batch);
    ROW_SET_NARROW(row_set, row, row < rows->count && choice_keeps(choice, rows_at(rows, row)));
}

static inline bool is_among(const struct ranges *ranges, struct value value, bool if_no_number)
{
    return value.type == TYPE_INT ? ranges_contain(ranges, value.as.integer) : if_no_number;
}

static void narrow_by_number(struct selection *self, enum selector selector, struct batch *batch,
                             struct row_set *row_set)
{
    const struct ranges *const ranges = &self->criteria->numbers[selector];
    const struct text *const name = self->names[selector];
    field_values(name, batch, self->capture.context, &self->values);
    const bool may_lack = !is_required(selector, batch->kind, kind_find_slot(batch->kind, name));
    if (self->values.count == 1)
        row_set->count *= is_among(ranges, values_at(&self->values, 0), may_lack);
    else
        ROW_SET_NARROW(row_set, row, is_among(ranges, values_at(&self->values, row), may_lack));
}

static void narrow(struct selection *self, struct batch *batch, struct row_set *row_set)
{
    const struct criteria *const criteria = self->criteria;
    self->has_decoded = true;
    if (!is_inside(criteria, batch))
        narrow_by_time(criteria, batch, row_set);
    for (enum selector selector = BY_ITERATION; selector <= BY_RANK; selector++) {
        if (criteria->numbers[selector].count && row_set->count)
            narrow_by_number(self, selector, batch, row_set);
    }
    if (self->choice == CHOSE_OPS && row_set->count)
        narrow_by_choice(self->choice, batch, row_set);
    if (criteria->where && row_set->count)
        condition_narrow(criteria->where, batch, self->capture.context, row_set);
}

void selection_apply(struct selection *self, struct batch *batch, struct row_set *row_set)
{
    const enum verdict verdict = judge(self, batch);
    row_set_set_all(row_set, verdict == KEEP_NONE ? 0 : batch->count);
    if (verdict == KEEP_SOME) {
        narrow(self, batch, row_set);
        if (self->keeps_calls)
            row_set_set_all(row_set, batch->count);
    }
    self->has_kept |= row_set->count && !(batch->kind->traits & KIND_IS_NOTE);
}

void selection_close(struct selection *self)
{
    const struct capture_context *const context = self->capture.context;
    self->has_passed_iter |= capture_has_stage(context, "prof-iter");
    if (self->capture.has_times && !self->capture.has_iterations &&
        !capture_has_stage(context, "prof-iter"))
        fail("%s: its records have no iterations; add prof-iter before this stage",
             text_or(context->capture->name, "input"));
    if (self->capture.has_iterations && self->capture.has_tasks &&
        !self->capture.has_numbered_tasks && capture_has_stage(context, "prof-iter") &&
        !capture_has_iteration_numbers(context))
        fail("%s: its tasks have no iterations; add prof-iter after prof-hwts",
             text_or(context->capture->name, "input"));
}

static bool check_iterations(const struct selection *self)
{
    const struct ranges *const wanted = &self->criteria->numbers[BY_ITERATION];
    for (size_t i = 0; i < wanted->count; i++) {
        if (self->iteration_was_met[i])
            continue;
        if (self->last_iteration == ABSENT && self->criteria->numbers[BY_MODEL].count)
            return fail("there is no iteration %s of that model; prof-info lists the models",
                        wanted->items[i].text);
        if (self->last_iteration == ABSENT && self->has_passed_iter)
            return fail("there is no iteration %s; prof-iter found no iterations; try its --auto "
                        "or --anchor",
                        wanted->items[i].text);
        if (self->last_iteration == ABSENT)
            return fail(
                "there is no iteration %s; the input has none; add prof-iter before this stage",
                wanted->items[i].text);
        return fail("there is no iteration %s; the first is %" PRId64 " and the last %" PRId64,
                    wanted->items[i].text, self->first_iteration, self->last_iteration);
    }
    return true;
}

bool selection_finish(const struct selection *self)
{
    const struct criteria *const criteria = self->criteria;
    for (size_t i = 0; i < criteria->kinds.count; i++) {
        if (!kind_find(chosen_kind_name(criteria->kinds.items[i])))
            return fail("there is no kind '%s'; profpipe-records(5) lists the kinds",
                        criteria->kinds.items[i]);
    }
    const struct text *const unknown = condition_unknown_field(criteria->where);
    if (unknown && self->has_decoded)
        return fail("--where: no record has a field '%s'; if it is text, put it in quotes",
                    unknown->bytes);
    if (!check_iterations(self))
        return false;
    if (self->has_kept_raw)
        diag_note("kept all raw records and calls, which prof-hwts needs; to cut tasks, run "
                  "prof-slice after prof-hwts");
    if (criteria->numbers[BY_DEVICE].count && self->has_devices && !self->has_wanted_device)
        diag_note("--device matches no device of the input; prof-info lists the devices");
    if (!self->has_kept)
        diag_note("no record matches the selection");
    return true;
}
