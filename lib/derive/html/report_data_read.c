#include "derive/html/report_data_read.h"

#include "base/memory.h"
#include "derive/html/bounded.h"
#include "derive/html/budget_rows.h"
#include "derive/html/details/details.h"
#include "derive/html/link_matrix.h"
#include "derive/html/step_pictures.h"
#include "model/groups/groups.h"
#include "model/iteration.h"
#include "model/op_names.h"
#include "model/task.h"
#include "stream/stage.h"

enum { STEP_BARS = 128, RANK_BARS = 32 };

struct report_data_builder {
    struct report_data *report_data;
    const struct capture_context *context;
    struct groups op_types, op_names, comm_ops;
    struct counted_steps steps;
    struct sketch step_times[REPORT_DATA_MODELS];
    struct link_matrix links;
    struct budget_rows budgets;
    struct picture_events events;
    struct detail_states *details;
    struct map ranks;
    struct map lanes; /* of this capture's devices; the builder itself for one that is not kept */
};

static void add_call(struct groups *groups, const struct text *name, const struct text *detail,
                     int64_t duration_ns)
{
    if (duration_ns < 0)
        return;
    struct group *const group =
        groups_obtain(groups, (const struct value[]){text_value(name), text_value(detail)});
    figures_add(&group->figures, int_value(duration_ns));
    sketch_add(&group->sketch, (double)duration_ns);
}

static void add_task(struct report_data_builder *self, const struct record *record)
{
    const struct task *const task = as_task(record);
    picture_events_add(&self->events, record);
    if (!task_is_op(task))
        return;
    self->report_data->ops++;
    self->report_data->has_shapes |= task->input_shapes != NULL;
    if (task->op_type)
        add_call(&self->op_types, task->op_type, task->task_type, task->duration_ns);
    add_call(&self->op_names, task->name, task->input_shapes, task->duration_ns);
}

static void add_comm_op(struct report_data_builder *self, const struct record *record)
{
    const struct comm_op *const op = as_comm_op(record);
    picture_events_add(&self->events, record);
    add_call(&self->comm_ops, comm_op_family(op), op->group, op->duration_ns);
}

static void add_host_event(struct report_data_builder *self, const struct record *record)
{
    self->report_data->has_calls = true;
    picture_events_add(&self->events, record);
}

static void add_budget(struct report_data_builder *self, const struct record *record)
{
    budget_rows_add(&self->budgets, self->context->capture, details_variant(self->details),
                    as_budget(record));
}

static void add_step(void *state, const struct iteration *step)
{
    struct report_data_builder *const self = state;
    struct report_data *const report_data = self->report_data;
    const int64_t time_ns = or_else(step->time_ns, step->duration_ns);
    if (time_ns < 0)
        return;
    size_t at = 0;
    while (at < report_data->model_count &&
           (report_data->models[at].model != step->model ||
            !same_phase(report_data->models[at].phase, step->phase)))
        at++;
    if (at == REPORT_DATA_MODELS) {
        report_data->steps_of_other_models++;
        return;
    }
    report_data->model_count = MAX(report_data->model_count, at + 1);
    struct model_steps *const model = &report_data->models[at];
    model->model = step->model;
    model->phase = step->phase;
    tally_add(&model->times, time_ns);
    const int64_t number = or_else(step->iteration, model->times.count);
    tally_add(&series_at(&model->by_number, number, SERIES_BINS)->tally, time_ns);
    sketch_add(&self->step_times[at], (double)time_ns);
}

static void add_iteration(struct report_data_builder *self, const struct record *record)
{
    counted_steps_add(&self->steps, as_iteration(record));
}

static struct phase_breakdowns *phase_of(struct report_data *report_data, const struct text *phase)
{
    const size_t last = REPORT_DATA_PHASES - 1;
    size_t at = 0;
    while (at < MIN(report_data->phase_count, last) &&
           !same_phase(report_data->phases[at].phase, phase))
        at++;
    report_data->phase_count = MAX(report_data->phase_count, at + 1);
    report_data->phases[at].phase = at == last ? TEXT("other phases") : phase;
    return &report_data->phases[at];
}

static void add_breakdown(struct report_data_builder *self, const struct record *record)
{
    struct report_data *const report_data = self->report_data;
    const struct breakdown *const breakdown = as_breakdown(record);
    struct bin bin = {.share_ns = {MAX(breakdown->compute_ns, 0),
                                   MAX(breakdown->exposed_comm_ns, 0), MAX(breakdown->idle_ns, 0)}};
    tally_add(&bin.tally,
              add_clamped(add_clamped(bin.share_ns[0], bin.share_ns[1]), bin.share_ns[2]));
    bin_merge(&report_data->whole, &bin);
    if (breakdown->iteration != ABSENT)
        bin_merge(series_at(&report_data->by_step, breakdown->iteration, STEP_BARS), &bin);
    const int64_t rank = or_else(breakdown->rank, self->context->capture->rank);
    report_data->ranks_are_devices |= rank == ABSENT;
    picture_events_add(&self->events, record);
    struct phase_breakdowns *const phase = phase_of(report_data, breakdown->phase);
    bin_merge(&phase->all, &bin);
    bin_merge(series_at(&phase->by_rank, or_else(rank, or_else(breakdown->device, 0)), RANK_BARS),
              &bin);
}

static struct device_activity *lane_of(struct report_data_builder *self, int64_t device)
{
    struct report_data *const report_data = self->report_data;
    void *lane = map_get(&self->lanes, (uint64_t)device);
    if (!lane) {
        lane = self;
        if (report_data->lane_count < REPORT_DATA_LANES) {
            struct device_activity *const kept = lane =
                &report_data->lanes[report_data->lane_count];
            kept->rank = self->context->capture->rank;
            kept->device = device;
        }
        report_data->lane_count++;
        map_put(&self->lanes, (uint64_t)device, lane);
    }
    return lane == self ? NULL : lane;
}

static void add_interval(struct report_data_builder *self, const struct record *record)
{
    static const char *const states[SHARES] = {"compute", "exposed_comm", "idle"};
    const struct interval *const interval = as_interval(record);
    struct device_activity *const lane =
        interval->start_ns == ABSENT ? NULL : lane_of(self, interval->device);
    for (enum share share = 0; lane && share < SHARES; share++) {
        if (text_is(interval->state, states[share]))
            series_add_time(&lane->by_time, share, interval->start_ns,
                            add_clamped(interval->start_ns, MAX(interval->duration_ns, 0)));
    }
}

static double gap_length(const void *gap)
{
    return (double)((const struct ranked_gap *)gap)->gap.duration_ns;
}

static void add_gap(struct report_data_builder *self, const struct record *record)
{
    struct report_data *const report_data = self->report_data;
    const struct ranked_gap ranked = {*as_gap(record), self->context->capture->rank};
    if (ranked.gap.duration_ns < 0)
        return;
    picture_events_add(&self->events, record);
    top_add(TOP_LIST(report_data->gaps, gap_length), report_data->gap_count++, &ranked);
    const struct text *const name = ranked.gap.cause ? ranked.gap.cause : TEXT("unknown");
    struct gap_cause *cause = report_data->causes, *const last = cause + REPORT_DATA_CAUSES - 1;
    while (cause < last && cause->name && !text_equal(cause->name, name))
        cause++;
    cause->name = cause == last ? TEXT("other") : name;
    tally_add(&cause->times, ranked.gap.duration_ns);
}

static double stake(const void *advice)
{
    return (double)((const struct advice *)advice)->stake_ns;
}

static void add_advice(struct report_data_builder *self, const struct record *record)
{
    top_add(TOP_LIST(self->report_data->advice, stake), self->report_data->advice_count++, record);
}

static void add_link(struct report_data_builder *self, const struct record *record)
{
    link_matrix_add(&self->links, as_comm_matrix(record));
}

static void add_note(struct report_data_builder *self, const struct record *record)
{
    struct report_data *const report_data = self->report_data;
    if (as_note(record)->damage == true && report_data->losses++ < REPORT_DATA_LOSSES)
        report_data->loss_texts[report_data->losses - 1] = as_note(record)->text;
}

static void (*const handlers[KINDS_DECLARED])(struct report_data_builder *,
                                              const struct record *) = {
    [KIND_TASK] = add_task,           [KIND_COMM_OP] = add_comm_op,
    [KIND_ITERATION] = add_iteration, [KIND_BREAKDOWN] = add_breakdown,
    [KIND_INTERVAL] = add_interval,   [KIND_GAP] = add_gap,
    [KIND_ADVICE] = add_advice,       [KIND_COMM_MATRIX] = add_link,
    [KIND_NOTE] = add_note,           [KIND_BUDGET] = add_budget,
    [KIND_CALL] = add_host_event,     [KIND_TORCH_OP] = add_host_event,
};

static void on_batch(void *state, struct batch *batch)
{
    const uint32_t kind = batch->kind->id;
    if (!require_joined(batch))
        return;
    details_add(((struct report_data_builder *)state)->details, batch);
    if (kind >= KINDS_DECLARED || !handlers[kind])
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        handlers[kind](state, rows_at(rows, i));
}

static void on_open(void *state, const struct capture_context *context)
{
    struct report_data_builder *const self = state;
    struct report_data *const report_data = self->report_data;
    const struct capture *const capture = context->capture;
    self->context = context;
    details_open(self->details, context);
    map_free(&self->lanes, NULL);
    report_data->was_advised |= capture_has_stage(context, "prof-advise");
    if (capture_is_cluster(context))
        return;
    if (!report_data->captures++)
        report_data->first = *capture;
    report_data->devices += (int64_t)context->device_count;
    if (capture->rank != ABSENT && map_put(&self->ranks, (uint64_t)capture->rank, self))
        report_data->has_repeated_rank = true;
}

static void on_close(void *state)
{
    struct report_data_builder *const self = state;
    counted_steps_finish(&self->steps);
    budget_rows_close_capture(&self->budgets);
    picture_events_close_capture(&self->events, self->context->capture,
                                 self->report_data->pictures);
}

static int64_t percentile(const struct sketch *sketch, const struct tally *times, int percent)
{
    const int64_t middle = round_to_int(sketch_percentile(sketch, percent));
    return MIN(MAX(middle, times->min), times->max);
}

static double op_total(const void *row)
{
    return (double)((const struct op_row *)row)->times.total;
}

static void finish_table(struct groups *groups, struct top_ops *table)
{
    for (const struct group *group; (group = groups_next(groups));) {
        const struct tally *const times = &group->figures.whole;
        const struct op_row row = {group->keys[0].as.text,
                                   group->keys[1].as.text,
                                   *times,
                                   percentile(&group->sketch, times, 50),
                                   percentile(&group->sketch, times, 95),
                                   percentile(&group->sketch, times, 99)};
        table->total_ns = add_clamped(table->total_ns, times->total);
        top_add(TOP_LIST(table->rows, op_total), table->distinct++, &row);
    }
    table->count = (size_t)MIN(table->distinct, REPORT_DATA_OPS);
    groups_free(groups);
}

static void finish(struct report_data_builder *self)
{
    struct report_data *const report_data = self->report_data;
    finish_table(&self->op_types, &report_data->op_types);
    finish_table(&self->op_names, &report_data->op_names);
    finish_table(&self->comm_ops, &report_data->comm_ops);
    for (size_t i = 0; i < report_data->model_count; i++) {
        struct model_steps *const model = &report_data->models[i];
        model->median_ns = percentile(&self->step_times[i], &model->times, 50);
        model->p95_ns = percentile(&self->step_times[i], &model->times, 95);
        sketch_free(&self->step_times[i]);
    }
    link_matrix_finish(&self->links, &report_data->heat);
    details_finish(self->details, &report_data->details);
    budget_rows_finish(&self->budgets, &report_data->budgets);
    spool_free(&self->events.events);
    spool_free(&self->events.steps);
    report_data->ranks = (int64_t)self->ranks.count;
    map_free(&self->ranks, NULL);
    map_free(&self->lanes, NULL);
}

struct report_data *report_data_read(struct words paths)
{
    const struct groups groups = {.key_count = 2, .budget = 2 << 20, .parts = {.budget = 2 << 20}};
    struct report_data_builder self = {.report_data = xcalloc(1, sizeof *self.report_data),
                                       .details = details_begin(),
                                       .op_types = groups,
                                       .op_names = groups,
                                       .comm_ops = groups,
                                       .steps = {.take = add_step, .context = &self}};
    self.report_data->first = capture_blank;
    stage_run(
        &(struct stage){.state = &self, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    finish(&self);
    if (!failed())
        return self.report_data;
    free(self.report_data);
    return NULL;
}
