/* Sums the breakdowns of the ranks of each pipeline stage. */
#include "base/memory.h"
#include "derive/html/details/reducer.h"

struct stage_rank {
    int64_t rank, stage;
    struct tally compute;
};

static void open_rank(void *state, const struct detail_input *input)
{
    const struct capture *const capture = input->context->capture;
    *(struct stage_rank *)state =
        (struct stage_rank){.rank = capture->rank, .stage = capture->pipeline_stage};
    input->details->stages.ranks_left_out += capture->pipeline_stage >= REPORT_STAGES;
}

static void add_time(int64_t *sum_ns, int64_t ns)
{
    *sum_ns = add_clamped(*sum_ns, MAX(ns, 0));
}

static void add_breakdown(void *state, const struct detail_input *input,
                          const struct record *record)
{
    const struct breakdown *const breakdown = as_breakdown(record);
    struct stage_rank *const self = state;
    const int64_t stage = self->stage;
    if (stage < 0 || stage >= REPORT_STAGES)
        return;
    struct stage_row *const row = &input->details->stages.rows[stage];
    input->details->stages.has_steps |= breakdown->iteration != ABSENT;
    row->breakdowns++;
    add_time(&row->compute_ns, breakdown->compute_ns);
    add_time(&row->exposed_comm_ns, breakdown->exposed_comm_ns);
    add_time(&row->idle_ns, breakdown->idle_ns);
    tally_add(&self->compute, MAX(breakdown->compute_ns, 0));
}

static void close_rank(void *state, struct report_details *details)
{
    const struct stage_rank *const self = state;
    const struct tally *const compute = &self->compute;
    struct stage_list *const stages = &details->stages;
    if (!compute->count)
        return;
    struct stage_row *const row = &stages->rows[self->stage];
    stages->count += !row->rank_compute.count;
    if (!row->rank_compute.count || tally_mean(compute) > row->rank_compute.max)
        row->busiest_rank = self->rank;
    tally_add(&row->rank_compute, tally_mean(compute));
}

const struct detail_reducer stage_reducer = {.state_size = sizeof(struct stage_rank),
                                             .open = open_rank,
                                             .add = {[KIND_BREAKDOWN] = add_breakdown},
                                             .close = close_rank};
