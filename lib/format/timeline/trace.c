#include "base/memory.h"
#include "format/timeline/encodings/encoding.h"
#include "format/timeline/track_switches.h"

/* Up to this time, a double that counts microseconds still resolves nanoseconds well. */
#define SHIFT_MAX_NS (NS_PER_S * 3600 * 24 * 10)

/* Call it for the bytes from `offset` on, once they are certain to stay. */
static void count_event(struct trace *trace, size_t offset)
{
    if (!trace->has_events && encoding_of(trace)->first_byte)
        trace->output->buffer.bytes[offset] = encoding_of(trace)->first_byte;
    trace->has_events = true;
}

static void announce(struct trace *trace, struct heading *heading)
{
    if (!heading || heading->is_used)
        return;
    announce(trace, heading->parent);
    heading->is_used = true;
    struct buffer *const out = &trace->output->buffer;
    const size_t offset = out->size;
    if (heading->parent) {
        encoding_of(trace)->describe_lane(out, heading->owner);
    } else {
        struct trace_process *const process = heading->owner;
        buffer_add(out, process->description.bytes, process->description.size);
        buffer_free(&process->description);
    }
    if (trace->pieces) {
        pieces_add_heading(trace->pieces, heading, buffer_string(out) + offset, out->size - offset);
        out->size = offset;
    } else if (out->size > offset) {
        count_event(trace, offset);
    }
}

bool trace_shows(const struct trace *trace, const struct lane *lane)
{
    if (trace->tracks && trace->part && lane->report == track_switch_of_hardware)
        return track_switches_show(trace->tracks, trace->part);
    return lane->is_shown;
}

ALWAYS_INLINE void open_event(struct trace *trace, struct current_event event)
{
    if (RARELY(!event.lane->heading->is_used) && event.is_shown && !event.flow_phase)
        announce(trace, event.lane->heading);
    event.offset = trace->output->buffer.size;
    trace->event = event;
}

void trace_begin(struct trace *trace, struct lane *lane, int64_t time_ns)
{
    open_event(trace, (struct current_event){.lane = lane, .time_ns = time_ns, .is_shown = true});
}

ALWAYS_INLINE void begin_if_shown(struct trace *trace, struct current_event event,
                                  const struct trace_name *name, const char *phase,
                                  const struct span_times *times)
{
    event.is_shown = trace_shows(trace, event.lane);
    open_event(trace, event);
    encoding_of(trace)->begin(trace, name, phase, times);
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
    count_event(trace, offset);
    encoding_of(trace)->drain(trace);
}

void trace_end(struct trace *trace)
{
    struct buffer *const out = &trace->output->buffer;
    const struct current_event *const event = &trace->event;
    encoding_of(trace)->end(trace);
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
    if (!failed() && trace->pieces)
        pieces_write(trace->pieces);
    encoding_of(trace)->close(trace);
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
        if (at->is_used)
            continue;
        announce(trace, at);
        if (trace->pieces)
            pieces_add(trace->pieces, at, position_at(ABSENT), "", 0);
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

struct lane *trace_named_span(struct trace *trace, struct lane *lane, const struct trace_name *name,
                              int64_t start_ns, int64_t duration_ns)
{
    duration_ns = MAX(duration_ns, 0);
    struct span_times times = {start_ns, add_clamped(start_ns, duration_ns), NAN, NAN};
    if (trace_shows(trace, lane)) {
        lane = trace->epoch ? lane : lane_with_room(trace, lane, &times);
        lane->latest_ns = start_ns;
        lane->latest_late_us = times.late_us;
        if (lane->process->has_loose_flows && flows_wait(trace))
            flows_note_span(trace, lane, &times);
    }
    const struct current_event event = {
        .lane = lane, .time_ns = start_ns, .duration_ns = duration_ns};
    begin_if_shown(trace, event, name, "X", &times);
    return lane;
}

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns)
{
    enum { COUNTER_LANE = -1 };
    struct lane *lane = trace_find_lane(trace, layer, device, COUNTER_LANE);
    lane = lane ? lane : trace_add_lane(trace, layer, device, COUNTER_LANE, NULL);
    trace_point(trace, lane, &(struct trace_name){"", name, NULL}, "C", time_ns);
}

void trace_point(struct trace *trace, struct lane *lane, const struct trace_name *name,
                 const char *phase, int64_t time_ns)
{
    begin_if_shown(trace, (struct current_event){.lane = lane, .time_ns = time_ns}, name, phase,
                   NULL);
}

void trace_flow_part(struct trace *trace, struct lane *lane, const struct trace_name *name,
                     char phase, int64_t time_ns, uint64_t key)
{
    const struct current_event event = {.lane = lane,
                                        .time_ns = time_ns,
                                        .flow_phase = (char)(flows_wait(trace) ? phase : 0),
                                        .flow_key = key};
    begin_if_shown(trace, event, name, (char[]){phase, '\0'}, NULL);
}

void trace_value(struct trace *trace, struct trace_key key, struct value value)
{
    encoding_of(trace)->value(trace, key, value);
}

void trace_literal(struct trace *trace, struct trace_key key, struct buffer *bytes, bool is_string)
{
    buffer_string(bytes);
    encoding_of(trace)->literal(trace, key, bytes, is_string);
}

/* Keys are mostly literals, so their addresses find them without hashing their bytes. */
static struct trace_key argument_key(const char *key)
{
    static const struct text *known[256];
    const struct text **const text = &known[hash_word((uintptr_t)key) % COUNT_OF(known)];
    if (!*text || strcmp((*text)->bytes, key) != 0)
        *text = text_of(key);
    return (struct trace_key){*text, false};
}

void trace_plain_key_value(struct trace *trace, const char *key, struct value value)
{
    trace_value(trace, argument_key(key), value);
}

static void put_thousandths_argument(struct trace *trace, const char *key, int64_t ns,
                                     bool is_string)
{
    static struct buffer digits;
    digits.size = 0;
    put_thousandths(&digits, ns);
    trace_literal(trace, argument_key(key), &digits, is_string);
}

void trace_us(struct trace *trace, const char *key, int64_t ns)
{
    if (ns != ABSENT)
        put_thousandths_argument(trace, key, ns, false);
}

void trace_time(struct trace *trace, const char *key, int64_t time_ns)
{
    if (time_ns != ABSENT)
        put_thousandths_argument(trace, key, add_clamped(time_ns, trace->shift_ns), trace->epoch);
}
