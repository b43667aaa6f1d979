/* Events, which say themselves where and how they are drawn. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/timeline/tracks/track.h"
#include "model/event.h"
#include "stream/codec/ndjson.h"

/* The undeclared fields of one part of the JSON object. */
struct members {
    struct member {
        uint32_t slot;
        char *key; /* escaped; null for an object of further members */
    } * items;
    size_t count;
};

struct drawing {
    struct members arguments, others;
    uint32_t slots_seen;
    struct buffer name;
};

static void learn_field(struct members *members, const char *prefix, const struct kind *kind,
                        uint32_t slot)
{
    const struct text *const name = kind->fields[slot].name;
    const size_t length = strlen(prefix);
    if (text_is(name, prefix) && kind->fields[slot].type == TYPE_JSON) {
        *APPEND(members->items, members->count) = (struct member){slot, NULL};
    } else if (text_starts_with(name, prefix) && name->bytes[length] == '.') {
        struct buffer key = {0};
        json_put_escaped(&key, name->bytes + length + 1, name->size - length - 1);
        buffer_string(&key);
        *APPEND(members->items, members->count) = (struct member){slot, key.bytes};
    }
}

static void learn_fields(struct drawing *drawing, const struct kind *kind)
{
    for (; drawing->slots_seen < kind->field_count; drawing->slots_seen++) {
        learn_field(&drawing->arguments, EVENT_ARGUMENTS, kind, drawing->slots_seen);
        learn_field(&drawing->others, EVENT_OTHERS, kind, drawing->slots_seen);
    }
}

/* Returns whether there were any. The first comes after `lead`, the others after commas. */
static bool put_members(struct buffer *out, const struct members *members, const struct kind *kind,
                        const struct record *record, const char *lead)
{
    bool any = false;
    for (size_t i = 0; i < members->count && members->items[i].slot < record->width; i++) {
        const struct member *const member = &members->items[i];
        const struct value value = {kind->fields[member->slot].type,
                                    record_slots(record)[member->slot]};
        if (slot_is_absent(value.type, value.as) ||
            (!member->key && (value.as.text->size <= 2 || value.as.text->bytes[0] != '{')))
            continue;
        buffer_add_string(out, any ? "," : lead);
        any = true;
        if (member->key) {
            buffer_add_char(out, '"');
            buffer_add_string(out, member->key);
            buffer_add_string(out, "\":");
            ndjson_put_value(out, value);
        } else {
            buffer_add(out, value.as.text->bytes + 1, value.as.text->size - 2);
        }
    }
    return any;
}

static void put_id_digits(struct buffer *out, const struct event *event)
{
    if (event->id_high == ABSENT) {
        put_int(out, event->id);
        return;
    }
    buffer_format(out, "%" PRId64 "%015" PRId64, event->id_high, MAX(event->id, 0));
}

static void put_id(struct buffer *out, const struct event *event)
{
    if (event->id_text) {
        buffer_add_string(out, ",\"id\":");
        json_put_text(out, event->id_text);
    } else if (event->id != ABSENT) {
        buffer_add_string(out, event->_id_is_quoted == true ? ",\"id\":\"" : ",\"id\":");
        put_id_digits(out, event);
        buffer_add_string(out, event->_id_is_quoted == true ? "\"" : "");
    }
}

/* Flows of one category keep the order of their ids, which makes them cheap to sort. */
static uint64_t flow_key(const struct event *event)
{
    const uint64_t category = event->category ? event->category->hash : 0;
    const uint64_t text = event->id_text ? event->id_text->hash : 0;
    return hash_word(category + hash_word(text)) +
           (uint64_t)event->id_high * (uint64_t)EVENT_ID_UNIT + (uint64_t)event->id;
}

static const char *escaped_name(struct buffer *name, const struct event *event)
{
    name->size = 0;
    if (event->name)
        json_put_inside(name, event->name);
    if (event->_name_has_id == true && event->id != ABSENT)
        put_id_digits(name, event);
    return buffer_string(name);
}

/* The writer makes these from what every event says of its process and lane. */
static bool is_heading(const struct event *event)
{
    return event_phase(event) == 'M' &&
           list_contains("process_name,process_labels,process_sort_index,thread_name,"
                         "thread_sort_index",
                         text_or(event->name, ""));
}

static void begin(struct trace *trace, struct lane *lane, const char *name,
                  const struct event *event)
{
    struct buffer *const out = &trace->output->buffer;
    const char phase = event_phase(event);
    const bool is_timed = event->start_ns != ABSENT;
    const bool is_flow = is_timed && (phase == 's' || phase == 't' || phase == 'f');
    const bool is_span = is_timed && phase == 'X';
    if (is_span) {
        trace_span(trace, lane, name, NULL, event->start_ns, event->duration_ns);
    } else if (is_flow) {
        trace_flow_part(trace, lane, name, phase, event->start_ns, flow_key(event));
    } else {
        const bool is_plain = event->phase && !(event->phase->traits & TEXT_NEEDS_JSON_ESCAPE);
        trace_point(trace, lane, name, is_plain ? event->phase->bytes : "X", event->start_ns);
    }
    if (!is_span && event->duration_ns != ABSENT) {
        buffer_add_string(out, ",\"dur\":");
        put_thousandths(out, event->duration_ns);
    }
    if (!is_flow || trace->epoch)
        put_id(out, event);
}

static void draw(struct trace *trace, void *state, const struct record *record)
{
    struct drawing *const drawing = state;
    const struct event *const event = as_event(record);
    struct lane *const lane = trace_event_lane(trace, event);
    if (is_heading(event))
        return;
    const struct kind *const kind = kind_get(KIND_EVENT);
    struct buffer *const out = &trace->output->buffer;
    learn_fields(drawing, kind);
    begin(trace, lane, escaped_name(&drawing->name, event), event);
    if (event->category) {
        buffer_add_string(out, ",\"cat\":");
        json_put_text(out, event->category);
    }
    put_members(out, &drawing->others, kind, record, ",");
    if (put_members(out, &drawing->arguments, kind, record, ",\"args\":{"))
        buffer_add_char(out, '}');
    else if (event->_has_args == true)
        buffer_add_string(out, ",\"args\":{}");
    trace_end(trace);
}

static void free_members(struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].key);
    free(members->items);
}

static void close_track(struct trace *trace, void *state)
{
    (void)trace;
    struct drawing *const drawing = state;
    free_members(&drawing->arguments);
    free_members(&drawing->others);
    buffer_free(&drawing->name);
}

const struct track events_track = {KIND_EVENT, sizeof(struct drawing), draw, close_track};
