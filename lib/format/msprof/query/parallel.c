/*
 * Data types 4 and 5: computation against communication, by the kind of parallelism. That is told
 * from the ops: a pipeline receives, and data parallelism has only AllReduce and Broadcast.
 */
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "format/msprof/query/part.h"

#define EXPOSED_MAX 0.4  /* of communication, under data parallelism */
#define INTERVAL_MAX 0.3 /* of the time from its first op to its last */
#define OVERHEAD_MAX 0.1 /* of computation and exposed communication */
#define STAGE_SPREAD 0.2

enum mode { DATA, MODEL, PIPELINE };
enum figure { COMPUTE, EXPOSED, HIDDEN, COMM, INTERVAL, RECEIVE, NOT_RECEIVE, STAGE, FIGURES };

static const struct {
    const char *name;
    struct {
        enum figure figure;
        const char *heading;
    } columns[4];
} modes[] = {
    [DATA] = {"Data Parallel",
              {{COMPUTE, "Computation Time(us)"},
               {EXPOSED, "Pure Communication Time(us)"},
               {COMM, "Communication Time(us)"},
               {INTERVAL, "Communication Interval(us)"}}},
    [MODEL] = {"Model Parallel",
               {{COMPUTE, "Computation Time(us)"}, {EXPOSED, "Pure Communication Time(us)"}}},
    [PIPELINE] = {"Pipeline Parallel",
                  {{COMPUTE, "Computation Time(us)"},
                   {RECEIVE, "Pure Communication Time(Only Receive Op Included)(us)"},
                   {NOT_RECEIVE, "Pure Communication Time(Receive Op Not Included)(us)"},
                   {STAGE, "Stage Time(us)"}}},
};

/* One for each rank; or, for the analysis of one rank, for each iteration. */
struct row {
    int64_t key;
    double us[FIGURES];
};

struct state {
    struct map rows;
    enum mode mode;
    int64_t most_ops; /* in one iteration */
};

static bool is_by_iteration(const struct query_run *run)
{
    return run->query == &parallel_analysis_query && run->request.id != ABSENT;
}

/* Null if it was not asked for. */
static double *figures_of(struct query_run *run, int64_t device, int64_t model, int64_t iteration)
{
    if (iteration == ABSENT || !query_wants_device(run, device) ||
        !query_wants_iteration(run, model, iteration))
        return NULL;
    const int64_t key = is_by_iteration(run) ? iteration : query_id(run, device);
    struct row *const row =
        map_obtain(&((struct state *)run->state)->rows, (uint64_t)key, sizeof *row);
    row->key = key;
    return row->us;
}

static void on_breakdown(struct query_run *run, const struct breakdown *step)
{
    double *const us = figures_of(run, step->device, step->model, step->iteration);
    if (!us)
        return;
    const double exposed = in_us(or_else(step->exposed_comm_ns, 0));
    const double receive = fmin(exposed, in_us(or_else(step->bubble_ns, 0)));
    us[COMPUTE] += in_us(or_else(step->compute_ns, 0));
    us[EXPOSED] += exposed;
    us[HIDDEN] += in_us(or_else(step->overlapped_ns, 0));
    us[COMM] += in_us(or_else(step->comm_ns, 0));
    us[INTERVAL] -= in_us(or_else(step->comm_ns, 0));
    us[RECEIVE] += receive;
    us[NOT_RECEIVE] += exposed - receive;
    us[STAGE] += in_us(or_else(step->elapsed_ns, 0)) - exposed;
}

static enum mode mode_of(const char *op_name)
{
    if (strcasestr(op_name, "receive") || strcasestr(op_name, "send"))
        return PIPELINE;
    return strcasestr(op_name, "allreduce") || strcasestr(op_name, "broadcast") ? DATA : MODEL;
}

static void on_record(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (record->kind == KIND_BREAKDOWN) {
        on_breakdown(run, as_breakdown(record));
        return;
    }
    const struct comm_time *const time = as_comm_time(record);
    if (text_is(time->scope, "op") && time->name)
        state->mode = MAX(state->mode, mode_of(time->name->bytes));
    double *const us = text_is(time->scope, "iteration")
                           ? figures_of(run, time->device, time->model, time->iteration)
                           : NULL;
    if (us) {
        us[INTERVAL] += in_us(time->end_ns) - in_us(time->begin_ns);
        state->most_ops = MAX(state->most_ops, time->ops);
    }
}

static int by_key(const void *left, const void *right)
{
    const struct row *const a = left, *const b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static void put_analysis(struct query_run *run, enum mode mode, const struct row *rows,
                         size_t count)
{
    size_t columns = 0;
    query_open(run, "headers", '[');
    query_string(run, NULL, is_by_iteration(run) ? "Iteration ID" : "Rank ID");
    for (; columns < COUNT_OF(modes->columns) && modes[mode].columns[columns].heading; columns++)
        query_string(run, NULL, modes[mode].columns[columns].heading);
    query_close(run, "]");
    query_open(run, "data", '[');
    for (size_t r = 0; r < count; r++) {
        query_open(run, NULL, '[');
        query_int(run, NULL, rows[r].key);
        for (size_t c = 0; c < columns; c++)
            query_real(run, NULL, fmax(0, rows[r].us[modes[mode].columns[c].figure]), 3);
        query_close(run, "]");
    }
    query_close(run, "]");
}

/* The mean over the ranks of part / (a + b). */
static double mean_share(const struct row *rows, size_t count, enum figure part, enum figure a,
                         enum figure b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += share_or_zero(rows[i].us[part], rows[i].us[a] + rows[i].us[b]);
    return share_or_zero(sum, (double)count);
}

/* How far the stage that is furthest from the mean is from it. */
static double stage_spread(const struct row *rows, size_t count)
{
    double mean = 0, spread = 0;
    for (size_t i = 0; i < count; i++)
        mean += rows[i].us[STAGE] / (double)count;
    for (size_t i = 0; i < count; i++)
        spread = fmax(spread, share_or_zero(fabs(rows[i].us[STAGE] - mean), mean));
    return spread;
}

static bool suggest(struct query_run *run, double share, double limit, const char *what,
                    const char *remedy)
{
    if (share > limit)
        query_string(run, NULL,
                     text_format("%s is %.1f%%, and should be under %.0f%%. %s", what, 100 * share,
                                 100 * limit, remedy)
                         ->bytes);
    return share > limit;
}

static void put_suggestions(struct query_run *run, const struct row *rows, size_t count)
{
    const struct state *const state = run->state;
    bool has_any = false;
    query_open(run, "suggestion", '[');
    if (state->mode == DATA && state->most_ops == 1) {
        query_string(
            run, NULL,
            "All gradients go in one AllReduce, which nothing can hide. Split them into buckets.");
        has_any = true;
    } else if (state->mode == DATA) {
        has_any |= suggest(run, mean_share(rows, count, EXPOSED, EXPOSED, HIDDEN), EXPOSED_MAX,
                           "The share of communication that no computation hides",
                           "Make the last bucket of gradients smaller.");
        has_any |= suggest(run, mean_share(rows, count, INTERVAL, INTERVAL, COMM), INTERVAL_MAX,
                           "The share of pauses between the AllReduces",
                           "Size the buckets so that one is ready when the last is done.");
    } else {
        has_any |= suggest(run, mean_share(rows, count, NOT_RECEIVE, COMPUTE, EXPOSED),
                           OVERHEAD_MAX, "The share of exposed collectives in a step",
                           "Shard the ops so that fewer tensors are redistributed.");
    }
    if (state->mode == PIPELINE) {
        has_any |= suggest(run, mean_share(rows, count, RECEIVE, COMPUTE, EXPOSED), OVERHEAD_MAX,
                           "The share of a step spent waiting to receive",
                           "Use more micro-batches, or balance the stages.");
        has_any |= suggest(run, stage_spread(rows, count), STAGE_SPREAD,
                           "The largest distance of a stage's time from the mean",
                           "Move layers from long stages to short ones.");
    }
    if (!has_any)
        query_string(run, NULL, "The work is divided well.");
    query_close(run, "]");
}

static bool finish(struct query_run *run)
{
    struct state *const state = run->state;
    struct row *rows = NULL;
    const struct row *row;
    size_t count = 0;
    MAP_EACH (row, &state->rows)
        *APPEND(rows, count) = *row;
    if (count)
        qsort(rows, count, sizeof *rows, by_key);
    query_open(run, NULL, '{');
    query_string(run, "parallel_mode", modes[state->mode].name);
    if (run->query == &parallel_analysis_query)
        put_analysis(run, state->mode, rows, count);
    else
        put_suggestions(run, rows, count);
    query_close(run, "}");
    free(rows);
    map_free(&state->rows, free);
    return state->most_ops > 0;
}

#define PARALLEL_QUERY(query_name)                                                                 \
    {                                                                                              \
        .name = (query_name), .kinds = {KIND_BREAKDOWN, KIND_COMM_TIME},                           \
        .lacks = "no such iteration communicates; it needs prof-iter, prof-overlap and prof-comm", \
        .state_size = sizeof(struct state), .record = on_record, .finish = finish,                 \
    }

const struct query parallel_suggestion_query = PARALLEL_QUERY("cluster_parallel_suggestion");
const struct query parallel_analysis_query = PARALLEL_QUERY("cluster_parallel_analysis");
