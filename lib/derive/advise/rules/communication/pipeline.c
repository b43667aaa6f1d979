/* Compares the stages of a pipeline: pipeline_imbalance and info_pipeline_stage. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/communication/pipeline_stages.h"
#include "model/parallel.h"
#include "model/rank_list.h"

#define NOISE 0.02     /* ranks of one stage differ by so much */
#define IMBALANCE 0.05 /* the least difference between stages / the heaviest stage's compute */

static void on_comm_time(struct rule_run *run, const struct record *record)
{
    const struct comm_time *const op = as_comm_time(record);
    if (!text_is(op->scope, "op") ||
        !comm_is_bubble(run->context->capture, op->name, op->parallelism))
        return;
    struct job_rank *const job_rank = rule_job_rank(run, op->rank, op->device);
    struct stage_traffic *const traffic =
        map_obtain(run->input_state, (uintptr_t)job_rank, sizeof *traffic);
    traffic->job_rank = job_rank;
    stage_traffic_add(traffic, op);
}

static void prepare_jobs(struct rule_run *run)
{
    struct map done = {0};
    const struct stage_traffic *traffic;
    MAP_EACH (traffic, (struct map *)run->input_state) {
        struct job *const job = traffic->job_rank->job;
        if (job && !map_put(&done, (uintptr_t)job, job))
            pipeline_stages_find(job, run->input_state);
    }
    map_free(&done, NULL);
}

static double steps_of(const struct job_rank *job_rank)
{
    return (double)job_rank->work_count[WORK_BREAKDOWN];
}

static double step_compute_ns(const struct job_rank *job_rank)
{
    return job_rank->work_ns[WORK_BREAKDOWN] / steps_of(job_rank);
}

/* All figures are those of one rank, for one step. */
struct stage_figures {
    int64_t number, ranks;
    const struct text *name;
    const struct job_rank *typical;
    double compute_ns, elapsed_ns, bubble_ns; /* the last is NaN if the rank's ops are not known */
};

static int by_stage_and_compute(const void *a, const void *b)
{
    const struct job_rank *const left = *(struct job_rank *const *)a;
    const struct job_rank *const right = *(struct job_rank *const *)b;
    if (left->stage != right->stage)
        return left->stage < right->stage ? -1 : 1;
    return (step_compute_ns(left) > step_compute_ns(right)) -
           (step_compute_ns(left) < step_compute_ns(right));
}

static int by_rank(const void *a, const void *b)
{
    const int64_t left = (*(struct job_rank *const *)a)->rank;
    const int64_t right = (*(struct job_rank *const *)b)->rank;
    return (left > right) - (left < right);
}

/* The lower median stands for the stage, so that one slow rank does not make it heavy. */
static struct stage_figures measure_stage(const struct map *all_traffic,
                                          const struct job_rank **members, size_t count)
{
    struct stage_figures stage = {
        .number = members[0]->stage, .ranks = (int64_t)count, .typical = members[(count - 1) / 2]};
    const double median_ns = step_compute_ns(stage.typical);
    struct rank_list list = {0};
    qsort((void *)members, count, sizeof(void *), by_rank);
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && members[last + 1]->rank - 1 <= members[last]->rank && count > 2)
            last++;
        rank_list_add(&list, members[first]->rank, members[last]->rank);
    }
    for (size_t i = count; i-- > 0;) {
        if (fabs(step_compute_ns(members[i]) - median_ns) <= NOISE * median_ns)
            stage.typical = members[i];
    }
    const struct stage_traffic *const traffic = map_get(all_traffic, (uintptr_t)stage.typical);
    stage.name = text_format("%" PRId64 " (rank%s %s)", stage.number, plural_suffix(stage.ranks),
                             buffer_string(&list.text));
    stage.compute_ns = step_compute_ns(stage.typical);
    stage.elapsed_ns = stage.typical->breakdown_ns / steps_of(stage.typical);
    stage.bubble_ns = traffic ? traffic->bubble_ns / steps_of(stage.typical) : ABSENT_REAL;
    buffer_free(&list.text);
    return stage;
}

static void report_stage(const struct job *job, struct findings *findings,
                         const struct stage_figures *stage)
{
    struct advice advice = advice_of("info_pipeline_stage");
    struct buffer text = {0};
    advice.stage = stage->number;
    advice.count = stage->ranks;
    buffer_format(&text, "%sPipeline stage %s: in a step of %s, %s computes for %s",
                  job->label->bytes, stage->name->bytes, TIME(stage->elapsed_ns),
                  job_rank_name(stage->typical), TIME(stage->compute_ns));
    if (!isnan(stage->bubble_ns)) {
        advice.time_ns = round_to_int(stage->bubble_ns * steps_of(stage->typical));
        advice.share = share_of(stage->bubble_ns, stage->elapsed_ns);
        buffer_format(&text, ". Its sends and receives between stages take %s (%s)",
                      TIME(stage->bubble_ns), SHARE(advice.share));
    }
    advice.text = text_format("%s.", buffer_string(&text));
    buffer_free(&text);
    findings_add(findings, &advice);
}

static void check_balance(struct job *job, struct findings *findings,
                          const struct stage_figures *heavy, const struct stage_figures *light)
{
    const double excess_ns = heavy->compute_ns - light->compute_ns;
    const double steps = steps_of(light->typical);
    const double waits_ns = fmin(light->bubble_ns * steps, light->typical->exposed_ns);
    const double stake_ns = fmin(excess_ns * steps, waits_ns);
    if (excess_ns < IMBALANCE * heavy->compute_ns || !matters(findings, stake_ns, job->span_ns))
        return;
    struct advice advice = advice_of("pipeline_imbalance");
    struct buffer text = {0};
    advice.stage = heavy->number;
    advice.count = heavy->ranks;
    advice.cause = TEXT("compute");
    advice.stake_ns = round_to_int(stake_ns);
    advice.time_ns = round_to_int(waits_ns);
    advice.share = share_of(waits_ns, light->typical->breakdown_ns);
    buffer_format(
        &text,
        "%sPipeline stage %s computes more than stage %s: %s a step on %s, against %s on %s.",
        job->label->bytes, heavy->name->bytes, light->name->bytes, TIME(heavy->compute_ns),
        job_rank_name(heavy->typical), TIME(light->compute_ns), job_rank_name(light->typical));
    if (!isnan(light->bubble_ns))
        buffer_format(&text, " So %s spends %s of its %s in sends and receives.",
                      job_rank_name(light->typical), TIME(light->bubble_ns),
                      TIME(light->elapsed_ns));
    if (heavy->ranks == 1)
        buffer_add_string(&text,
                          " Only one rank of the heavier stage is in the input, so that rank "
                          "could also be slow by itself.");
    advice.text = text_of_buffer(&text);
    const bool is_last = heavy->number + 1 == heavy->typical->pp_size;
    advice.remedy =
        text_format("Give stage %" PRId64 " fewer layers%s. More micro-batches shrink "
                    "the rest of the bubble.",
                    heavy->number,
                    is_last ? "; the last stage also computes the loss over the vocabulary" : "");
    buffer_free(&text);
    findings_add(findings, &advice);
    job->explained_ns = fmax(job->explained_ns, waits_ns);
}

static void check_job(struct rule_run *run, struct job *job)
{
    const struct job_rank **const ranks = xcalloc(job->count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (job->job_ranks[i]->stage != ABSENT && steps_of(job->job_ranks[i]) > 0)
            ranks[count++] = job->job_ranks[i];
    }
    qsort((void *)ranks, count, sizeof(void *), by_stage_and_compute);
    struct stage_figures heavy = {0}, light = {0};
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && ranks[next]->stage == ranks[first]->stage)
            next++;
        const struct stage_figures stage =
            measure_stage(run->input_state, ranks + first, next - first);
        report_stage(job, run->findings, &stage);
        heavy = !first || stage.compute_ns > heavy.compute_ns ? stage : heavy;
        light = !first || stage.compute_ns < light.compute_ns ? stage : light;
    }
    if (heavy.typical != light.typical)
        check_balance(job, run->findings, &heavy, &light);
    else if (count)
        rule_cannot_run(run, "compare the pipeline stages", "give a capture from each stage");
    free((void *)ranks);
}

static void release(struct rule_run *run)
{
    map_free(run->input_state, stage_traffic_free);
}

const struct rule pipeline_rule = {
    .kinds = {KIND_COMM_TIME},
    .input_state_size = sizeof(struct map),
    .record = on_comm_time,
    .prepare_jobs = prepare_jobs,
    .check_job = check_job,
    .release = release,
};
