/* step_trace_time, of the PyTorch profiler: how each device spent each step, in microseconds. */
#include "format/msprof/tables/table.h"
#include "format/torch/step_times.h"

static void take(struct table_run *run, const struct record *record)
{
    step_times_add(run->state, record);
}

static void close_table(struct table_run *run)
{
    for (struct step_time_row row; step_times_take(run->state, &row);) {
        cell_int(run, row.device);
        table_writer_int(run->table_writer, row.step, "");
        for (size_t i = 0; i < STEP_TIME_COLUMNS; i++)
            cell_short_us(run, row.times_ns[i]);
        table_writer_end_row(run->table_writer);
    }
}

const struct table step_trace_time_table = {
    .name = "step_trace_time",
    .kinds = {KIND_BREAKDOWN, KIND_TORCH_OP},
    .needs = "prof-overlap",
    .is_torch = true,
    .state_size = sizeof(struct step_times),
    .headings = "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,"
                "Free,Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing",
    .record = take,
    .close = close_table,
};
