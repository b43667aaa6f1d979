/* Data type 1: the phases of iterations. Points in time are on the host's monotonic clock. */
#include "format/msprof/query/part.h"
#include "format/msprof/vendor.h"

struct state {
    int64_t monotonic_ns; /* at the origin of the capture at hand; its folders come first */
    bool has_rows;
};

static void put_point(struct query_run *run, const char *key, int64_t ns)
{
    const struct state *const state = run->state;
    query_real(run, key, in_us(ns) + in_us(state->monotonic_ns), 2);
}

static void put_iteration(struct query_run *run, const struct iteration *step)
{
    const int64_t end_ns = record_end(kind_get(KIND_ITERATION), &step->head);
    query_open(run, NULL, '{');
    query_int(run, "ID", query_id(run, step->device));
    query_int(run, "Model ID", or_else(step->model, VENDOR_NONE));
    query_int(run, "Iteration ID", step->iteration);
    query_real(run, "Iteration Time", in_us(step->time_ns), 2);
    query_real(run, "FP to BP Time", in_us(step->fp_bp_ns), 2);
    query_real(run, "Iteration Interval", in_us(step->data_aug_ns), 2);
    query_real(run, "Iteration Refresh", in_us(step->refresh_ns), 2);
    put_point(run, "Iteration Start",
              step->time_ns == ABSENT ? step->start_ns : subtract_clamped(end_ns, step->time_ns));
    put_point(run, "FP Start", step->fp_start_ns);
    put_point(run, "BP End", step->bp_end_ns);
    put_point(run, "Iteration End", end_ns);
    query_close(run, "}");
}

static void on_record(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (record->kind == KIND_FOLDER_INFO) {
        const struct folder_info *const folder = as_folder_info(record);
        if (folder->device == ABSENT || !state->monotonic_ns)
            state->monotonic_ns = or_else(round_to_int(folder->monotonic_us * 1e3), 0);
        return;
    }
    const struct iteration *const step = as_iteration(record);
    if (!query_wants_device(run, step->device) ||
        !query_wants_iteration(run, step->model, step->iteration))
        return;
    if (!state->has_rows)
        query_open(run, NULL, '[');
    state->has_rows = true;
    put_iteration(run, step);
}

static bool finish(struct query_run *run)
{
    query_close(run, "]");
    return ((const struct state *)run->state)->has_rows;
}

const struct query step_trace_query = {
    .name = "step_trace",
    .kinds = {KIND_ITERATION, KIND_FOLDER_INFO},
    .lacks = "there is no such iteration; prof-iter finds them, and prof-info lists them",
    .state_size = sizeof(struct state),
    .record = on_record,
    .finish = finish,
};
