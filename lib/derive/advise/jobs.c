#include "derive/advise/jobs.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/gpu.h"
#include "model/rank_list.h"

#define UNDATED INT64_MAX /* such a rank comes last, and joins a job that lacks its rank */

enum { JOB_RANKS_MAX = 1 << 17, OPEN_JOBS = 16 };

/* The ranks of one job are not expected to start at quite the same time. */
#define SAME_START_NS (10 * NS_PER_S)

const char *job_rank_name(const struct job_rank *job_rank)
{
    if (job_rank->has_rank)
        return text_format("rank %" PRId64, job_rank->rank)->bytes;
    if (job_rank->device == ABSENT)
        return "the device";
    return text_format("device %" PRId64, job_rank->device)->bytes;
}

struct job_rank *jobs_add_rank(struct jobs *jobs, const struct capture_context *context,
                               int64_t device)
{
    if (jobs->rank_count == JOB_RANKS_MAX)
        fatal("the input is over the limit of %d devices", JOB_RANKS_MAX);
    struct job_rank *const job_rank = *APPEND(jobs->job_ranks, jobs->rank_count) =
        xmalloc(sizeof *job_rank);
    *job_rank = (struct job_rank){
        .capture = context->capture->name,
        .origin_ns = capture_is_dated(context->capture) ? context->origin_ns : UNDATED,
        .device = device,
        .rank = or_else(context->capture->rank, device),
        .has_rank = context->capture->rank >= 0,
        .is_gpu = capture_is_gpu(context->capture),
        .stage = context->capture->pipeline_stage,
        .world_size = context->capture->world_size,
        .pp_size = context->capture->pp_size,
        .first_ns = ABSENT};
    return job_rank;
}

void report_input(struct findings *findings, const char *rule, int64_t count,
                  const struct text *text)
{
    struct advice advice = advice_of(rule);
    advice.count = count;
    advice.text = text;
    if (!findings->part)
        diag_note("%s", text->bytes);
    findings_add(findings, &advice);
}

static int by_rank(const void *a, const void *b)
{
    const struct job_rank *const left = *(struct job_rank *const *)a;
    const struct job_rank *const right = *(struct job_rank *const *)b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    const int by_name = text_compare(left->capture, right->capture);
    return by_name ? by_name : (left->device > right->device) - (left->device < right->device);
}

static int by_start(const void *a, const void *b)
{
    const int64_t left = (*(struct job_rank *const *)a)->origin_ns;
    const int64_t right = (*(struct job_rank *const *)b)->origin_ns;
    return left == right ? by_rank(a, b) : left < right ? -1 : 1;
}

/* The first job that lacks this rank, unless another job's start is clearly nearer. */
static struct job *job_for(struct jobs *jobs, const struct job_rank *job_rank)
{
    struct job *best = NULL;
    int64_t best_ns = OTHER_JOB_NS + SAME_START_NS;
    for (size_t i = jobs->count - MIN(jobs->count, OPEN_JOBS); i < jobs->count; i++) {
        struct job *const job = jobs->items[i];
        const struct job_rank *const holder = map_get(&job->by_rank, (uint64_t)job_rank->rank);
        const int64_t distance_ns =
            job_rank->origin_ns == UNDATED
                ? 0
                : subtract_clamped(job_rank->origin_ns, job->job_ranks[job->count - 1]->origin_ns);
        if (holder && holder->capture_number == job_rank->capture_number)
            return job;
        if (!holder && distance_ns < best_ns - SAME_START_NS) {
            best = job;
            best_ns = distance_ns;
        }
    }
    if (!best) {
        best = *APPEND(jobs->items, jobs->count) = xcalloc(1, sizeof *best);
        best->number = (int64_t)jobs->count;
    }
    return best;
}

static void report_ranks(struct findings *findings, const struct job *job, const char *rule,
                         struct rank_list *list, const char *what)
{
    if (list->count)
        report_input(findings, rule, list->count,
                     text_format("%sRank%s %s: %s.", job->label->bytes, plural_suffix(list->count),
                                 buffer_string(&list->text), what));
    buffer_free(&list->text);
}

/* Returns whether the job states ranks that are missing. Peers of waits are only named. */
static bool check_missing(const struct job *job, struct findings *findings)
{
    struct rank_list missing = {0};
    int64_t next = 0, size = 0, peers_end = 0, present = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const job_rank = job->job_ranks[i];
        if (!job_rank->has_rank || job_rank->rank < next)
            continue;
        if (job_rank->rank > next)
            rank_list_add(&missing, next, job_rank->rank - 1);
        next = add_clamped(job_rank->rank, 1);
        size = MAX(size, MAX(job_rank->group_size, job_rank->world_size));
        peers_end = MAX(peers_end, job_rank->peers_end);
        present++;
    }
    const bool is_stated = missing.count || size > next;
    if (MAX(size, peers_end) > next)
        rank_list_add(&missing, next, MAX(size, peers_end) - 1);
    if (present < 2) /* the user chose to analyse one rank */
        missing.count = 0;
    report_ranks(findings, job, "input_missing_rank", &missing,
                 "no capture. The cause may be in a missing rank");
    return is_stated && missing.count;
}

static void check_ranks(struct job *job, struct findings *findings)
{
    struct rank_list uneven = {0}, without_steps = {0}, without_detail = {0};
    int64_t iterations = 0;
    job->has_steps = true;
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const job_rank = job->job_ranks[i];
        iterations = MAX(iterations, job_rank->iterations);
        job->has_steps &= job_rank->has_steps || !job_rank->ops;
        job->span_ns = fmax(job->span_ns, job_rank_span_ns(job_rank));
    }
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const job_rank = job->job_ranks[i];
        const int64_t rank = or_else(job_rank->rank, 0);
        if (job_rank->lacks_detail && !job_rank->is_gpu)
            rank_list_add(&without_detail, rank, rank);
        if (job->count > 1 && job_rank->ops && !job_rank->has_steps)
            rank_list_add(&without_steps, rank, rank);
        else if (job_rank->iterations < iterations)
            rank_list_add(&uneven, rank, rank);
    }
    report_ranks(
        findings, job, "input_uneven_iterations", &uneven,
        "fewer iterations than other ranks. Each iteration is compared on the ranks that have it");
    report_ranks(findings, job, "input_no_iterations", &without_steps,
                 "no iterations, so whole runs are compared. Add prof-iter before prof-comm");
    report_ranks(findings, job, "input_no_comm_detail", &without_detail,
                 "communication ops have only a start and an end, as at level 0. That is enough "
                 "to find a late rank. To check links, collect at level 1");
}

static void check_jobs(const struct jobs *jobs, struct findings *findings)
{
    struct rank_list repeated = {0};
    const struct job *const first = jobs->items[0];
    for (size_t i = 0; i < first->count; i++) {
        const struct job_rank *const job_rank = first->job_ranks[i];
        if (job_rank->has_rank && map_get(&jobs->items[1]->by_rank, (uint64_t)job_rank->rank))
            rank_list_add(&repeated, job_rank->rank, job_rank->rank);
    }
    report_ranks(findings, &(struct job){.label = TEXT("")}, "input_repeated_rank", &repeated,
                 "more than one capture");
    report_input(
        findings, "input_several_jobs", (int64_t)jobs->count,
        text_format("The captures seem to be of %zu jobs, since ranks repeat or started over "
                    "ten minutes apart. Each is analysed alone: job 1 has %.200s, and "
                    "job 2 has %.200s.",
                    jobs->count, text_or(first->job_ranks[0]->capture, "the earliest"),
                    text_or(jobs->items[1]->job_ranks[0]->capture, "the next")));
}

void jobs_form(struct jobs *jobs, struct findings *findings)
{
    if (jobs->rank_count)
        qsort((void *)jobs->job_ranks, jobs->rank_count, sizeof(void *), by_start);
    for (size_t i = 0; i < jobs->rank_count; i++) {
        struct job_rank *const job_rank = jobs->job_ranks[i];
        if (!job_rank->communicates && !job_rank->has_rank)
            continue;
        struct job *const job = job_rank->job = job_for(jobs, job_rank);
        *APPEND(job->job_ranks, job->count) = job_rank;
        map_put(&job->by_rank, (uint64_t)job_rank->rank, job_rank);
    }
    for (size_t i = 0; i < jobs->count; i++) {
        struct job *const job = jobs->items[i];
        job->label = jobs->count > 1 ? text_format("Job %" PRId64 ": ", job->number) : TEXT("");
        qsort((void *)job->job_ranks, job->count, sizeof(void *), by_rank);
        jobs->lacks_ranks |= check_missing(job, findings);
        check_ranks(job, findings);
    }
    if (jobs->count > 1)
        check_jobs(jobs, findings);
}

void jobs_free(struct jobs *jobs)
{
    for (size_t i = 0; i < jobs->rank_count; i++)
        free(jobs->job_ranks[i]);
    for (size_t i = 0; i < jobs->count; i++) {
        map_free(&jobs->items[i]->by_rank, NULL);
        free((void *)jobs->items[i]->job_ranks);
        free(jobs->items[i]);
    }
    free((void *)jobs->job_ranks);
    free((void *)jobs->items);
}
