/* --total_count: a record for each device, and one for each model that has iterations there. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/tally.h"
#include "format/hiprof/view.h"
#include "model/iteration.h"

struct lane {
    int64_t device, model;
    struct tally numbers;
};

struct state {
    struct map lanes;
    struct counted_steps steps; /* iterations without a model */
};

static void count_iteration(void *lanes, const struct iteration *iteration)
{
    const int64_t model = or_else(iteration->model, STEP_MODEL);
    struct lane *const lane = map_obtain(lanes, map_pair(iteration->device, model), sizeof *lane);
    lane->device = or_else(iteration->device, 0);
    lane->model = model;
    tally_add(&lane->numbers, or_else(iteration->iteration, 1));
}

static void take(struct view_run *run, const struct record *record)
{
    struct state *const state = run->state;
    state->steps.take = count_iteration;
    state->steps.context = &state->lanes;
    if (as_iteration(record)->model == ABSENT)
        counted_steps_add(&state->steps, as_iteration(record));
    else
        count_iteration(&state->lanes, as_iteration(record));
}

static struct buffer *begin_count(struct view_run *run, int64_t device)
{
    struct buffer *const out = view_item(run, device);
    buffer_format(out, "{\"kind\":\"iteration_count\",\"device\":%" PRId64 ",\"on_wall_clock\":%s",
                  device, text_is(run->context->capture->clock, "device") ? "false" : "true");
    return out;
}

static void put_counts(struct view_run *run)
{
    struct state *const state = run->state;
    counted_steps_finish(&state->steps);
    for (size_t i = 0; i < run->context->device_count; i++)
        buffer_add_char(begin_count(run, or_else(run->context->devices[i]->device, 0)), '}');
    const struct lane *lane;
    MAP_EACH (lane, &state->lanes)
        buffer_format(begin_count(run, lane->device),
                      ",\"model\":%" PRId64 ",\"count\":%" PRId64 ",\"first\":%" PRId64 "}",
                      lane->model, lane->numbers.count, lane->numbers.min);
    map_free(&state->lanes, free);
}

const struct view iteration_count_view = {
    .name = "iteration_count",
    .frame = VIEW_LINES,
    .kinds = {KIND_ITERATION},
    .lacks = "no device data was collected",
    .state_size = sizeof(struct state),
    .record = take,
    .close = put_counts,
};
