/* The Chrome trace format: one JSON array, with one event on each line. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "format/timeline/encodings/encoding.h"
#include "stream/codec/ndjson.h"

#define EVENT_START ",\n{\"name\":\""

/* The caller adds the value, and "}}". */
static void begin_metadata(struct buffer *out, const char *name, int64_t pid, int64_t tid,
                           const char *key)
{
    buffer_format(out,
                  EVENT_START "%s\",\"ph\":\"M\",\"pid\":%" PRId64 ",\"tid\":%" PRId64
                              ",\"args\":{\"%s\":",
                  name, pid, tid, key);
}

static void put_order(struct buffer *out, const char *name, int64_t pid, int64_t tid, int64_t order)
{
    if (order == ABSENT)
        return;
    begin_metadata(out, name, pid, tid, "sort_index");
    buffer_format(out, "%" PRId64 "}}", order);
}

static void describe_process(struct trace *trace, struct trace_process *process,
                             const struct text *name, const struct text *label, int64_t order)
{
    struct buffer *const out = &process->description;
    if (name) {
        begin_metadata(out, "process_name", process->pid, 0, "name");
        json_put_text(out, trace->names_ranks ? labelled_name(name, label) : name);
        if (trace->names_ranks) { /* prof-decode knows a process by this name */
            buffer_add_string(out, ",\"plain_name\":");
            json_put_text(out, name);
        }
        if (!trace->epoch)
            buffer_format(out, ",\"origin_ns\":\"%" PRId64 "\"", trace->capture_origin_ns);
        buffer_add_string(out, "}}");
    }
    if (label) {
        begin_metadata(out, "process_labels", process->pid, 0, "labels");
        json_put_text(out, label);
        buffer_add_string(out, "}}");
    }
    put_order(out, "process_sort_index", process->pid, 0, order);
}

static void describe_lane(struct buffer *out, const struct lane *lane)
{
    const int64_t pid = lane->process->pid, tid = lane->tid;
    if (lane->name) {
        begin_metadata(out, "thread_name", pid, tid, "name");
        json_put_text(out, shown_lane_name(lane));
        buffer_add_string(out, "}}");
    }
    put_order(out, "thread_sort_index", pid, tid, lane->order);
}

struct lane_ids {
    int64_t pid, tid;
    size_t size;
    char json[56]; /* "pid":1,"tid":2 */
};

static const struct lane_ids *ids_of(const struct lane *lane)
{
    static struct lane_ids known[1024];
    const int64_t pid = lane->process->pid, tid = lane->tid;
    struct lane_ids *const ids = &known[hash_word((uintptr_t)lane) % COUNT_OF(known)];
    if (RARELY(ids->tid != tid || ids->pid != pid || !ids->size)) {
        ids->size = (size_t)snprintf(ids->json, sizeof ids->json,
                                     "\"pid\":%" PRId64 ",\"tid\":%" PRId64, pid, tid);
        ids->pid = pid;
        ids->tid = tid;
    }
    return ids;
}

static void put_place(struct trace *trace, const struct lane *lane, int64_t time_ns, double late_us)
{
    static const char key[] = ",\"ts\":";
    struct buffer *const out = &trace->output->buffer;
    const struct lane_ids *const ids = ids_of(lane);
    char *at = buffer_reserve(out, sizeof ids->json + sizeof key + DIGITS_ROOM + 2);
    memcpy(at, ids->json, sizeof ids->json); /* a fixed size is quicker */
    at += ids->size;
    if (time_ns == ABSENT) {
        buffer_commit(out, at);
    } else if (isnan(late_us)) {
        const bool is_quoted = trace->epoch;
        at = write_string(at, key);
        *at = '"';
        at = write_thousandths(at + is_quoted, add_clamped(time_ns, trace->shift_ns));
        *at = '"';
        buffer_commit(out, at + is_quoted);
    } else {
        buffer_commit(out, write_string(at, key));
        put_real(out, late_us);
    }
}

static void begin(struct trace *trace, const struct trace_name *name, const char *phase,
                  const struct span_times *times)
{
    struct buffer *const out = &trace->output->buffer;
    const struct current_event *const event = &trace->event;
    buffer_add_string(out, EVENT_START);
    if (*name->prefix)
        buffer_add_string(out, name->prefix);
    if (name->text)
        json_put_inside(out, name->text);
    if (name->suffix)
        buffer_add_string(out, name->suffix);
    if (times) {
        buffer_add_string(out, "\",\"ph\":\"X\",");
        put_place(trace, event->lane, event->time_ns, times->late_us);
        buffer_add_string(out, ",\"dur\":");
        if (isnan(times->short_us))
            put_thousandths(out, event->duration_ns);
        else
            put_real(out, times->short_us);
        return;
    }
    buffer_add_string(out, "\",\"ph\":\"");
    buffer_add_string(out, phase);
    buffer_add_char(out, '"');
    if (!event->flow_phase) {
        buffer_add_char(out, ',');
        put_place(trace, event->lane, event->time_ns, NAN);
    }
}

static struct buffer *put_key(struct trace *trace, struct trace_key key)
{
    struct buffer *const out = &trace->output->buffer;
    if (key.is_member || trace->has_arguments)
        buffer_add_char(out, ',');
    else
        buffer_add_string(out, ",\"args\":{");
    trace->has_arguments |= !key.is_member;
    if (key.name) {
        json_put_text(out, key.name);
        buffer_add_char(out, ':');
    }
    return out;
}

static void put_value(struct trace *trace, struct trace_key key, struct value value)
{
    struct buffer *const out = put_key(trace, key);
    if (key.name)
        ndjson_put_value(out, value);
    else
        buffer_add(out, value.as.text->bytes + 1, value.as.text->size - 2);
}

static void put_literal(struct trace *trace, struct trace_key key, const struct buffer *bytes,
                        bool is_string)
{
    struct buffer *const out = put_key(trace, key);
    if (!is_string) {
        buffer_add(out, bytes->bytes, bytes->size);
        return;
    }
    buffer_add_char(out, '"');
    json_put_escaped(out, bytes->bytes, bytes->size);
    buffer_add_char(out, '"');
}

static void end(struct trace *trace)
{
    struct buffer *const out = &trace->output->buffer;
    buffer_commit(out, write_string(buffer_reserve(out, 2), "}}") - !trace->has_arguments);
    trace->has_arguments = false;
}

/* What both ends of an arrow begin with. msprof names it after its category and id. */
static void name_arrow(const struct trace *trace, const struct flow_mark *mark, struct buffer *out)
{
    const bool quotes_id = trace->epoch && !(trace->torch_layout && mark->name);
    out->size = 0;
    buffer_add_string(out, EVENT_START);
    buffer_add_string(out, mark->name ? mark->name : mark->category);
    if (trace->epoch && !mark->name)
        put_uint(out, mark->id);
    buffer_add_string(out, "\",\"cat\":\"");
    buffer_add_string(out, mark->category);
    buffer_add_string(out, quotes_id ? "\",\"id\":\"" : "\",\"id\":");
    put_uint(out, mark->id);
    if (quotes_id)
        buffer_add_char(out, '"');
}

static void put_flow_end(struct trace *trace, const struct flow_mark *mark)
{
    static struct buffer common;
    struct buffer *const out = &trace->output->buffer;
    if (mark->bytes) {
        buffer_add(out, mark->bytes, mark->size - 1);
        if (!trace->epoch) {
            buffer_add_string(out, ",\"id\":");
            put_uint(out, mark->id);
        }
        buffer_add_char(out, ',');
    } else if (mark->phase == 's') {
        name_arrow(trace, mark, &common);
        buffer_add(out, common.bytes, common.size);
        buffer_add_string(out, ",\"ph\":\"s\",");
    } else {
        buffer_add(out, common.bytes, common.size);
        buffer_add_string(out, ",\"ph\":\"f\",\"bp\":\"e\",");
    }
    put_place(trace, mark->place->lane, mark->place->time_ns, mark->place->late_us);
    buffer_add_char(out, '}');
}

static void drain(struct trace *trace)
{
    output_drain(trace->output);
}

/* The timeline of a failed run gets no closing bracket, so it cannot pass as valid JSON. */
static void close_array(struct trace *trace)
{
    if (!failed() && !trace->pieces)
        buffer_add_string(&trace->output->buffer, trace->has_events ? "\n]\n" : "[]\n");
}

const struct trace_encoding json_encoding = {
    .first_byte = '[',
    .describe_process = describe_process,
    .describe_lane = describe_lane,
    .begin = begin,
    .value = put_value,
    .literal = put_literal,
    .end = end,
    .flow_end = put_flow_end,
    .drain = drain,
    .close = close_array,
};
