#include "derive/advise/budget/totals.h"

#include "base/memory.h"

enum { DETAILS_MAX = 1 << 16 }; /* later details count only in their part */

struct detail_total {
    enum budget_part part;
    const struct text *detail;
    double ns;
};

static void add_detail(struct budget_totals *totals, enum budget_part part,
                       const struct budget *budget)
{
    const uint64_t key = budget->detail->hash + part;
    if (totals->details.count == DETAILS_MAX && !map_get(&totals->details, key))
        return;
    struct detail_total *const total = map_obtain(&totals->details, key, sizeof *total);
    *total = (struct detail_total){part, budget->detail, total->ns + (double)budget->time_ns};
}

void budget_totals_add(struct budget_totals *totals, const struct budget *budget,
                       const struct job_rank *job_rank)
{
    const enum budget_part part = budget_part_find(budget->part);
    if (part == BUDGET_PARTS || budget->time_ns < 0)
        return;
    const uint64_t key = hash_word((uint64_t)budget->rank) + (uint64_t)budget->device;
    struct run_budget *run = map_get(&totals->of_capture, key);
    if (!run) {
        run = *APPEND(totals->runs, totals->count) = xmalloc(sizeof *run);
        *run = (struct run_budget){.rank = budget->rank, .device = budget->device};
        map_put(&totals->of_capture, key, run);
        if (job_rank)
            map_put(&totals->by_job_rank, (uintptr_t)job_rank, run);
    }
    run->part_ns[part] = add_clamped(run->part_ns[part], budget->time_ns);
    run->has_compute |= part == BUDGET_COMPUTE;
    run->steps += part == BUDGET_COMPUTE && budget->iteration != ABSENT;
    if (budget->detail)
        add_detail(totals, part, budget);
}

void budget_totals_end_capture(struct budget_totals *totals)
{
    map_free(&totals->of_capture, NULL);
}

const struct run_budget *budget_totals_of(const struct budget_totals *totals,
                                          const struct job_rank *job_rank)
{
    return map_get(&totals->by_job_rank, (uintptr_t)job_rank);
}

/* Of equal times the lowest rank wins, so that the order of the input has no effect. */
static bool has_more(const struct run_budget *a, const struct run_budget *b, enum budget_part part)
{
    if (a->part_ns[part] != b->part_ns[part])
        return a->part_ns[part] > b->part_ns[part];
    return a->rank != b->rank ? a->rank < b->rank : a->device < b->device;
}

static struct budget_overview_row overview_row(const struct budget_totals *totals,
                                               enum budget_part part)
{
    const struct run_budget *most = totals->runs[0];
    double sum_ns = 0;
    for (size_t i = 0; i < totals->count; i++) {
        sum_ns += (double)totals->runs[i]->part_ns[part];
        most = has_more(totals->runs[i], most, part) ? totals->runs[i] : most;
    }
    struct budget_overview_row row = {.mean_ns = round_to_int(sum_ns / (double)totals->count),
                                      .most_ns = most->part_ns[part],
                                      .most_rank = most->rank,
                                      .most_device = most->device};
    const struct detail_total *total = NULL;
    MAP_EACH (total, &totals->details) {
        if (total->part == part && 2 * total->ns > sum_ns)
            row.detail = total->detail;
    }
    return row;
}

struct budget_overview budget_totals_overview(const struct budget_totals *totals)
{
    struct budget_overview overview = {
        .devices = (int64_t)totals->count, .has_ranks = true, .least_steps = INT64_MAX};
    for (size_t i = 0; i < totals->count; i++) {
        overview.has_ranks &= totals->runs[i]->rank != ABSENT;
        overview.least_steps = MIN(overview.least_steps, totals->runs[i]->steps);
        overview.most_steps = MAX(overview.most_steps, totals->runs[i]->steps);
    }
    for (enum budget_part part = 0; part < BUDGET_PARTS && totals->count; part++) {
        overview.parts[part] = overview_row(totals, part);
        overview.mean_elapsed_ns =
            add_clamped(overview.mean_elapsed_ns, overview.parts[part].mean_ns);
    }
    return overview;
}

void budget_totals_free(struct budget_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        free(totals->runs[i]);
    free((void *)totals->runs);
    map_free(&totals->by_job_rank, NULL);
    map_free(&totals->of_capture, NULL);
    map_free(&totals->details, free);
}
