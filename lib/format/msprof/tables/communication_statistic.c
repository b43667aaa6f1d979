/* communication_statistic: the time of each type of communication op. */
#include <stdlib.h>

#include "format/msprof/tables/duration_groups.h"
#include "format/msprof/tables/table.h"

struct state {
    struct duration_groups groups;
    struct map totals; /* by device */
};

static void count_op(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct comm_op *const op = as_comm_op(record);
    if (!op->op_type || op->is_fused == true || op->duration_ns == ABSENT ||
        op->start_ns < capture_device(run->context, op->device)->begin_ns)
        return;
    tally_add(map_obtain(&state->totals, (uint64_t)op->device, sizeof(struct tally)),
              op->duration_ns);
    duration_groups_add(&state->groups, op->device, op->op_type, NULL, op->duration_ns);
}

static void put_row(void *context, const struct duration_group *group)
{
    struct table_run *const run = context;
    const struct tally *const all =
        map_get(&((struct state *)run->state)->totals, (uint64_t)group->number);
    cell_int(run, group->number);
    cell_text(run, group->name);
    cells_of_group(run, group, all->total);
    table_writer_end_row(run->table_writer);
}

static void put_rows(struct table_run *run)
{
    struct state *const state = run->state;
    duration_groups_drain(&state->groups, duration_groups_by_total, put_row, run);
    map_free(&state->totals, free);
}

const struct table communication_statistic_table = {
    .name = "communication_statistic",
    .kinds = {KIND_COMM_OP},
    .needs = "prof-hwts",
    .state_size = sizeof(struct state),
    .headings = "Device_id,OP Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),"
                "Ratio(%)",
    .record = count_op,
    .close = put_rows,
};
