/*
 * A flow is worth drawing only if the spans at its ends are, and it must follow them to the lane
 * and the piece that they went to. So flows wait for the end of the capture. One sweep through
 * time then finds each end's span, and the ends that came one by one are sorted into flows.
 */
#include "base/memory.h"
#include "format/timeline/encodings/encoding.h"

enum { FLOW_BYTES_MAX = 1 << 20, PART_MAX = SORTER_ITEM_MAX / 2 };

struct noted_span {
    struct lane *lane;
    int64_t end_ns;
    double late_us;
};

/* Both sorts of item in trace->flow_ends start alike. */
struct arrow {
    struct flow_place from;
    const char *category;
    int64_t group;
    struct flow_place to;
};

struct part {
    struct flow_place place;
    const char *no_category;
    uint64_t key;
    uint32_t size;
    char phase;
    char bytes[]; /* the encoded event, without its place and its id */
};

static size_t part_size(const struct part *part)
{
    return (sizeof *part + part->size + 7) & ~(size_t)7;
}

void flows_note_span(struct trace *trace, struct lane *lane, const struct span_times *times)
{
    const struct noted_span span = {lane, times->end_ns, times->late_us};
    sorter_push(&trace->spans, times->start_ns, &span, sizeof span);
}

static void sweep_to(struct trace *trace, int64_t time_ns)
{
    int64_t start_ns = 0;
    for (const struct noted_span *span;
         (span = sorter_peek(&trace->spans, &start_ns)) && start_ns <= time_ns;
         sorter_pop(&trace->spans)) {
        const struct swept_span latest = {start_ns, span->end_ns, span->late_us};
        if (!span->lane->swept)
            span->lane->swept = xmemdup(&(struct swept){latest, latest}, sizeof(struct swept));
        struct swept *const swept = span->lane->swept;
        swept->latest = latest;
        if (latest.end_ns >= swept->longest.end_ns)
            swept->longest = latest;
    }
}

/* Of the spans around that time, on the lanes beside one another, takes the last to start. */
static void find_span(struct trace *trace, struct flow_place *place)
{
    sweep_to(trace, place->time_ns);
    for (struct lane *lane = place->lane->first; lane; lane = lane->beside) {
        const struct swept *const swept = lane->swept;
        if (!swept)
            continue;
        const struct swept_span *const times =
            swept->latest.end_ns >= place->time_ns ? &swept->latest : &swept->longest;
        if (times->end_ns >= place->time_ns && times->start_ns > place->span_ns)
            *place = (struct flow_place){lane, place->time_ns, times->start_ns,
                                         times->start_ns == place->time_ns ? times->late_us : NAN,
                                         times->end_ns == place->time_ns &&
                                             times->end_ns > times->start_ns};
    }
}

static void position_to(struct piece_position *position, const struct trace *trace,
                        const struct flow_place *place)
{
    const int64_t from_ns = or_else(place->span_ns, place->time_ns);
    position->time_ns = MAX(position->time_ns, add_clamped(place->time_ns, trace->shift_ns));
    position->needs_ns = MIN(position->needs_ns, add_clamped(from_ns, trace->shift_ns));
}

/* msprof names a flow after its category and id, but PyTorch does not. */
static const char *fixed_name(const char *category)
{
    if (strcmp(category, "async_npu") == 0)
        return "torch_to_npu";
    if (strcmp(category, "fwdbwd") == 0)
        return category;
    return strcmp(category, "async_task_queue") == 0 ? "enqueue_to_dequeue" : NULL;
}

static void put_flow_end(struct trace *trace, const struct flow_mark *mark,
                         struct piece_position position)
{
    trace_begin(trace, mark->place->lane, mark->place->time_ns);
    encoding_of(trace)->flow_end(trace, mark);
    trace_deliver(trace, position);
}

/* One call may start many tasks, and viewers want each arrow to have an id of its own. */
static uint64_t next_id(struct trace *trace, const struct arrow *arrow)
{
    trace->flow_count++;
    if (!trace->torch_layout || !fixed_name(arrow->category))
        return trace->epoch ? map_pair(arrow->group, trace->flow_count)
                            : (uint64_t)trace->flow_count;
    return (uint64_t)(strcmp(arrow->category, "async_npu") == 0
                          ? add_clamped(trace->context->origin_ns, arrow->to.time_ns)
                          : arrow->group);
}

static void put_arrow(struct trace *trace, const struct arrow *arrow)
{
    const uint64_t id = next_id(trace, arrow);
    struct piece_position position = position_at(ABSENT);
    position_to(&position, trace, &arrow->from);
    position_to(&position, trace, &arrow->to);
    struct flow_mark mark = {.place = &arrow->from,
                             .phase = 's',
                             .id = id,
                             .name = fixed_name(arrow->category),
                             .category = arrow->category};
    put_flow_end(trace, &mark,
                 (struct piece_position){position.time_ns, position.needs_ns, .opens_flow = true});
    mark.place = &arrow->to;
    mark.phase = 'f';
    put_flow_end(trace, &mark, position);
}

/* The span at an end is often the one that was just drawn. */
static struct flow_place place_of(struct flow_end end)
{
    struct lane *const lane = (struct lane *)end.lane;
    const bool is_latest = lane->latest_ns == end.time_ns;
    return (struct flow_place){lane, end.time_ns, is_latest ? end.time_ns : ABSENT,
                               is_latest ? lane->latest_late_us : NAN, false};
}

static bool is_loose(const struct flow_place *place)
{
    return place->span_ns == ABSENT && place->lane->process->has_loose_flows;
}

/* The earlier of the ends whose span is still to be found, or null. */
static struct flow_place *loose_end(struct arrow *arrow)
{
    if (!is_loose(&arrow->to))
        return is_loose(&arrow->from) ? &arrow->from : NULL;
    return is_loose(&arrow->from) && arrow->from.time_ns <= arrow->to.time_ns ? &arrow->from
                                                                              : &arrow->to;
}

static void advance_arrow(struct trace *trace, struct arrow *arrow)
{
    const struct flow_place *const loose = flows_wait(trace) ? loose_end(arrow) : NULL;
    if (loose)
        sorter_push(&trace->flow_ends, loose->time_ns, arrow, sizeof *arrow);
    else
        put_arrow(trace, arrow);
}

void trace_flow(struct trace *trace, const char *category, int64_t group, struct flow_end from,
                struct flow_end to)
{
    if (!trace_shows(trace, from.lane) || !trace_shows(trace, to.lane))
        return;
    struct arrow arrow = {place_of(from), category, group, place_of(to)};
    /* Of two events at one time, Perfetto takes the first one first. The span may yet come. */
    if (!trace->epoch && !loose_end(&arrow) &&
        (arrow.from.span_ns == ABSENT || arrow.to.span_ns == ABSENT))
        sorter_push(&trace->flow_ends, to.time_ns, &arrow, sizeof arrow);
    else
        advance_arrow(trace, &arrow);
}

void flows_keep_part(struct trace *trace)
{
    const struct current_event *const event = &trace->event;
    struct buffer *const out = &trace->output->buffer;
    const size_t size = out->size - event->offset;
    if (size > PART_MAX) {
        fail("a flow event of %zu bytes is over the limit of %d", size, PART_MAX);
        return;
    }
    union {
        struct part part;
        char bytes[sizeof(struct part) + PART_MAX];
    } room;
    room.part = (struct part){.place = {event->lane, event->time_ns, ABSENT, NAN, false},
                              .key = event->flow_key,
                              .size = (uint32_t)size,
                              .phase = event->flow_phase};
    memcpy(room.bytes + offsetof(struct part, bytes), out->bytes + event->offset, size);
    sorter_push(&trace->flow_ends, event->time_ns, &room, part_size(&room.part));
    out->size = event->offset;
}

/* The parts of one flow, side by side. */
struct flow {
    struct buffer parts;
    uint64_t key;
    bool has_start, has_more;
    struct piece_position position;
};

static void put_flow(struct trace *trace, struct flow *flow)
{
    /* A flow that the file already had with one end is kept, as long as all else is. */
    const bool is_drawn = !trace->is_cut || (flow->has_start && flow->has_more);
    trace->flow_count += is_drawn && flow->parts.size;
    for (size_t at = 0; is_drawn && at < flow->parts.size;) {
        const struct part *const part = (const void *)(flow->parts.bytes + at);
        const struct flow_mark mark = {.place = &part->place,
                                       .phase = part->phase,
                                       .id = (uint64_t)trace->flow_count,
                                       .bytes = part->bytes,
                                       .size = part->size};
        flow->position.opens_flow = at == 0;
        put_flow_end(trace, &mark, flow->position);
        at += part_size(part);
    }
    flow->parts.size = 0;
    *flow = (struct flow){.parts = flow->parts, .position = position_at(ABSENT)};
}

static void put_flows(struct trace *trace, struct sorter *parts)
{
    struct flow flow = {.position = position_at(ABSENT)};
    for (const struct part *part; !failed() && (part = sorter_peek(parts, NULL));
         sorter_pop(parts)) {
        const bool starts = part->phase == 's'; /* an id may be used again */
        if (part->key != flow.key || (starts && flow.has_start) || flow.parts.size > FLOW_BYTES_MAX)
            put_flow(trace, &flow);
        flow.key = part->key;
        flow.has_start |= starts;
        flow.has_more |= !starts;
        position_to(&flow.position, trace, &part->place);
        buffer_add(&flow.parts, part, part_size(part));
    }
    put_flow(trace, &flow);
    buffer_free(&flow.parts);
}

static void settle_arrow(struct trace *trace, struct arrow arrow)
{
    sorter_pop(&trace->flow_ends);
    struct flow_place *const place = loose_end(&arrow);
    if (!place) {
        put_arrow(trace, &arrow);
        return;
    }
    find_span(trace, place);
    if (trace->epoch && !trace->is_cut) /* msprof draws it all the same */
        place->span_ns = or_else(place->span_ns, place->time_ns);
    if (place->span_ns != ABSENT)
        advance_arrow(trace, &arrow);
}

static void settle_part(struct trace *trace, struct part *part, struct sorter *parts)
{
    find_span(trace, &part->place);
    sorter_push(parts, (int64_t)part->key, part, part_size(part));
    sorter_pop(&trace->flow_ends);
}

void flows_finish(struct trace *trace)
{
    struct sorter parts = {0};
    for (void *item; !failed() && (item = sorter_peek(&trace->flow_ends, NULL));) {
        const struct arrow *const arrow = item;
        if (arrow->category)
            settle_arrow(trace, *arrow);
        else
            settle_part(trace, item, &parts);
    }
    sorter_free(&trace->flow_ends);
    sorter_free(&trace->spans);
    put_flows(trace, &parts);
    sorter_free(&parts);
}
