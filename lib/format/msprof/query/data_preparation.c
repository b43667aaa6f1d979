/* Data type 3: how long each step waited for its input on the device. */
#include "format/msprof/query/part.h"

struct state {
    int64_t steps, empty;
    double total_us;
};

static void on_wait(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct queue_wait *const wait = as_queue_wait(record);
    if (!query_wants_device(run, wait->device))
        return;
    if (!state->steps++) {
        query_open(run, NULL, '{');
        query_open(run, "data_list", '[');
    }
    state->empty += wait->size == 0;
    state->total_us += in_us(or_else(wait->wait_ns, 0));
    query_open(run, NULL, '{');
    query_int(run, "step", state->steps);
    query_real(run, "duration", in_us(wait->wait_ns), 3);
    query_int(run, "queue_size", wait->size);
    query_close(run, "}");
}

static bool finish(struct query_run *run)
{
    const struct state *const state = run->state;
    query_close(run, "]");
    query_open(run, "total_info", '{');
    query_int(run, "step_count", state->steps);
    query_int(run, "empty_queue", state->empty);
    query_real(run, "total_time", state->total_us, 3);
    query_real(run, "avg_time", share_or_zero(state->total_us, (double)state->steps), 3);
    query_close(run, "}}");
    return state->steps > 0;
}

const struct query data_preparation_query = {
    .name = "data_preparation",
    .kinds = {KIND_QUEUE_WAIT},
    .lacks = "the AI CPU of that device logged no wait for input",
    .state_size = sizeof(struct state),
    .record = on_wait,
    .finish = finish,
};
