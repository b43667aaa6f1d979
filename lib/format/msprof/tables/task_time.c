/* task_time: a row for every task of the device. */
#include "format/msprof/tables/table.h"
#include "model/task.h"

static void put_row(struct table_run *run, const struct record *record)
{
    const struct task *const task = as_task(record);
    /* A task of many contexts is listed by its first. */
    if (task->context > 0 || !vendor_shows_task(run->context, task))
        return;
    cell_int(run, task->device);
    cell_text(run, task->kernel);
    cell_text(run, task_best_type(task));
    cell_int(run, task->stream);
    cell_int(run, task->task);
    cell_us(run, task->duration_ns);
    cell_wall_time(run, task->start_ns);
    cell_wall_time(run, task_end(task));
    table_writer_end_row(run->table_writer);
}

const struct table task_time_table = {
    .name = "task_time",
    .kinds = {KIND_TASK},
    .needs = "prof-hwts",
    .headings = "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),"
                "task_stop(us)",
    .record = put_row,
};
