#include "base/memory.h"
#include "format/timeline/trace_internal.h"
#include "format/timeline/track_switches.h"

/* Up to this time, a double that counts microseconds still resolves nanoseconds well. */
#define SHIFT_MAX_NS (NS_PER_S * 3600 * 24 * 10)

static void announce(struct trace *trace, struct heading *heading)
{
    if (!heading || heading->is_used)
        return;
    announce(trace, heading->parent);
    heading->is_used = true;
    if (trace->pieces || !heading->json.size)
        return;
    struct buffer *const out = &trace->output->buffer;
    buffer_add(out, heading->json.bytes, heading->json.size);
    if (!trace->has_events)
        out->bytes[out->size - heading->json.size] = '[';
    trace->has_events = true;
}

bool trace_shows(const struct trace *trace, const struct lane *lane)
{
    if (trace->tracks && trace->part && lane->report == track_switch_of_hardware)
        return track_switches_show(trace->tracks, trace->part);
    return lane->is_shown;
}

ALWAYS_INLINE struct buffer *open_event(struct trace *trace, struct current_event event)
{
    struct buffer *const out = &trace->output->buffer;
    if (RARELY(!event.lane->heading->is_used) && event.is_shown && !event.flow_phase)
        announce(trace, event.lane->heading);
    event.offset = out->size;
    trace->event = event;
    buffer_add_string(out, ",\n{\"name\":\"");
    return out;
}

struct buffer *trace_begin(struct trace *trace, struct lane *lane, int64_t time_ns)
{
    return open_event(trace,
                      (struct current_event){.lane = lane, .time_ns = time_ns, .is_shown = true});
}

ALWAYS_INLINE struct buffer *begin_if_shown(struct trace *trace, struct lane *lane, int64_t time_ns)
{
    return open_event(trace, (struct current_event){.lane = lane,
                                                    .time_ns = time_ns,
                                                    .is_shown = trace_shows(trace, lane)});
}

void trace_deliver(struct trace *trace, struct piece_position position)
{
    struct buffer *const out = &trace->output->buffer;
    const size_t offset = trace->event.offset;
    if (trace->pieces) {
        pieces_add(trace->pieces, trace->event.lane->heading, position, out->bytes + offset,
                   out->size - offset);
        out->size = offset;
        trace->has_events = true;
        return;
    }
    if (!trace->has_events)
        out->bytes[offset] = '[';
    trace->has_events = true;
    output_drain(trace->output);
}

void trace_end(struct trace *trace)
{
    struct buffer *const out = &trace->output->buffer;
    const struct current_event *const event = &trace->event;
    buffer_commit(out, write_string(buffer_reserve(out, 2), "}}") - !trace->has_arguments);
    trace->has_arguments = false;
    if (!event->is_shown)
        out->size = event->offset;
    else if (event->flow_phase)
        flows_keep_part(trace);
    else if (event->time_ns == ABSENT)
        trace_deliver(trace, position_at(ABSENT));
    else
        trace_deliver(trace, position_at(add_clamped(event->time_ns, trace->shift_ns)));
}

void trace_close(struct trace *trace)
{
    if (!failed() && !trace->has_events)
        diag_note("the timeline is empty: the input has no records that can be drawn");
    /* The timeline of a failed run gets no closing bracket, so it cannot pass as valid JSON. */
    if (!failed() && trace->pieces)
        pieces_write(trace->pieces);
    else if (!failed())
        buffer_add_string(&trace->output->buffer, trace->has_events ? "\n]\n" : "[]\n");
    headings_free(trace);
    map_free(&trace->vendor_pids, NULL);
}

/* Viewers drop events before 0, and lose precision on events far after it. */
static int64_t choose_origin(struct trace *trace)
{
    if (capture_is_cluster(trace->context))
        return or_else(trace->origin_ns, 0);
    const int64_t first_ns = capture_first_ns(trace->context);
    trace->origin_ns = or_else(trace->origin_ns, first_ns);
    const int64_t lag_ns = subtract_clamped(first_ns, trace->origin_ns);
    if (lag_ns >= 0 && lag_ns < SHIFT_MAX_NS)
        return trace->origin_ns;
    diag_note(
        "%s: %s, so it is drawn from 0 with its own time origin",
        text_or(trace->context->capture->name, "input"),
        lag_ns < 0
            ? "began before the events already written (to avoid this, give the streams as files)"
            : "began over 10 days after another capture");
    return first_ns;
}

void trace_begin_capture(struct trace *trace, const struct capture_context *context,
                         const struct text *tracks, bool is_cut)
{
    trace->context = context;
    trace->reduces = 0;
    trace->tracks = tracks;
    trace->is_cut = is_cut || tracks;
    trace->capture_count++;
    trace->capture_headings = trace->headings;
    trace->capture_origin_ns = trace->epoch ? 0 : choose_origin(trace);
    trace->shift_ns = subtract_clamped(capture_zero_ns(context), trace->capture_origin_ns);
}

/* An unfiltered timeline also has the lanes on which nothing happened. */
static void announce_the_rest(struct trace *trace)
{
    for (struct heading *at = trace->headings; at != trace->capture_headings; at = at->next) {
        if (trace->pieces && !at->is_used)
            pieces_add(trace->pieces, at, position_at(ABSENT), "", 0);
        announce(trace, at);
    }
}

void trace_end_capture(struct trace *trace)
{
    flows_finish(trace);
    if (!trace->is_cut)
        announce_the_rest(trace);
    lanes_free(trace);
    if (!trace->pieces)
        headings_free(trace);
    trace->context = NULL;
}

ALWAYS_INLINE char *write_time(char *at, const struct trace *trace, int64_t time_ns)
{
    const bool is_quoted = trace->epoch;
    const int64_t shifted_ns = add_clamped(time_ns, trace->shift_ns);
    *at = '"';
    at = write_thousandths(at + is_quoted, shifted_ns);
    *at = '"';
    return at + is_quoted;
}

void trace_put_time(struct trace *trace, int64_t time_ns)
{
    struct buffer *const out = &trace->output->buffer;
    buffer_commit(out, write_time(buffer_reserve(out, DIGITS_ROOM + 2), trace, time_ns));
}

void trace_put_place(struct trace *trace, const struct lane *lane, int64_t time_ns, double late_us)
{
    static const char key[] = ",\"ts\":";
    struct buffer *const out = &trace->output->buffer;
    char *at = buffer_reserve(out, sizeof lane->ids + sizeof key + DIGITS_ROOM + 2);
    memcpy(at, lane->ids, sizeof lane->ids); /* a fixed size is quicker */
    at += lane->ids_size;
    if (time_ns == ABSENT) {
        buffer_commit(out, at);
    } else if (isnan(late_us)) {
        buffer_commit(out, write_time(write_string(at, key), trace, time_ns));
    } else {
        buffer_commit(out, write_string(at, key));
        put_real(out, late_us);
    }
}

struct lane *trace_span(struct trace *trace, struct lane *lane, const char *prefix,
                        const struct text *name, int64_t start_ns, int64_t duration_ns)
{
    duration_ns = MAX(duration_ns, 0);
    struct span_times times = {start_ns, add_clamped(start_ns, duration_ns), NAN, NAN};
    if (trace_shows(trace, lane)) {
        lane = trace->epoch ? lane : lane_with_room(trace, lane, &times);
        lane->latest = times;
        if (lane->process->has_loose_flows && flows_wait(trace))
            flows_note_span(trace, lane, &times);
    }
    struct buffer *const out = begin_if_shown(trace, lane, start_ns);
    buffer_add_string(out, prefix);
    if (name)
        json_put_inside(out, name);
    buffer_add_string(out, "\",\"ph\":\"X\",");
    trace_put_place(trace, lane, start_ns, times.late_us);
    buffer_add_string(out, ",\"dur\":");
    if (isnan(times.short_us))
        put_thousandths(out, duration_ns);
    else
        put_real(out, times.short_us);
    return lane;
}

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns)
{
    enum { COUNTER_LANE = -1 };
    struct lane *lane = trace_find_lane(trace, layer, device, COUNTER_LANE);
    lane = lane ? lane : trace_add_lane(trace, layer, device, COUNTER_LANE, NULL);
    struct buffer *const out = begin_if_shown(trace, lane, time_ns);
    json_put_inside(out, name);
    buffer_add_string(out, "\",\"ph\":\"C\",");
    trace_put_place(trace, lane, time_ns, NAN);
}

void trace_point(struct trace *trace, struct lane *lane, const char *name, const char *phase,
                 int64_t time_ns)
{
    struct buffer *const out = begin_if_shown(trace, lane, time_ns);
    buffer_add_string(out, name);
    buffer_add_string(out, "\",\"ph\":\"");
    buffer_add_string(out, phase);
    buffer_add_string(out, "\",");
    trace_put_place(trace, lane, time_ns, NAN);
}

void trace_flow_part(struct trace *trace, struct lane *lane, const char *name, char phase,
                     int64_t time_ns, uint64_t key)
{
    if (!flows_wait(trace)) {
        trace_point(trace, lane, name, (char[]){phase, '\0'}, time_ns);
        return;
    }
    struct buffer *const out =
        open_event(trace, (struct current_event){.lane = lane,
                                                 .time_ns = time_ns,
                                                 .is_shown = trace_shows(trace, lane),
                                                 .flow_phase = phase,
                                                 .flow_key = key});
    buffer_add_string(out, name);
    buffer_add_string(out, "\",\"ph\":\"");
    buffer_add(out, (char[]){phase, '"'}, 2);
}
