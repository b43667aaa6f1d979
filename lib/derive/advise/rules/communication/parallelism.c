/*
 * info_parallel_mode and info_parallel_tuning: the kind of parallelism, and msprof's limits for it.
 * A pipeline sends and receives. Data parallelism has only AllReduce and Broadcast.
 */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "model/parallel.h"

#define EXPOSED_MAX 0.4  /* exposed / all communication, under data parallelism */
#define INTERVAL_MAX 0.3 /* pauses / time from the first communication op to the last */
#define OVERHEAD_MAX 0.1 /* of compute + exposed communication */
#define STAGE_SPREAD 0.2 /* |stage time - mean| / mean */

enum mode { DATA, MODEL, PIPELINE };
enum figure { COMPUTE, EXPOSED, HIDDEN, COMM, INTERVAL, RECEIVE, NOT_RECEIVE, STAGE, FIGURES };

static const char *const mode_names[] = {
    [DATA] = "data", [MODEL] = "model", [PIPELINE] = "pipeline"};

struct rank_times {
    double ns[FIGURES];
};

struct parallelism {
    struct map ranks; /* of struct rank_times */
    enum mode mode;
    int64_t most_ops; /* in one iteration */
};

/* Null for a record outside the part. */
static double *figures_of(struct rule_run *run, int64_t device, int64_t model, int64_t iteration)
{
    struct parallelism *const state = run->input_state;
    const int64_t rank = rule_part_rank(run, device, model, iteration);
    if (iteration == ABSENT || rank == ABSENT)
        return NULL;
    return ((struct rank_times *)map_obtain(&state->ranks, (uint64_t)rank,
                                            sizeof(struct rank_times)))
        ->ns;
}

static void on_breakdown(struct rule_run *run, const struct breakdown *step)
{
    double *const ns = figures_of(run, step->device, step->model, step->iteration);
    if (!ns)
        return;
    const double exposed = known_ns(step->exposed_comm_ns);
    const double receive = fmin(exposed, known_ns(step->bubble_ns));
    ns[COMPUTE] += known_ns(step->compute_ns);
    ns[EXPOSED] += exposed;
    ns[HIDDEN] += known_ns(step->overlapped_ns);
    ns[COMM] += known_ns(step->comm_ns);
    ns[INTERVAL] -= known_ns(step->comm_ns);
    ns[RECEIVE] += receive;
    ns[NOT_RECEIVE] += exposed - receive;
    ns[STAGE] += known_ns(step->elapsed_ns) - exposed;
}

static enum mode mode_of(const struct text *op_name)
{
    if (comm_is_point_to_point(op_name))
        return PIPELINE;
    return strcasestr(op_name->bytes, "allreduce") || strcasestr(op_name->bytes, "broadcast")
               ? DATA
               : MODEL;
}

static void on_record(struct rule_run *run, const struct record *record)
{
    struct parallelism *const state = run->input_state;
    if (record->kind == KIND_BREAKDOWN) {
        on_breakdown(run, as_breakdown(record));
        return;
    }
    const struct comm_time *const time = as_comm_time(record);
    if (text_is(time->scope, "op") && time->name)
        state->mode = MAX(state->mode, mode_of(time->name));
    double *const ns = text_is(time->scope, "iteration")
                           ? figures_of(run, time->device, time->model, time->iteration)
                           : NULL;
    if (ns) {
        ns[INTERVAL] += time->begin_ns == ABSENT
                            ? 0
                            : known_ns(subtract_clamped(or_else(time->end_ns, 0), time->begin_ns));
        state->most_ops = MAX(state->most_ops, time->ops);
    }
}

/* The mean over the ranks of part / (a + b). */
static double mean_share(const struct map *ranks, enum figure part, enum figure a, enum figure b)
{
    const struct rank_times *rank = NULL;
    double sum = 0;
    MAP_EACH (rank, ranks)
        sum += fmax(share_of(rank->ns[part], rank->ns[a] + rank->ns[b]), 0);
    return share_of(sum, (double)ranks->count);
}

static double stage_spread(const struct map *ranks)
{
    const struct rank_times *rank = NULL;
    double mean = 0, spread = 0;
    MAP_EACH (rank, ranks)
        mean += rank->ns[STAGE] / (double)ranks->count;
    MAP_EACH (rank, ranks)
        spread = fmax(spread, share_of(fabs(rank->ns[STAGE] - mean), mean));
    return spread;
}

static void report_tuning(struct rule_run *run, const struct text *text, const char *remedy)
{
    struct advice advice = advice_of("info_parallel_tuning");
    advice.text = text;
    advice.remedy = text_of(remedy);
    findings_add(run->findings, &advice);
}

static void check_limit(struct rule_run *run, double share, double limit, const char *what,
                        const char *remedy)
{
    if (share > limit)
        report_tuning(run,
                      text_format("%s is %.1f%%, and should be under %.0f%%.", what, 100 * share,
                                  100 * limit),
                      remedy);
}

static void report(struct rule_run *run)
{
    const struct parallelism *const state = run->input_state;
    const struct map *const ranks = &state->ranks;
    if (!state->most_ops)
        return;
    struct advice mode = advice_of("info_parallel_mode");
    mode.name = text_of(mode_names[state->mode]);
    findings_add(run->findings, &mode);
    if (state->mode == DATA && state->most_ops == 1) {
        report_tuning(run,
                      TEXT("All gradients go in one AllReduce, so no computation overlaps it."),
                      "Split them into buckets.");
    } else if (state->mode == DATA) {
        check_limit(run, mean_share(ranks, EXPOSED, EXPOSED, HIDDEN), EXPOSED_MAX,
                    "The share of communication that no computation hides",
                    "Make the last bucket of gradients smaller.");
        check_limit(run, mean_share(ranks, INTERVAL, INTERVAL, COMM), INTERVAL_MAX,
                    "The share of pauses between the AllReduces",
                    "Size the buckets so that one is ready when the last is done.");
    } else {
        check_limit(run, mean_share(ranks, NOT_RECEIVE, COMPUTE, EXPOSED), OVERHEAD_MAX,
                    "The share of exposed collectives in a step",
                    "Shard the ops so that fewer tensors are redistributed.");
    }
    if (state->mode == PIPELINE) {
        check_limit(run, mean_share(ranks, RECEIVE, COMPUTE, EXPOSED), OVERHEAD_MAX,
                    "The share of a step spent waiting to receive",
                    "Use more micro-batches, or balance the stages.");
        check_limit(run, stage_spread(ranks), STAGE_SPREAD,
                    "The largest distance of a stage's time from the mean",
                    "Move layers from long stages to short ones.");
    }
}

static void release(struct rule_run *run)
{
    map_free(&((struct parallelism *)run->input_state)->ranks, free);
}

const struct rule parallelism_rule = {
    .kinds = {KIND_BREAKDOWN, KIND_COMM_TIME},
    .needs_part = true,
    .input_state_size = sizeof(struct parallelism),
    .record = on_record,
    .prepare_jobs = report,
    .release = release,
};
