/* The Step Trace lanes: each model's iterations, with their passes, reduces and GetNexts. */
#include <inttypes.h>
#include <stdio.h>

#include "format/timeline/tracks/track.h"
#include "model/iteration.h"

enum { FIRST_LANE = 70000, NAME_SIZE = 64 };

static struct lane *lane_of(struct trace *trace, int64_t device, int64_t model)
{
    model = or_else(model, STEP_MODEL);
    const int64_t id = add_clamped(FIRST_LANE, model);
    struct lane *const lane = trace_find_lane(trace, &hardware_layer, or_else(device, 0), id);
    if (lane)
        return lane;
    return trace_add_lane(trace, &hardware_layer, or_else(device, 0), id,
                          model == STEP_MODEL && !trace->epoch
                              ? TEXT("Step Trace")
                              : text_format("Step Trace(Model ID:%" PRId64 ")", model));
}

/* The names are numbered, so they are not interned. */
static void begin_span(struct trace *trace, struct lane *lane, const char *name, int64_t iteration,
                       int64_t start_ns, int64_t duration_ns)
{
    char numbered[NAME_SIZE];
    (void)snprintf(numbered, sizeof numbered, "%s %" PRId64, name, or_else(iteration, 0));
    trace_span(trace, lane, numbered, TEXT(""), start_ns, duration_ns);
    trace_int(trace, "Iteration ID", iteration);
}

static void put_time(struct trace *trace, const char *key, int64_t time_ns)
{
    trace_time(trace, key, time_ns);
    if (time_ns == ABSENT && trace->epoch)
        trace_text(trace, key, TEXT("N/A"));
}

static void draw_iteration(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct iteration *const it = as_iteration(record);
    if (trace->torch_layout && text_is(it->source, "step")) /* the ProfilerStep shows it */
        return;
    struct lane *const lane = lane_of(trace, it->device, it->model);
    begin_span(trace, lane, "Iteration", it->iteration, it->start_ns, it->duration_ns);
    put_time(trace, "FP Start", it->fp_start_ns);
    put_time(trace, "BP End", it->bp_end_ns);
    put_time(trace, "Iteration End", iteration_end(it));
    trace_us(trace, "Iteration Time(us)", it->time_ns);
    trace_us(trace, "Data_aug Bound(us)", it->data_aug_ns);
    trace_end(trace);
    if (it->fp_start_ns != ABSENT && it->fp_bp_ns != ABSENT) {
        begin_span(trace, lane, "FP_BP Time", it->iteration, it->fp_start_ns, it->fp_bp_ns);
        put_time(trace, "FP Start", it->fp_start_ns);
        put_time(trace, "BP End", it->bp_end_ns);
        trace_us(trace, "FP_BP Time(us)", it->fp_bp_ns);
        trace_end(trace);
    }
    if (it->bp_end_ns != ABSENT && it->refresh_ns != ABSENT) {
        begin_span(trace, lane, "Iteration Refresh", it->iteration, it->bp_end_ns, it->refresh_ns);
        put_time(trace, "BP End", it->bp_end_ns);
        put_time(trace, "Iteration End", iteration_end(it));
        trace_us(trace, "Iteration Refresh(us)", it->refresh_ns);
        trace_end(trace);
    }
}

/* These cross the passes, so for viewers they have lanes of their own. */
static struct lane *side_lane_of(struct trace *trace, int64_t device, int64_t model, int64_t id,
                                 const char *name)
{
    return trace->epoch ? lane_of(trace, device, model)
                        : trace_named_lane(trace, &hardware_layer, or_else(device, 0), id, name);
}

/* For these alone, msprof's core writes nanoseconds. */
static void put_reduce_time(struct trace *trace, const char *key, int64_t time_ns)
{
    if (!trace->epoch || vendor_is_python(trace->context)) {
        put_time(trace, key, time_ns);
        return;
    }
    trace_text(trace, key,
               text_format("%" PRId64, add_clamped(trace->context->origin_ns, time_ns)));
}

static void draw_reduce(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct reduce *const reduce = as_reduce(record);
    if (reduce->duration_ns == ABSENT)
        return;
    /* msprof's core counts on from one iteration to the next. */
    const int64_t index = trace->epoch && !vendor_is_python(trace->context)
                              ? trace->reduces++
                              : or_else(reduce->index, 0);
    char text[NAME_SIZE];
    (void)snprintf(text, sizeof text, "Reduce_%" PRId64 "_%" PRId64, or_else(reduce->iteration, 0),
                   index);
    trace_span(trace, side_lane_of(trace, reduce->device, reduce->model, FIRST_LANE - 1, "Reduce"),
               text, TEXT(""), reduce->start_ns, reduce->duration_ns);
    trace_int(trace, "Iteration ID", reduce->iteration);
    (void)snprintf(text, sizeof text, "Reduce Start %" PRId64, index);
    put_reduce_time(trace, text, reduce->start_ns);
    (void)snprintf(text, sizeof text, "Reduce End %" PRId64, index);
    put_reduce_time(trace, text, add_clamped(reduce->start_ns, reduce->duration_ns));
    trace_end(trace);
}

static void draw_get_next(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct get_next *const fetch = as_get_next(record);
    if (fetch->duration_ns == ABSENT)
        return;
    trace_span(trace, side_lane_of(trace, fetch->device, fetch->model, FIRST_LANE - 2, "GetNext"),
               "", TEXT("GetNext"), fetch->start_ns, fetch->duration_ns);
    put_time(trace, "GetNext Start", fetch->start_ns);
    put_time(trace, "GetNext End", add_clamped(fetch->start_ns, fetch->duration_ns));
    trace_us(trace, "GetNext Time(us)", fetch->duration_ns);
    trace_end(trace);
}

const struct track iterations_track = {.kind = KIND_ITERATION, .draw = draw_iteration};
const struct track reduces_track = {.kind = KIND_REDUCE, .draw = draw_reduce};
const struct track get_nexts_track = {.kind = KIND_GET_NEXT, .draw = draw_get_next};
