/* The CANN process: calls, a lane for each thread. */
#include "format/timeline/tracks/track.h"

const struct layer cann_layer = {"CANN", 7};

static const char *prefix_of(const struct text *level)
{
    if (text_is(level, "acl"))
        return "AscendCL@";
    if (text_is(level, "node"))
        return "Node@";
    if (text_is(level, "runtime"))
        return "Runtime@";
    if (text_is(level, "model"))
        return "Model@";
    return text_is(level, "communication") ? "Communication@" : "Api@";
}

static void draw(struct trace *trace, void *filter, const struct record *record)
{
    const struct call *const call = as_call(record);
    if (trace->epoch && !vendor_shows_call(filter, trace->context, call))
        return;
    struct lane *const lane =
        trace_numbered_lane(trace, &cann_layer, ON_THE_HOST, call->thread, "Thread");
    trace_span(trace, lane, prefix_of(call->level), call->name, call->start_ns, call->duration_ns);
    trace_int(trace, "Thread Id", call->thread);
    trace_text(trace, "Mode", call->category);
    trace_text(trace, "level", call->level);
    trace_text(trace, "id", text_is(call->level, "acl") ? call->name : TEXT("0"));
    trace_text(trace, "item_id", call->item ? call->item : TEXT("0"));
    trace_int(trace, "connection_id", call->connection);
    trace_end(trace);
}

static void close_track(struct trace *trace, void *filter)
{
    (void)trace;
    call_filter_free(filter);
}

const struct track calls_track = {KIND_CALL, sizeof(struct call_filter), draw, close_track};
