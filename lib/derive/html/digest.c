#include "derive/html/digest.h"

#include "base/memory.h"
#include "derive/common/groups.h"
#include "derive/html/bounded.h"
#include "derive/html/links.h"
#include "model/iteration.h"
#include "model/op_names.h"
#include "model/task.h"
#include "stream/stage.h"

enum { STEP_BARS = 128, RANK_BARS = 32 };

struct digester {
    struct digest *digest;
    const struct scene *scene;
    struct groups op_types, op_names, comm_ops;
    struct counted_steps steps;
    struct sketch step_times[DIGEST_MODELS];
    struct links links;
    struct map ranks;
    struct map lanes; /* of this capture's devices; the digester itself for one that is not kept */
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

static void add_task(struct digester *self, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (!task_is_op(task))
        return;
    self->digest->ops++;
    if (task->op_type)
        add_call(&self->op_types, task->op_type, task->task_type, task->duration_ns);
    add_call(&self->op_names, task->name, task->input_shapes, task->duration_ns);
}

static void add_comm_op(struct digester *self, const struct record *record)
{
    const struct comm_op *const op = as_comm_op(record);
    add_call(&self->comm_ops, comm_op_family(op), op->group, op->duration_ns);
}

static void add_step(void *state, const struct iteration *step)
{
    struct digester *const self = state;
    struct digest *const digest = self->digest;
    const int64_t time_ns = or_else(step->time_ns, step->duration_ns);
    if (time_ns < 0)
        return;
    size_t at = 0;
    while (at < digest->model_count && digest->models[at].model != step->model)
        at++;
    if (at == DIGEST_MODELS) {
        digest->steps_of_other_models++;
        return;
    }
    digest->model_count = MAX(digest->model_count, at + 1);
    struct model_steps *const model = &digest->models[at];
    model->model = step->model;
    tally_add(&model->times, time_ns);
    const int64_t number = or_else(step->iteration, model->times.count);
    tally_add(&series_at(&model->by_number, number, SERIES_BINS)->tally, time_ns);
    sketch_add(&self->step_times[at], (double)time_ns);
}

static void add_iteration(struct digester *self, const struct record *record)
{
    counted_steps_add(&self->steps, as_iteration(record));
}

static void add_breakdown(struct digester *self, const struct record *record)
{
    struct digest *const digest = self->digest;
    const struct breakdown *const breakdown = as_breakdown(record);
    struct bin bin = {.share_ns = {MAX(breakdown->compute_ns, 0),
                                   MAX(breakdown->exposed_comm_ns, 0), MAX(breakdown->idle_ns, 0)}};
    tally_add(&bin.tally,
              add_clamped(add_clamped(bin.share_ns[0], bin.share_ns[1]), bin.share_ns[2]));
    bin_merge(&digest->whole, &bin);
    if (breakdown->iteration != ABSENT)
        bin_merge(series_at(&digest->by_step, breakdown->iteration, STEP_BARS), &bin);
    const int64_t rank = or_else(breakdown->rank, self->scene->capture->rank);
    digest->ranks_are_devices |= rank == ABSENT;
    bin_merge(series_at(&digest->by_rank, or_else(rank, or_else(breakdown->device, 0)), RANK_BARS),
              &bin);
}

static struct lane *lane_of(struct digester *self, int64_t device)
{
    struct digest *const digest = self->digest;
    void *lane = map_get(&self->lanes, (uint64_t)device);
    if (!lane) {
        lane = self;
        if (digest->lane_count < DIGEST_LANES) {
            struct lane *const kept = lane = &digest->lanes[digest->lane_count];
            kept->rank = self->scene->capture->rank;
            kept->device = device;
        }
        digest->lane_count++;
        map_put(&self->lanes, (uint64_t)device, lane);
    }
    return lane == self ? NULL : lane;
}

static void add_interval(struct digester *self, const struct record *record)
{
    static const char *const states[SHARES] = {"compute", "exposed_comm", "idle"};
    const struct interval *const interval = as_interval(record);
    struct lane *const lane = interval->start_ns == ABSENT ? NULL : lane_of(self, interval->device);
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

static void add_gap(struct digester *self, const struct record *record)
{
    struct digest *const digest = self->digest;
    const struct ranked_gap ranked = {*as_gap(record), self->scene->capture->rank};
    if (ranked.gap.duration_ns < 0)
        return;
    top_offer(TOP_LIST(digest->gaps, gap_length), digest->gap_count++, &ranked);
    const struct text *const name = ranked.gap.cause ? ranked.gap.cause : TEXT("unknown");
    struct gap_cause *cause = digest->causes, *const last = cause + DIGEST_CAUSES - 1;
    while (cause < last && cause->name && !text_equal(cause->name, name))
        cause++;
    cause->name = cause == last ? TEXT("other") : name;
    tally_add(&cause->times, ranked.gap.duration_ns);
}

static double stake(const void *advice)
{
    return (double)((const struct advice *)advice)->stake_ns;
}

static void add_advice(struct digester *self, const struct record *record)
{
    top_offer(TOP_LIST(self->digest->advice, stake), self->digest->advice_count++, record);
}

static void add_link(struct digester *self, const struct record *record)
{
    links_add(&self->links, as_comm_matrix(record));
}

static void add_note(struct digester *self, const struct record *record)
{
    struct digest *const digest = self->digest;
    if (as_note(record)->damage == true && digest->losses++ < DIGEST_LOSSES)
        digest->loss_texts[digest->losses - 1] = as_note(record)->text;
}

static void (*const takers[KINDS_DECLARED])(struct digester *, const struct record *) = {
    [KIND_TASK] = add_task,           [KIND_COMM_OP] = add_comm_op,
    [KIND_ITERATION] = add_iteration, [KIND_BREAKDOWN] = add_breakdown,
    [KIND_INTERVAL] = add_interval,   [KIND_GAP] = add_gap,
    [KIND_ADVICE] = add_advice,       [KIND_COMM_MATRIX] = add_link,
    [KIND_NOTE] = add_note,
};

static void on_batch(void *state, struct batch *batch)
{
    const uint32_t kind = batch->kind->id;
    if (!require_joined(batch) || kind >= KINDS_DECLARED || !takers[kind])
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        takers[kind](state, rows_at(rows, i));
}

static void on_open(void *state, const struct scene *scene)
{
    struct digester *const self = state;
    struct digest *const digest = self->digest;
    const struct capture *const capture = scene->capture;
    self->scene = scene;
    map_free(&self->lanes, NULL);
    digest->was_advised |= scene_has_stage(scene, "prof-advise");
    if (scene_is_cluster(scene))
        return;
    if (!digest->captures++) {
        digest->name = capture->name;
        digest->product = capture->product;
        digest->first_rank = capture->rank;
    }
    digest->devices += (int64_t)scene->device_count;
    if (capture->rank != ABSENT && map_put(&self->ranks, (uint64_t)capture->rank, self))
        digest->has_repeated_rank = true;
}

static void on_close(void *state)
{
    counted_steps_finish(&((struct digester *)state)->steps);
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

static void finish_table(struct groups *groups, struct op_table *table)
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
        top_offer(TOP_LIST(table->rows, op_total), table->distinct++, &row);
    }
    table->count = (size_t)MIN(table->distinct, DIGEST_OPS);
    groups_free(groups);
}

static void finish(struct digester *self)
{
    struct digest *const digest = self->digest;
    finish_table(&self->op_types, &digest->op_types);
    finish_table(&self->op_names, &digest->op_names);
    finish_table(&self->comm_ops, &digest->comm_ops);
    for (size_t i = 0; i < digest->model_count; i++) {
        struct model_steps *const model = &digest->models[i];
        model->median_ns = percentile(&self->step_times[i], &model->times, 50);
        model->p95_ns = percentile(&self->step_times[i], &model->times, 95);
        sketch_free(&self->step_times[i]);
    }
    links_finish(&self->links, &digest->heat);
    map_free(&self->ranks, NULL);
    map_free(&self->lanes, NULL);
}

struct digest *digest_read(struct words paths)
{
    const struct groups groups = {.key_count = 2, .budget = 2 << 20, .parts = {.budget = 2 << 20}};
    struct digester self = {.digest = xcalloc(1, sizeof *self.digest),
                            .op_types = groups,
                            .op_names = groups,
                            .comm_ops = groups,
                            .steps = {.take = add_step, .context = &self}};
    stage_run(
        &(struct stage){.state = &self, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    finish(&self);
    if (!failed())
        return self.digest;
    free(self.digest);
    return NULL;
}
