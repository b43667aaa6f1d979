/* op_statistic: the time of each type of op. */
#include <stdlib.h>

#include "format/msprof/tables/duration_groups.h"
#include "format/msprof/tables/table.h"
#include "model/task.h"

struct state {
    struct duration_groups groups;
    struct map totals; /* by device */
    const struct text *model_name;
    bool has_several_models;
};

static void open_table(struct table_run *run)
{
    if (run->by_iteration)
        table_writer_word(run->table_writer, "Model Name");
    table_writer_list(run->table_writer,
                      "OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),"
                      "Max Time(us),Ratio(%)");
}

static void count_task(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct task *const task = as_task(record);
    const struct text *const core = task->task_type;
    if (!task_is_op(task) || task->duration_ns == ABSENT || run->context->capture->level == 0 ||
        task->start_ns < capture_device(run->context, task->device)->begin_ns ||
        task_has_comm_type(task))
        return;
    state->has_several_models |=
        state->totals.count && !text_equal(state->model_name, task->model_name);
    state->model_name = task->model_name;
    tally_add(map_obtain(&state->totals, (uint64_t)task->device, sizeof(struct tally)),
              task->duration_ns);
    if (task->op_type && !text_is(core, "WRITE_BACK") && !text_is(core, "INVALID"))
        duration_groups_add(&state->groups, task->device, task->op_type, core, task->duration_ns);
}

static void put_row(void *context, const struct duration_group *group)
{
    struct table_run *const run = context;
    const struct state *const state = run->state;
    const struct tally *const all = map_get(&state->totals, (uint64_t)group->number);
    cell_int(run, group->number);
    if (run->by_iteration)
        cell_text(run, state->has_several_models ? NULL : state->model_name);
    cell_text(run, group->name);
    cell_text(run, group->class);
    cells_of_group(run, group, all->total);
    table_writer_end_row(run->table_writer);
}

static void put_rows(struct table_run *run)
{
    struct state *const state = run->state;
    duration_groups_drain(&state->groups, duration_groups_by_total, put_row, run);
    map_free(&state->totals, free);
}

const struct table op_statistic_table = {
    .name = "op_statistic",
    .kinds = {KIND_TASK},
    .needs = "prof-hwts",
    .state_size = sizeof(struct state),
    .headings = "Device_id",
    .open = open_table,
    .record = count_task,
    .close = put_rows,
};
