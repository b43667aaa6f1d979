/* Data types 4 and 5: computation and communication, laid out for the kind of parallelism. */
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "format/msprof/query/verdicts.h"

enum mode { DATA, MODEL, PIPELINE };
enum figure { COMPUTE, EXPOSED, COMM, INTERVAL, RECEIVE, NOT_RECEIVE, STAGE, FIGURES };

static const struct {
    const char *advice_name, *name;
    struct {
        enum figure figure;
        const char *heading;
    } columns[4];
} modes[] = {
    [DATA] = {"data",
              "Data Parallel",
              {{COMPUTE, "Computation Time(us)"},
               {EXPOSED, "Pure Communication Time(us)"},
               {COMM, "Communication Time(us)"},
               {INTERVAL, "Communication Interval(us)"}}},
    [MODEL] = {"model",
               "Model Parallel",
               {{COMPUTE, "Computation Time(us)"}, {EXPOSED, "Pure Communication Time(us)"}}},
    [PIPELINE] = {"pipeline",
                  "Pipeline Parallel",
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
    us[COMM] += in_us(or_else(step->comm_ns, 0));
    us[INTERVAL] -= in_us(or_else(step->comm_ns, 0));
    us[RECEIVE] += receive;
    us[NOT_RECEIVE] += exposed - receive;
    us[STAGE] += in_us(or_else(step->elapsed_ns, 0)) - exposed;
}

static void on_record(struct query_run *run, const struct record *record)
{
    if (record->kind == KIND_BREAKDOWN) {
        on_breakdown(run, as_breakdown(record));
        return;
    }
    const struct comm_time *const time = as_comm_time(record);
    double *const us = text_is(time->scope, "iteration")
                           ? figures_of(run, time->device, time->model, time->iteration)
                           : NULL;
    if (us)
        us[INTERVAL] += in_us(time->end_ns) - in_us(time->begin_ns);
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

/* The findings about the whole job, worst first, and then the tuning for its parallelism. */
static void put_suggestions(struct query_run *run)
{
    bool has_any = false;
    query_open(run, "suggestion", '[');
    for (const struct advice *one = run->advice; one < run->advice + run->advice_count; one++) {
        if (one->stake_ns != ABSENT || text_is(one->rule, "info_parallel_tuning")) {
            query_string(run, NULL, advice_sentences(one));
            has_any = true;
        }
    }
    if (!has_any)
        query_string(run, NULL, "The work is divided well.");
    query_close(run, "]");
}

/* False if no iteration communicates. */
static bool find_mode(const struct query_run *run, enum mode *mode)
{
    for (*mode = PIPELINE; !query_has_advice(run, "info_parallel_mode", modes[*mode].advice_name);
         --*mode) {
        if (*mode == DATA)
            return false;
    }
    return true;
}

static bool finish(struct query_run *run)
{
    struct state *const state = run->state;
    struct row *rows = NULL;
    const struct row *row;
    size_t count = 0;
    enum mode mode = DATA;
    const bool has_mode = find_mode(run, &mode);
    MAP_EACH (row, &state->rows)
        *APPEND(rows, count) = *row;
    if (count)
        qsort(rows, count, sizeof *rows, by_key);
    query_open(run, NULL, '{');
    query_string(run, "parallel_mode", modes[mode].name);
    if (run->query == &parallel_analysis_query)
        put_analysis(run, mode, rows, count);
    else
        put_suggestions(run);
    query_close(run, "}");
    free(rows);
    map_free(&state->rows, free);
    return has_mode;
}

#define PARALLEL_QUERY(query_name)                                                                 \
    {                                                                                              \
        .name = (query_name), .kinds = {KIND_BREAKDOWN, KIND_COMM_TIME}, .needs_advice = true,     \
        .lacks = "no such iteration communicates; it needs prof-iter, prof-overlap and prof-comm", \
        .state_size = sizeof(struct state), .record = on_record, .finish = finish,                 \
    }

const struct query parallel_suggestion_query = PARALLEL_QUERY("cluster_parallel_suggestion");
const struct query parallel_analysis_query = PARALLEL_QUERY("cluster_parallel_analysis");
