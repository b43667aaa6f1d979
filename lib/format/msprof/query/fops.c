/* Data type 2: floating-point operations, in millions, by op type. */
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "format/msprof/query/part.h"

enum { TYPES_SHOWN = 19 };

struct volume {
    const struct text *op_type;
    double fops;
    int64_t ops;
};

struct state {
    struct map types;
    struct volume all;
    double time_ns;
};

/* Chips whose cores are of one sort have the first field, others the second. */
static double either(const struct record *task, const struct text *plain, const struct text *split)
{
    const double value = query_extra(task, plain);
    return isnan(value) ? query_extra(task, split) : value;
}

static void add(struct volume *sum, double fops, int64_t ops)
{
    sum->fops += fops;
    sum->ops += ops;
}

static void on_task(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct task *const task = as_task(record);
    if (task->is_op != true || !query_wants_device(run, task->device) ||
        !query_wants_iteration(run, task->model,
                               round_to_int(query_extra(record, TEXT("iteration")))))
        return;
    const double cube = either(record, TEXT("cube_fops"), TEXT("aic_cube_fops"));
    const double vector = either(record, TEXT("vector_fops"), TEXT("aiv_vector_fops"));
    if (isnan(cube) && isnan(vector))
        return;
    const double fops = fmax(cube, 0) + fmax(vector, 0);
    const struct text *const op_type = task->op_type ? task->op_type : TEXT("N/A");
    struct volume *const volume = map_obtain(&state->types, op_type->hash, sizeof *volume);
    volume->op_type = op_type;
    add(volume, fops, 1);
    add(&state->all, fops, 1);
    /* The two sides of a MIX op run at once. */
    state->time_ns += fmax(0, fmax(query_extra(record, TEXT("aicore_time_ns")),
                                   query_extra(record, TEXT("aiv_time_ns"))));
}

static int largest_first(const void *left, const void *right)
{
    const struct volume *const a = left, *const b = right;
    if (a->fops != b->fops)
        return a->fops > b->fops ? -1 : 1;
    return text_compare(a->op_type, b->op_type);
}

static void put_volume(struct query_run *run, const struct volume *volume, double all_fops)
{
    query_open(run, NULL, '{');
    query_open(run, volume->op_type->bytes, '{');
    query_real(run, "fops_ratio", 100 * share_or_zero(volume->fops, all_fops), 2);
    query_int(run, "op_count", volume->ops);
    query_real(run, "fops", volume->fops / 1e6, 6);
    query_close(run, "}}");
}

static void put_details(struct query_run *run, const struct state *state)
{
    struct volume *volumes = NULL, other = {.op_type = TEXT("other")};
    const struct volume *volume;
    size_t count = 0;
    MAP_EACH (volume, &state->types)
        *APPEND(volumes, count) = *volume;
    if (count)
        qsort(volumes, count, sizeof *volumes, largest_first);
    query_open(run, NULL, '{');
    query_open(run, "details", '[');
    for (size_t i = 0; i < count; i++) {
        if (i < TYPES_SHOWN)
            put_volume(run, &volumes[i], state->all.fops);
        else
            add(&other, volumes[i].fops, volumes[i].ops);
    }
    if (other.ops)
        put_volume(run, &other, state->all.fops);
    query_close(run, "]}");
    free(volumes);
}

static bool finish(struct query_run *run)
{
    struct state *const state = run->state;
    const struct volume *const all = &state->all;
    query_open(run, NULL, '[');
    query_open(run, NULL, '{');
    query_open(run, "total_fops_info", '{');
    query_real(run, "total_fops", all->fops / 1e6, 6);
    query_real(run, "total_time", state->time_ns / 1e3, 6);
    query_real(run, "total_fops_speed", share_or_zero(all->fops, state->time_ns) / 1e3, 6);
    query_int(run, "total_op_count", all->ops);
    query_real(run, "total_fops_avg", share_or_zero(all->fops, (double)all->ops) / 1e6, 6);
    query_close(run, "}}");
    put_details(run, state);
    query_close(run, "]");
    map_free(&state->types, free);
    return all->ops > 0;
}

const struct query fops_query = {
    .name = "fops",
    .kinds = {KIND_TASK},
    .lacks = "no such op has the metrics of ArithmeticUtilization, which prof-pmu adds",
    .state_size = sizeof(struct state),
    .record = on_task,
    .finish = finish,
};
