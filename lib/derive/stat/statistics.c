#include "derive/stat/statistics.h"

#include "base/memory.h"
#include "derive/common/warmup.h"
#include "derive/stat/first_calls.h"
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
    struct field_ref measured[STAT_FIELDS_MAX];
    struct first_calls first_calls;
    int64_t calls_part; /* of the current capture or earlier result; see stat_record.h */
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

static struct kind *subject_kind(const struct statistics *self)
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

static struct group *group_of(struct statistics *self, const struct record *record, int64_t part)
{
    struct value keys[GROUP_KEYS_MAX + 1];
    keys[self->layout.key_count] = int_value(part);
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
    for (size_t i = 0; i < self->layout.field_count; i++) {
        self->measured[i].name = self->layout.fields[i].name;
        field_ref_bind(&self->measured[i], kind, self->context);
    }
    warmup_bind(&self->warmup, kind);
}

static void measure(void *state, const struct record *record)
{
    struct statistics *const self = state;
    const struct statistics_options *const options = self->options;
    self->has_records = true;
    for (size_t i = 0; i < self->layout.field_count; i++) {
        const struct value value = field_ref_value(&self->measured[i], record);
        struct group *const group = group_of(self, record, (int64_t)i);
        figures_add(&group->figures, value);
        if (value.type != TYPE_INT && value.type != TYPE_REAL)
            continue;
        self->layout.fields[i].type = value.type;
        if (i == 0)
            sketch_add(&group->sketch, value_number(value));
    }
    if (options->calls)
        figures_add(&group_of(self, record, self->calls_part)->figures,
                    int_value(options->calls - options->skip_calls));
}

static void add_record(struct statistics *self, const struct record *record,
                       enum kind_choice choice)
{
    if (!warmup_keeps(&self->warmup, record) || !choice_keeps(choice, record))
        return;
    if (self->first_calls.skip)
        first_calls_add(&self->first_calls, record);
    else
        measure(self, record);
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
    return list_contains(layout->field_list->bytes, "duration_ns") ||
           list_contains(layout->field_list->bytes, "time_ns");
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

static void count_keys(struct statistics *self)
{
    self->groups.key_count = self->layout.key_count + stat_layout_has_parts(&self->layout);
    if (self->groups.key_count > GROUP_KEYS_MAX)
        fail("with several fields or calls, --by takes at most %d fields", GROUP_KEYS_MAX - 1);
}

static void adopt_subject(struct statistics *self, const struct stat_record *result)
{
    if (!names_a_kind(self->options) && result->_kind)
        self->layout.kind = result->_kind;
    if (!self->options->fields && result->_field)
        stat_layout_set_fields(&self->layout, result->_field);
    self->layout.has_calls = stat_record_calls(&result->head) != ABSENT;
    count_keys(self);
}

static bool check_result(const struct statistics *self, const struct stat_record *result,
                         const char *source)
{
    const struct stat_layout *const layout = &self->layout;
    if ((result->_kind && !text_equal(result->_kind, layout->kind)) ||
        (result->_field && !text_equal(result->_field, layout->field_list)))
        return fail("%s: statistics of %s of '%s' records cannot be merged with statistics of %s "
                    "of '%s' records",
                    source, text_or(result->_field, "a field"), text_or(result->_kind, "other"),
                    layout->field_list->bytes, layout->kind->bytes);
    if (layout->has_calls != (stat_record_calls(&result->head) != ABSENT))
        return fail("%s: statistics with and without --calls cannot be merged", source);
    /* Each group of one capture states the same calls, so they must not be added up. */
    const struct text *const by = result->_by;
    size_t by_count = by && by->size;
    for (size_t i = 0; by && i < by->size; i++)
        by_count += by->bytes[i] == ',';
    if (layout->has_calls && by_count != self->options->by.count)
        return fail("%s: statistics with --calls can only be merged with the same --by", source);
    for (size_t i = 0; result->_by && i < self->options->by.count; i++) {
        const char *const key = layout->keys[i]->bytes;
        if (!list_contains(result->_by->bytes, key) &&
            !field_ref_value(&self->keys[i], &result->head).type)
            return fail("%s: these statistics were not grouped by '%s'; add it to --by of the "
                        "earlier prof-stat",
                        source, key);
    }
    return true;
}

static bool merge_result(struct statistics *self, const struct record *record)
{
    if (self->layout.has_calls)
        figures_add(&group_of(self, record, --self->calls_part)->figures,
                    int_value(stat_record_calls(record)));
    bool is_complete = true;
    for (size_t i = 0; i < self->layout.field_count; i++)
        is_complete &=
            stat_record_merge(&self->layout.fields[i], record, group_of(self, record, (int64_t)i));
    return is_complete;
}

static void add_results(struct statistics *self, struct batch *batch)
{
    if (self->options->calls || self->options->skip_calls)
        fail("%s: give --calls and --skip-calls to the earlier prof-stat", batch->source);
    if (self->warmup.steps)
        fail("%s: statistics have no steps; give --warmup to the earlier prof-stat", batch->source);
    const struct rows *const rows = batch_rows(batch);
    bind_fields(self, batch->kind);
    for (uint32_t i = 0; i < rows->count && !failed(); i++) {
        const struct record *const record = rows_at(rows, i);
        if (!self->has_records && !self->has_results)
            adopt_subject(self, as_stat(record));
        self->has_results = true;
        if (!failed() && check_result(self, as_stat(record), batch->source) &&
            !merge_result(self, record))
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
    self->calls_part--;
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
    if (self->first_calls.skip && self->kind_was_met[subject_kind(self)->id]) {
        bind_fields(self, subject_kind(self));
        first_calls_finish(&self->first_calls, measure, self);
    }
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
    if (subject_kind(self)->traits & KIND_IS_CONTEXT)
        return fail(
            "'%s' records describe a capture, and cannot be summarised; prof-csv -k %s lists them",
            self->layout.kind->bytes, self->layout.kind->bytes);
    if (self->warmup.has_met_steps)
        return fail("--warmup leaves no step to summarise");
    if (self->warmup.steps && self->kind_was_met[subject_kind(self)->id])
        return fail("--warmup needs steps; %s",
                    self->has_passed_iter ? "prof-iter found none; try its --auto or --anchor"
                                          : "add prof-iter before this stage");
    if (self->first_calls.skip && self->kind_was_met[subject_kind(self)->id])
        return fail("--skip-calls leaves no record to summarise");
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
    for (size_t i = 0; i < self->options->by.count; i++) {
        if (stat_name_is_taken(layout, layout->keys[i]))
            return fail("cannot group by '%s': stat records have a field of that name already",
                        layout->keys[i]->bytes);
        if (!layout->key_types[i] && !field_is_known(kind, layout->keys[i]))
            return fail_unknown_field(kind, layout->keys[i]);
        if (!layout->key_types[i] && text_is(layout->keys[i], "op_type"))
            diag_note("no record has an op_type, which is normal at level 0; try --by name or --by "
                      "base_type");
        else if (!layout->key_types[i])
            diag_note("no record has the field '%s', so it makes no groups",
                      layout->keys[i]->bytes);
    }
    for (size_t i = 0; self->options->fields && !self->has_results && i < layout->field_count;
         i++) {
        const struct text *const field = layout->fields[i].name;
        if (layout->fields[i].type)
            continue;
        /* Which metrics exist depends on how a capture was collected. */
        if (i > 0)
            diag_note("no '%s' record has a number in '%s'", kind->name->bytes, field->bytes);
        else if (!field_is_known(kind, field))
            return fail_unknown_field(kind, field);
        else
            return fail("no '%s' record has a number in '%s'", kind->name->bytes, field->bytes);
    }
    return true;
}

/* The last place for a key stays free for the part; see count_keys(). */
static void add_phase_key(struct statistics *self)
{
    const struct statistics_options *const options = self->options;
    if (options->mixes_phases || options->calls || options->by.count + 2 > GROUP_KEYS_MAX ||
        words_contain(&options->by, "phase"))
        return;
    self->keys[options->by.count].name = self->layout.keys[options->by.count] = TEXT("phase");
    self->layout.key_count++;
    self->layout.has_optional_key = true;
}

bool statistics_run(const struct statistics_options *options, struct words paths,
                    struct writer *writer)
{
    struct statistics self = {
        .options = options,
        .writer = writer,
        .layout = {.kind = text_of(names_a_kind(options) ? options->kind : "task"),
                   .key_count = options->by.count,
                   .has_calls = options->calls > 0},
        .first_calls = {.skip = options->skip_calls, .calls = options->calls},
        .warmup = {.steps = options->warmup},
        .steps = {.take = add_step, .context = &self},
        .groups = {.budget = options->budget},
    };
    stat_layout_set_fields(&self.layout,
                           text_of(options->fields ? options->fields : "duration_ns"));
    add_phase_key(&self);
    count_keys(&self);
    for (size_t i = 0; i < options->by.count; i++)
        self.keys[i].name = self.layout.keys[i] = text_of(options->by.items[i]);
    const struct stage stage = {.state = &self,
                                .writer = writer,
                                .open = on_open,
                                .batch = on_batch,
                                .close = on_close,
                                .watermark = drop_watermark,
                                .context = drop_context};
    if (!failed() && stage_run(&stage, paths) && check_fields(&self))
        stat_records_write(&self.layout, &self.groups, writer);
    groups_free(&self.groups);
    return !failed();
}
