/* What the program marked, on its threads and on the device's streams; and its calls of the OS. */
#include <inttypes.h>

#include "format/msprof/samples/os_calls.h"
#include "format/timeline/tracks/track.h"

static const struct layer os_layer = {"OS Runtime API", 13};

static void draw_os_call(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct os_call *const call = as_os_call(record);
    if (trace->epoch && (call->start_ns < 0 || !vendor_lists_os_call(call->name)))
        return;
    struct lane *const lane =
        trace_numbered_lane(trace, &os_layer, ON_THE_HOST, call->thread, "Thread");
    trace_span(trace, lane, "", call->name, call->start_ns, call->duration_ns);
    trace_end(trace);
}

const struct track os_calls_track = {.kind = KIND_OS_CALL, .draw = draw_os_call};

/* The process is named after the program. */
static struct lane *thread_lane(struct trace *trace, struct layer *program, int64_t thread)
{
    *program = (struct layer){text_or(trace->context->capture->process, "Application"), 6};
    return trace_numbered_lane(trace, program, ON_THE_HOST, thread, "Thread");
}

static void draw_on_host(struct trace *trace, struct layer *program, const struct user_range *range)
{
    trace_span(trace, thread_lane(trace, program, range->thread), "", range->name, range->start_ns,
               range->duration_ns);
    if (range->category != ABSENT)
        trace_text(trace, "Category", text_format("%" PRId64, range->category));
    trace_int(trace, "Payload_type", range->payload_type);
    trace_int(trace, "Payload_value", range->payload);
    trace_int(trace, "Message_type", range->message_type);
    trace_text(trace, "event_type", range->type);
    trace_text(trace, "domain", range->domain);
    trace_end(trace);
}

static void draw_on_device(struct trace *trace, struct layer *program,
                           const struct user_range *range)
{
    struct lane *lane =
        trace_numbered_lane(trace, &hardware_layer, range->device, range->stream, "Stream");
    lane = trace_span(trace, lane, "", range->name ? range->name : TEXT("N/A"), range->start_ns,
                      range->duration_ns);
    trace_int(trace, "Physic Stream Id", range->stream);
    trace_int(trace, "Task Id", range->task);
    trace_end(trace);
    if (range->host_start_ns != ABSENT)
        trace_flow(trace, "MsTx", range->id,
                   (struct flow_end){thread_lane(trace, program, range->host_thread),
                                     range->host_start_ns},
                   (struct flow_end){lane, range->start_ns});
}

static void draw_range(struct trace *trace, void *program, const struct record *record)
{
    const struct user_range *const range = as_user_range(record);
    (range->device == ABSENT ? draw_on_host : draw_on_device)(trace, program, range);
}

const struct track user_ranges_track = {
    .kind = KIND_USER_RANGE, .state_size = sizeof(struct layer), .draw = draw_range};
