/* step_trace_time, of the PyTorch profiler: how each device spent each step, in microseconds. */
#include "base/memory.h"
#include "base/spill/sorter.h"
#include "format/msprof/tables/table.h"

struct state {
    struct sorter rows; /* by device; those of one device come in the order of their steps */
    bool has_ops;
    int64_t first_op_ns;
};

static void take(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (record->kind == KIND_BREAKDOWN) {
        sorter_push(&state->rows, as_breakdown(record)->device, record, sizeof(struct breakdown));
    } else if (!state->has_ops) {
        state->has_ops = true;
        state->first_op_ns = as_torch_op(record)->start_ns;
    }
}

/* Without steps, the preparation counts from PyTorch's first op. */
static int64_t preparing_ns(const struct state *state, const struct breakdown *row)
{
    if (row->iteration == ABSENT && state->has_ops && state->first_op_ns != ABSENT)
        return subtract_clamped(or_else(row->begin_ns, 0), state->first_op_ns);
    /* Only PyTorch's ops show when the host opened a step. */
    return state->has_ops || row->iteration == ABSENT ? or_else(row->preparing_ns, 0) : ABSENT;
}

static void put_row(struct table_run *run, const struct breakdown *row)
{
    const int64_t bubble_ns = or_else(row->bubble_ns, 0);
    cell_int(run, row->device);
    table_writer_int(run->table_writer, row->iteration, "");
    cell_short_us(run, row->compute_ns);
    cell_short_us(run, row->exposed_comm_ns);
    cell_short_us(run, row->overlapped_ns);
    cell_short_us(run, row->comm_ns);
    cell_short_us(run, row->idle_ns);
    cell_short_us(run, subtract_clamped(or_else(row->elapsed_ns, 0), bubble_ns));
    cell_short_us(run, bubble_ns);
    cell_short_us(run, MAX(subtract_clamped(or_else(row->exposed_comm_ns, 0), bubble_ns), 0));
    cell_short_us(run, preparing_ns(run->state, row));
    table_writer_end_row(run->table_writer);
}

static void close_table(struct table_run *run)
{
    struct sorter *const rows = &((struct state *)run->state)->rows;
    for (const struct breakdown *row; (row = sorter_peek(rows, NULL)); sorter_pop(rows))
        put_row(run, row);
    sorter_free(rows);
}

const struct table step_trace_time_table = {
    .name = "step_trace_time",
    .kinds = {KIND_BREAKDOWN, KIND_TORCH_OP},
    .needs = "prof-overlap",
    .is_torch = true,
    .state_size = sizeof(struct state),
    .headings = "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,"
                "Free,Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing",
    .record = take,
    .close = close_table,
};
