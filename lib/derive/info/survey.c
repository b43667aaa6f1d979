#include "derive/info/survey.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/tally.h"
#include "derive/info/completeness.h"
#include "model/iteration.h"
#include "model/task.h"

enum { LONGEST_COUNT = 5 };

struct model {
    struct model_info info;
    struct tally times;
    struct {
        int64_t iteration, time_ns;
    } longest[LONGEST_COUNT + 1];
    size_t longest_count;
};

struct survey {
    survey_report *report;
    void *context;
    struct overview overview;
    struct evidence evidence;
    struct map models;          /* by device and model */
    struct counted_steps steps; /* iterations without a model */
    struct rank_set ranks;
    const struct text *refusal;
    bool was_surveyed; /* the input is this program's own output */
};

static struct model *model_of(struct survey *survey, int64_t device, int64_t id)
{
    struct model *const model =
        map_obtain(&survey->models, map_pair(device, or_else(id, -1)), sizeof *model);
    if (!model->info.head.width) {
        model->info = model_info_blank;
        model->info.device = device;
        model->info.model = id;
        model->info.ops = 0;
    }
    return model;
}

static void count_iteration(void *survey, const struct iteration *iteration)
{
    struct model *const model = model_of(survey, iteration->device, iteration->model);
    const int64_t time_ns = or_else(iteration->time_ns, iteration->duration_ns);
    model->info.iterations = MAX(model->info.iterations, iteration->iteration);
    model->info.source = iteration->source;
    if (time_ns == ABSENT || iteration->iteration == ABSENT)
        return;
    tally_add(&model->times, time_ns);
    size_t at = model->longest_count;
    for (; at && model->longest[at - 1].time_ns < time_ns; at--)
        model->longest[at] = model->longest[at - 1];
    model->longest[at].iteration = iteration->iteration;
    model->longest[at].time_ns = time_ns;
    model->longest_count = MIN(model->longest_count + 1, LONGEST_COUNT);
}

/* A name that the dictionary lacks is left as its hash. */
static bool is_nameless(const struct text *name)
{
    return !name || !name->bytes[strspn(name->bytes, "0123456789")];
}

static void count_task(struct survey *survey, const struct task *task)
{
    survey->overview.health.tasks++;
    if (!task_is_op(task)) {
        survey->evidence.unlaunched_kernels +=
            !task->runtime_type && list_contains("AI_CORE,AIV_SQE,MIX_AIC,MIX_AIV,FFTS_PLUS",
                                                 text_or(task->device_type, "-"));
        return;
    }
    survey->overview.health.ops++;
    survey->evidence.nameless_ops += is_nameless(task->name);
    model_of(survey, task->device, task->model)->info.ops++;
}

static void take_record(struct survey *survey, const struct record *record)
{
    if (record->kind == KIND_TASK) {
        count_task(survey, as_task(record));
    } else if (record->kind == KIND_ITERATION && as_iteration(record)->model == ABSENT) {
        counted_steps_add(&survey->steps, as_iteration(record));
    } else if (record->kind == KIND_ITERATION) {
        count_iteration(survey, as_iteration(record));
    } else if (record->kind == KIND_COMM_OP) {
        survey->ranks.largest_group = MAX(survey->ranks.largest_group, as_comm_op(record)->ranks);
    } else if (record->kind == KIND_JOIN) {
        survey->evidence.join = *as_join(record);
    } else if (record->kind == KIND_NOTE) {
        completeness_take_note(&survey->overview, as_note(record));
    } else {
        survey->was_surveyed |= record->kind == KIND_HEALTH;
        overview_add(&survey->overview, record);
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct survey *const survey = state;
    overview_add(&survey->overview, &context->capture->head);
    survey->overview.health = (struct health){.head = health_blank.head};
    survey->evidence = (struct evidence){.join = join_blank};
    survey->steps = (struct counted_steps){.take = count_iteration, .context = survey};
    survey->was_surveyed = false;
}

static void on_batch(void *state, struct batch *batch)
{
    struct survey *const survey = state;
    const uint32_t kind = batch->kind->id;
    if (kind == KIND_CALL)
        survey->overview.health.calls = add_clamped(survey->overview.health.calls, batch->count);
    if (!require_joined(batch) || !(batch->kind->traits & KIND_IS_NOTE || kind == KIND_TASK ||
                                    kind == KIND_ITERATION || kind == KIND_COMM_OP))
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        take_record(survey, rows_at(rows, i));
}

static void add_model(struct overview *overview, struct model *model)
{
    struct buffer list = {0};
    for (size_t i = 0; i < model->longest_count; i++)
        buffer_format(&list, "%s%" PRId64, i ? "," : "", model->longest[i].iteration);
    model->info.longest = list.size ? text_of_buffer(&list) : NULL;
    model->info.mean_ns = tally_mean(&model->times);
    model->info.max_ns = model->times.count ? model->times.max : ABSENT;
    overview_add(overview, &model->info.head);
    buffer_free(&list);
}

/* By device, then by model, with steps last. */
static int compare_models(const void *a, const void *b)
{
    const struct model_info *const x = a, *const y = b;
    if (x->device != y->device)
        return x->device < y->device ? -1 : 1;
    return ((uint64_t)x->model > (uint64_t)y->model) - ((uint64_t)x->model < (uint64_t)y->model);
}

static void deliver(struct survey *survey)
{
    for (size_t i = 0; i < survey->overview.flaw_count; i++) {
        const struct flaw *const flaw = &survey->overview.flaws[i];
        if (text_is(flaw->weight, "damage"))
            diag_mark_damaged();
        else if (text_is(flaw->code, "refused"))
            survey->refusal = flaw->text;
    }
    if (!failed())
        survey->report(survey->context, &survey->overview);
    overview_clear(&survey->overview);
}

static void on_close(void *state)
{
    struct survey *const survey = state;
    struct overview *const overview = &survey->overview;
    counted_steps_finish(&survey->steps);
    struct model *model;
    MAP_EACH (model, &survey->models) {
        if (model->info.iterations != ABSENT)
            add_model(overview, model);
    }
    map_free(&survey->models, free);
    if (overview->model_count)
        qsort(overview->models, overview->model_count, sizeof *overview->models, compare_models);
    rank_set_add(&survey->ranks, overview);
    /* The flaws of a job come back as a capture without a name; they will be found again. */
    if (!overview->capture.name && !overview->health.tasks && overview->flaw_count &&
        text_ends_with(overview->flaws[0].code, "_rank")) {
        overview_clear(overview);
        return;
    }
    if (!survey->was_surveyed)
        completeness_check(overview, &survey->evidence);
    deliver(survey);
}

const struct text *survey_run(struct words paths, survey_report *report, void *context)
{
    struct survey survey = {.report = report, .context = context};
    stage_run(
        &(struct stage){.state = &survey, .open = on_open, .batch = on_batch, .close = on_close},
        paths);
    rank_set_finish(&survey.ranks, &survey.overview);
    if (survey.overview.flaw_count)
        deliver(&survey);
    return survey.refusal;
}
