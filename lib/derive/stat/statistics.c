#include "derive/stat/statistics.h"

#include "base/memory.h"
#include "derive/common/warmup.h"
#include "derive/stat/stat_record.h"
#include "model/iteration.h"
#include "model/kind_choice.h"

struct statistics {
    const struct statistics_options *options;
    struct writer *writer;
    const struct capture_context *context;
    struct stat_layout layout; /* open to change until the first record counts */
    struct groups groups;
    struct field_ref keys[GROUP_KEYS_MAX];
    struct field_ref measured;
    struct warmup warmup;
    struct counted_steps steps;
    bool has_records, has_results;
    bool kind_was_met[KINDS_MAX];
    bool has_passed_iter;
};

static bool names_a_kind(const struct statistics_options *options)
{
    return options->kind && strcmp(options->kind, "stat") != 0;
}

static const struct kind *subject_kind(const struct statistics *self)
{
    return kind_named(text_of(chosen_kind_name(self->layout.kind->bytes)));
}

/* JSON tools write 2.0 as 2, and that must stay the same group. */
static struct value as_key(struct value value)
{
    if (value.type != TYPE_REAL || value.as.real != trunc(value.as.real))
        return value;
    const struct value whole = int_value(round_to_int(value.as.real));
    return whole.type ? whole : value;
}

static struct group *group_of(struct statistics *self, const struct record *record)
{
    struct value keys[GROUP_KEYS_MAX];
    for (size_t i = 0; i < self->layout.key_count; i++) {
        keys[i] = as_key(field_ref_value(&self->keys[i], record));
        if (keys[i].type)
            self->layout.key_types[i] = keys[i].type;
        else
            keys[i].as.integer = 0;
    }
    return groups_obtain(&self->groups, keys);
}

static void bind_fields(struct statistics *self, struct kind *kind)
{
    for (size_t i = 0; i < self->layout.key_count; i++)
        field_ref_bind(&self->keys[i], kind, self->context);
    self->measured = (struct field_ref){.name = self->layout.field};
    field_ref_bind(&self->measured, kind, self->context);
    warmup_bind(&self->warmup, kind);
}

static void add_record(struct statistics *self, const struct record *record,
                       enum kind_choice choice)
{
    if (!warmup_keeps(&self->warmup, record) || !choice_keeps(choice, record))
        return;
    self->has_records = true;
    const struct value value = field_ref_value(&self->measured, record);
    struct group *const group = group_of(self, record);
    figures_add(&group->figures, value);
    if (value.type == TYPE_INT || value.type == TYPE_REAL) {
        sketch_add(&group->sketch, value_number(value));
        self->layout.field_type = value.type;
    }
}

static void add_step(void *self, const struct iteration *step)
{
    add_record(self, &step->head, CHOSE_ALL);
}

/* Steps and the runs of models in them both have a time, and must not add up in one group. */
static bool shares_group_with_steps(const struct stat_layout *layout,
                                    const struct iteration *iteration)
{
    for (size_t i = 0; i < layout->key_count; i++) {
        if (text_is(layout->keys[i], "source") ||
            (text_is(layout->keys[i], "model") && iteration->model != ABSENT))
            return false;
    }
    return text_is(layout->field, "duration_ns") || text_is(layout->field, "time_ns");
}

static void add_records(struct statistics *self, struct batch *batch, enum kind_choice choice)
{
    const struct rows *const rows = batch_rows(batch);
    bind_fields(self, batch->kind);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        if (record->kind == KIND_ITERATION &&
            shares_group_with_steps(&self->layout, as_iteration(record)))
            counted_steps_add(&self->steps, as_iteration(record));
        else
            add_record(self, record, choice);
    }
}

static void adopt_subject(struct statistics *self, const struct stat_record *result)
{
    if (!names_a_kind(self->options) && result->_kind)
        self->layout.kind = result->_kind;
    if (!self->options->field && result->_field)
        stat_layout_set_field(&self->layout, result->_field);
}

static bool check_result(const struct statistics *self, const struct stat_record *result,
                         const char *source)
{
    const struct stat_layout *const layout = &self->layout;
    if ((result->_kind && !text_equal(result->_kind, layout->kind)) ||
        (result->_field && !text_equal(result->_field, layout->field)))
        return fail("%s: statistics of %s of '%s' records cannot be merged with statistics of %s "
                    "of '%s' records",
                    source, text_or(result->_field, "a field"), text_or(result->_kind, "other"),
                    layout->field->bytes, layout->kind->bytes);
    for (size_t i = 0; result->_by && i < layout->key_count; i++) {
        const char *const key = layout->keys[i]->bytes;
        if (!list_contains(result->_by->bytes, key) &&
            !field_ref_value(&self->keys[i], &result->head).type)
            return fail("%s: these statistics were not grouped by '%s'; add it to --by of the "
                        "earlier prof-stat",
                        source, key);
    }
    return true;
}

static void add_results(struct statistics *self, struct batch *batch)
{
    if (self->warmup.steps)
        fail("%s: statistics have no steps; give --warmup to the earlier prof-stat", batch->source);
    const struct rows *const rows = batch_rows(batch);
    bind_fields(self, batch->kind);
    for (uint32_t i = 0; i < rows->count && !failed(); i++) {
        const struct record *const record = rows_at(rows, i);
        if (!self->has_records && !self->has_results)
            adopt_subject(self, as_stat(record));
        self->has_results = true;
        if (check_result(self, as_stat(record), batch->source) &&
            !stat_record_merge(&self->layout, record, group_of(self, record)))
            fail("%s: a stat record cannot be merged: its count, total, min, max or _sketch is "
                 "missing or altered",
                 batch->source);
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct statistics *const self = state;
    self->context = context;
    self->has_passed_iter |= capture_has_stage(context, "prof-iter");
    warmup_open_capture(&self->warmup);
}

static void on_batch(void *state, struct batch *batch)
{
    struct statistics *const self = state;
    self->kind_was_met[batch->kind->id] = true;
    const enum kind_choice choice = choice_of_word(self->layout.kind->bytes, batch->kind);
    if (batch->kind->id == KIND_STAT)
        add_results(self, batch);
    else if (choice != CHOSE_NONE)
        add_records(self, batch, choice);
    else if (batch->kind->traits & KIND_IS_NOTE)
        writer_pass(self->writer, batch);
    else if (subject_kind(self)->id == KIND_TASK && !capture_has_stage(self->context, "prof-hwts"))
        require_joined(batch);
}

static void on_close(void *state)
{
    struct statistics *const self = state;
    if (self->kind_was_met[KIND_ITERATION])
        bind_fields(self, kind_get(KIND_ITERATION));
    counted_steps_finish(&self->steps);
}

/* The result belongs to no one capture, and has no times. */
static void drop_context(void *state, const struct record *record)
{
    (void)state, (void)record;
}

static void drop_watermark(void *state, int64_t time_ns)
{
    (void)state, (void)time_ns;
}

static bool fail_no_records(const struct statistics *self)
{
    if (self->warmup.has_met_steps)
        return fail("--warmup leaves no step to summarise");
    if (self->warmup.steps && self->kind_was_met[subject_kind(self)->id])
        return fail("--warmup needs steps; %s",
                    self->has_passed_iter ? "prof-iter found none; try its --auto or --anchor"
                                          : "add prof-iter before this stage");
    struct buffer others = {0};
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (self->kind_was_met[id])
            buffer_format(&others, "%s%s", others.size ? ", " : "; -k can name ",
                          kind_get(id)->name->bytes);
    }
    fail("the input has no '%s' records to summarise%s", self->layout.kind->bytes,
         buffer_string(&others));
    buffer_free(&others);
    return false;
}

/* Only the end of the input shows that a field is not there. */
static bool check_fields(const struct statistics *self)
{
    const struct stat_layout *const layout = &self->layout;
    if (!self->has_records && !self->has_results)
        return fail_no_records(self);
    const struct kind *const kind = subject_kind(self);
    for (size_t i = 0; i < layout->key_count; i++) {
        if (stat_name_is_taken(layout, layout->keys[i]))
            return fail("cannot group by '%s': stat records have a field of that name already",
                        layout->keys[i]->bytes);
        if (!layout->key_types[i] && !field_is_known(kind, layout->keys[i]))
            return fail_unknown_field(kind, layout->keys[i]);
        if (!layout->key_types[i] && text_is(layout->keys[i], "op_type"))
            diag_note("no record has an op_type, which is normal at level 0; try --by name");
    }
    if (!self->options->field || layout->field_type || self->has_results)
        return true;
    if (!field_is_known(kind, layout->field))
        return fail_unknown_field(kind, layout->field);
    return fail("no '%s' record has a number in '%s'", kind->name->bytes, layout->field->bytes);
}

bool statistics_run(const struct statistics_options *options, struct words paths,
                    struct writer *writer)
{
    struct statistics self = {
        .options = options,
        .writer = writer,
        .layout = {.kind = text_of(names_a_kind(options) ? options->kind : "task"),
                   .key_count = options->by.count},
        .warmup = {.steps = options->warmup},
        .steps = {.take = add_step, .context = &self},
        .groups = {.key_count = options->by.count, .budget = options->budget},
    };
    stat_layout_set_field(&self.layout, text_of(options->field ? options->field : "duration_ns"));
    for (size_t i = 0; i < options->by.count; i++)
        self.keys[i].name = self.layout.keys[i] = text_of(options->by.items[i]);
    const struct stage stage = {.state = &self,
                                .writer = writer,
                                .open = on_open,
                                .batch = on_batch,
                                .close = on_close,
                                .watermark = drop_watermark,
                                .context = drop_context};
    if (stage_run(&stage, paths) && check_fields(&self))
        stat_records_write(&self.layout, &self.groups, writer);
    groups_free(&self.groups);
    return !failed();
}
