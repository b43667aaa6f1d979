#include "derive/html/budget_rows.h"

#include "base/memory.h"

void budget_rows_add(struct budget_rows *rows, const struct capture *capture, int64_t variant,
                     const struct budget *budget)
{
    if (budget->time_ns < 0)
        return;
    const int64_t rank = or_else(budget->rank, capture->rank);
    struct rank_budget *const row =
        map_obtain(&rows->open, map_pair(rank, budget->device), sizeof *row);
    if (!row->devices)
        *row = (struct rank_budget){.capture = capture->name,
                                    .variant = variant,
                                    .rank = rank,
                                    .device = budget->device,
                                    .devices = 1};
    const enum budget_part found = budget_part_find(budget->part);
    int64_t *const part_ns = &row->part_ns[found == BUDGET_PARTS ? BUDGET_UNKNOWN : found];
    *part_ns = add_clamped(*part_ns, budget->time_ns);
    row->elapsed_ns = add_clamped(row->elapsed_ns, budget->time_ns);
}

void budget_rows_close_capture(struct budget_rows *rows)
{
    const struct rank_budget *row;
    MAP_EACH (row, &rows->open)
        sorter_push(&rows->closed, (int64_t)map_pair(row->rank, row->device), row, sizeof *row);
    map_free(&rows->open, free);
}

static void merge_row(struct rank_budget *sum, const struct rank_budget *row)
{
    if (!sum->devices) {
        *sum = *row;
        return;
    }
    sum->devices += row->devices;
    sum->elapsed_ns = add_clamped(sum->elapsed_ns, row->elapsed_ns);
    for (size_t part = 0; part < BUDGET_PARTS; part++)
        sum->part_ns[part] = add_clamped(sum->part_ns[part], row->part_ns[part]);
}

void budget_rows_finish(struct budget_rows *rows, struct rank_budgets *budgets)
{
    budget_rows_close_capture(rows);
    const size_t per_row = (rows->closed.count + RANK_BUDGET_ROWS - 1) / RANK_BUDGET_ROWS;
    const struct rank_budget *row;
    for (size_t i = 0; (row = sorter_peek(&rows->closed, NULL)); i++, sorter_pop(&rows->closed)) {
        merge_row(&budgets->all, row);
        merge_row(&budgets->rows[i / per_row], row);
        budgets->count = i / per_row + 1;
    }
    sorter_free(&rows->closed);
}
