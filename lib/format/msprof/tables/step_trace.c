/*
 * step_trace: a row for every iteration, by its end. The headings depend on the most reduces that
 * any has, so all rows wait in a sorter, which also brings each iteration's reduces behind it.
 */
#include "base/memory.h"
#include "base/spill/sorter.h"
#include "format/msprof/tables/table.h"
#include "model/iteration.h"

#define HEADINGS                                                                                   \
    "Device_id,Iteration ID,FP Start(us),BP End(us),Iteration End(us),Iteration Time(us),"         \
    "FP to BP Time(us),Iteration Refresh(us),Data Aug Bound(us),Model ID"

enum { REDUCES_MAX = 16384 };

/* An iteration, or one of its reduces. */
struct item {
    int64_t device, model, iteration;
    int64_t index; /* of a reduce; ABSENT for the iteration, which so comes first */
    int64_t start_ns, duration_ns;
    int64_t time_ns, fp_start_ns, bp_end_ns, fp_bp_ns, refresh_ns, data_aug_ns;
    bool is_step;
};

struct state {
    struct sorter by_number, by_end;
    bool has_runs_without_model; /* they have the Model ID of steps, which then get no rows */
};

static size_t item_size(const struct item *item)
{
    return item->index == ABSENT ? sizeof *item : offsetof(struct item, time_ns);
}

static int compare_ints(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_owners(const struct item *a, const struct item *b)
{
    return a->device != b->device ? compare_ints(a->device, b->device)
                                  : compare_ints(a->model, b->model);
}

static int compare_items(const void *left, const void *right, void *context)
{
    (void)context;
    const struct item *const a = left, *const b = right;
    const int owners = compare_owners(a, b);
    return owners ? owners : compare_ints(a->index, b->index);
}

static void add(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    struct item item;
    if (record->kind == KIND_ITERATION) {
        const struct iteration *const it = as_iteration(record);
        item = (struct item){it->device,           it->model,       it->iteration,  ABSENT,
                             it->start_ns,         it->duration_ns, it->time_ns,    it->fp_start_ns,
                             it->bp_end_ns,        it->fp_bp_ns,    it->refresh_ns, it->data_aug_ns,
                             iteration_is_step(it)};
        state->has_runs_without_model |= it->model == ABSENT && !item.is_step;
    } else {
        const struct reduce *const reduce = as_reduce(record);
        item = (struct item){.device = reduce->device,
                             .model = reduce->model,
                             .iteration = reduce->iteration,
                             .index = or_else(reduce->index, 0),
                             .start_ns = reduce->start_ns,
                             .duration_ns = reduce->duration_ns};
    }
    state->by_number.compare = compare_items;
    sorter_push(&state->by_number, item.iteration, &item, item_size(&item));
}

static int64_t end_of(const struct item *item)
{
    return item->start_ns == ABSENT ? ABSENT
                                    : add_clamped(item->start_ns, or_else(item->duration_ns, 0));
}

/* Returns the most reduces of one iteration. Those whose iteration was cut away have no row. */
static int64_t sort_by_end(struct state *state)
{
    struct item owner = {0};
    int64_t count = REDUCES_MAX, most = 0;
    for (const struct item *item; (item = sorter_peek(&state->by_number, NULL));
         sorter_pop(&state->by_number)) {
        if (item->index == ABSENT && item->is_step && state->has_runs_without_model)
            continue;
        if (item->index == ABSENT) {
            owner = *item;
            count = 0;
        } else if (count == REDUCES_MAX || item->iteration != owner.iteration ||
                   compare_owners(item, &owner)) {
            continue;
        } else {
            count++;
        }
        most = MAX(most, count);
        sorter_push(&state->by_end, end_of(&owner), item, item_size(item));
    }
    return most;
}

static void put_iteration(struct table_run *run, const struct item *item)
{
    cell_int(run, item->device);
    cell_int(run, item->iteration);
    cell_wall_time(run, item->fp_start_ns);
    cell_wall_time(run, item->bp_end_ns);
    cell_wall_time(run, end_of(item));
    cell_short_us(run, item->time_ns);
    cell_short_us(run, item->fp_bp_ns);
    cell_short_us(run, item->refresh_ns);
    cell_short_us(run, item->data_aug_ns);
    cell_int(run, or_else(item->model, STEP_MODEL));
}

static void put_rows(struct table_run *run, struct sorter *items, int64_t reduces)
{
    for (const struct item *item; !failed() && (item = sorter_peek(items, NULL));) {
        put_iteration(run, item);
        sorter_pop(items);
        for (int64_t i = 0; i < reduces; i++) {
            item = sorter_peek(items, NULL);
            const bool is_reduce = item && item->index != ABSENT;
            cell_wall_time(run, is_reduce ? item->start_ns : ABSENT);
            cell_short_us(run, is_reduce ? item->duration_ns : ABSENT);
            if (is_reduce)
                sorter_pop(items);
        }
        table_writer_end_row(run->table_writer);
    }
}

static void close_table(struct table_run *run)
{
    struct state *const state = run->state;
    const int64_t reduces = sort_by_end(state);
    if (state->by_end.count || !run->table_writer->row_count) {
        table_writer_begin_headings(run->table_writer);
        table_writer_list(run->table_writer, HEADINGS);
        for (int64_t i = 0; i < reduces; i++)
            table_writer_list(run->table_writer, "Reduce Start(us),Reduce Duration(us)");
        table_writer_end_headings(run->table_writer);
    }
    put_rows(run, &state->by_end, reduces);
    sorter_free(&state->by_number);
    sorter_free(&state->by_end);
}

const struct table step_trace_table = {
    .name = "step_trace",
    .kinds = {KIND_ITERATION, KIND_REDUCE},
    .needs = "prof-iter",
    .state_size = sizeof(struct state),
    .record = add,
    .close = close_table,
};
