/* Events, which say themselves where and how they are drawn. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/timeline/tracks/track.h"
#include "model/event.h"

/* The undeclared fields of one part of the JSON object. */
struct members {
    struct member {
        uint32_t slot;
        const struct text *key; /* null for an object of further members */
    } * items;
    size_t count;
};

struct drawing {
    struct members arguments, others;
    uint32_t slots_seen;
    struct buffer digits;
};

static void learn_field(struct members *members, const char *prefix, const struct kind *kind,
                        uint32_t slot)
{
    const struct text *const name = kind->fields[slot].name;
    const size_t length = strlen(prefix);
    if (text_is(name, prefix) && kind->fields[slot].type == TYPE_JSON) {
        *APPEND(members->items, members->count) = (struct member){slot, NULL};
    } else if (text_starts_with(name, prefix) && name->bytes[length] == '.') {
        *APPEND(members->items, members->count) =
            (struct member){slot, text_intern(name->bytes + length + 1, name->size - length - 1)};
    }
}

static void learn_fields(struct drawing *drawing, const struct kind *kind)
{
    for (; drawing->slots_seen < kind->field_count; drawing->slots_seen++) {
        learn_field(&drawing->arguments, EVENT_ARGUMENTS, kind, drawing->slots_seen);
        learn_field(&drawing->others, EVENT_OTHERS, kind, drawing->slots_seen);
    }
}

/* Returns whether there were any. */
static bool put_members(struct trace *trace, const struct members *members, const struct kind *kind,
                        const struct record *record, bool is_member)
{
    bool any = false;
    for (size_t i = 0; i < members->count && members->items[i].slot < record->width; i++) {
        const struct member *const member = &members->items[i];
        const struct value value = {kind->fields[member->slot].type,
                                    record_slots(record)[member->slot]};
        if (slot_is_absent(value.type, value.as) ||
            (!member->key && (value.as.text->size <= 2 || value.as.text->bytes[0] != '{')))
            continue;
        trace_value(trace, (struct trace_key){member->key, is_member}, value);
        any = true;
    }
    return any;
}

static struct buffer *id_digits(struct buffer *out, const struct event *event)
{
    out->size = 0;
    if (event->id_high == ABSENT)
        put_int(out, event->id);
    else
        buffer_format(out, "%" PRId64 "%015" PRId64, event->id_high, MAX(event->id, 0));
    return out;
}

static void put_id(struct trace *trace, struct buffer *digits, const struct event *event)
{
    if (event->id_text)
        trace_value(trace, MEMBER("id"), (struct value){TYPE_STRING, {.text = event->id_text}});
    else if (event->id != ABSENT)
        trace_literal(trace, MEMBER("id"), id_digits(digits, event), event->_id_is_quoted == true);
}

/* Flows of one category keep the order of their ids, which makes them cheap to sort. */
static uint64_t flow_key(const struct event *event)
{
    const uint64_t category = event->category ? event->category->hash : 0;
    const uint64_t text = event->id_text ? event->id_text->hash : 0;
    return hash_word(category + hash_word(text)) +
           (uint64_t)event->id_high * (uint64_t)EVENT_ID_UNIT + (uint64_t)event->id;
}

/* The writer makes these from what every event says of its process and lane. */
static bool is_heading(const struct event *event)
{
    return event_phase(event) == 'M' &&
           list_contains("process_name,process_labels,process_sort_index,thread_name,"
                         "thread_sort_index",
                         text_or(event->name, ""));
}

static void begin(struct trace *trace, struct lane *lane, struct buffer *digits,
                  const struct event *event)
{
    const bool name_has_id = event->_name_has_id == true && event->id != ABSENT;
    const struct trace_name name = {"", event->name,
                                    name_has_id ? buffer_string(id_digits(digits, event)) : NULL};
    const char phase = event_phase(event);
    const bool is_timed = event->start_ns != ABSENT;
    const bool is_flow = is_timed && (phase == 's' || phase == 't' || phase == 'f');
    const bool is_span = is_timed && phase == 'X';
    if (is_span) {
        trace_named_span(trace, lane, &name, event->start_ns, event->duration_ns);
    } else if (is_flow) {
        trace_flow_part(trace, lane, &name, phase, event->start_ns, flow_key(event));
    } else {
        const bool is_plain = event->phase && !(event->phase->traits & TEXT_NEEDS_JSON_ESCAPE);
        trace_point(trace, lane, &name, is_plain ? event->phase->bytes : "X", event->start_ns);
    }
    if (!is_span && event->duration_ns != ABSENT) {
        digits->size = 0;
        put_thousandths(digits, event->duration_ns);
        trace_literal(trace, MEMBER("dur"), digits, false);
    }
    if (!is_flow || trace->epoch)
        put_id(trace, digits, event);
}

static void draw(struct trace *trace, void *state, const struct record *record)
{
    struct drawing *const drawing = state;
    const struct event *const event = as_event(record);
    struct lane *const lane = trace_event_lane(trace, event);
    if (is_heading(event))
        return;
    const struct kind *const kind = kind_get(KIND_EVENT);
    learn_fields(drawing, kind);
    begin(trace, lane, &drawing->digits, event);
    if (event->category)
        trace_category(trace, event->category);
    put_members(trace, &drawing->others, kind, record, true);
    if (!put_members(trace, &drawing->arguments, kind, record, false) && event->_has_args == true)
        trace_no_arguments(trace);
    trace_end(trace);
}

static void close_track(struct trace *trace, void *state)
{
    (void)trace;
    struct drawing *const drawing = state;
    free(drawing->arguments.items);
    free(drawing->others.items);
    buffer_free(&drawing->digits);
}

const struct track events_track = {KIND_EVENT, sizeof(struct drawing), draw, close_track};
