#include "format/timeline/chart.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/spill/spill.h"
#include "model/event.h"
#include "model/insight.h"
#include "stream/codec/ndjson.h"

struct chart {
    struct output *file;
    struct output held; /* for Insight: the trace, until its size is known */
    struct output *trace;
    const struct capture_context *context;
    struct buffer basics;
    struct map lanes; /* those that have been named */
    int64_t capture_count;
    bool has_events;
};

struct chart *chart_new(struct output *output, bool for_insight)
{
    struct chart *const chart = xcalloc(1, sizeof *chart);
    chart->file = chart->trace = output;
    if (for_insight) {
        output_open_fd(&chart->held, spill_open());
        chart->trace = &chart->held;
    }
    /* Insight looks for the profiling type before the first bracket. */
    buffer_add_string(&chart->trace->buffer, "{\"displayTimeUnit\":\"ns\",\"profilingType\":\"op\","
                                             "\"schemaVersion\":1,\"traceEvents\":[");
    return chart;
}

void chart_begin_capture(struct chart *chart, const struct capture_context *context)
{
    if (context->capture->is_chart != true)
        fail("%s: is not a capture of msprof op, so it cannot be drawn in a pipeline chart",
             text_or(context->capture->name, "input"));
    chart->context = context;
    chart->capture_count++;
    map_free(&chart->lanes, NULL);
}

static struct buffer *begin_event(struct chart *chart, const struct event *event,
                                  const struct text *name, const char *phase)
{
    struct buffer *const out = &chart->trace->buffer;
    buffer_add_string(out, chart->has_events ? ",\n{\"name\":" : "\n{\"name\":");
    chart->has_events = true;
    json_put_text(out, name ? name : TEXT(""));
    buffer_format(out, ",\"ph\":\"%s\",\"pid\":\"", phase);
    json_put_inside(out, event->process ? event->process : TEXT(""));
    if (chart->capture_count > 1)
        buffer_format(out, " #%" PRId64, chart->capture_count);
    buffer_add_string(out, "\",\"tid\":");
    json_put_text(out, event->lane ? event->lane : TEXT(""));
    return out;
}

static void name_lane(struct chart *chart, const struct event *event)
{
    if (event->lane_order == ABSENT || !event->process || !event->lane ||
        map_put(&chart->lanes, hash_word(event->process->hash) ^ event->lane->hash, chart))
        return;
    struct buffer *const out = begin_event(chart, event, TEXT("thread_name"), "M");
    buffer_add_string(out, ",\"args\":{\"name\":");
    json_put_text(out, event->lane);
    buffer_add_string(out, "}}");
    buffer_format(begin_event(chart, event, TEXT("thread_sort_index"), "M"),
                  ",\"args\":{\"sort_index\":%" PRId64 "}}", event->lane_order);
}

/* From the viewers' fixed palette: work is green, waiting is grey, transfers are blue. */
static const char *colour_of(const struct event *event)
{
    const char *const name = text_or(event->name, "");
    if (strcasestr(name, "wait") || strcmp(name, "QUERY") == 0)
        return "grey";
    if (text_is(event->process, "AI CORE") || text_ends_with(event->name, " time"))
        return "thread_state_running";
    return text_starts_with(event->process, "HCCL") || strcmp(name, "TaskExecute") == 0
               ? "rail_response"
               : "rail_idle";
}

static void put_span(struct chart *chart, const struct event *event)
{
    const struct kind *const kind = kind_get(KIND_EVENT);
    name_lane(chart, event);
    struct buffer *const out = begin_event(chart, event, event->name, "X");
    buffer_add_string(out, ",\"ts\":");
    put_thousandths(out, event->start_ns);
    buffer_add_string(out, ",\"dur\":");
    put_thousandths(out, MAX(event->duration_ns, 0));
    buffer_format(out, ",\"cname\":\"%s\",\"args\":{", colour_of(event));
    for (uint32_t slot = kind->declared_count, count = 0; slot < event->head.width; slot++) {
        const struct field *const field = &kind->fields[slot];
        const struct value value = {field->type, record_slots(&event->head)[slot]};
        if (!text_starts_with(field->name, EVENT_ARGUMENTS ".") ||
            slot_is_absent(value.type, value.as))
            continue;
        buffer_add_string(out, count++ ? ",\"" : "\"");
        json_put_escaped(out, field->name->bytes + sizeof EVENT_ARGUMENTS,
                         field->name->size - sizeof EVENT_ARGUMENTS);
        buffer_add_string(out, "\":");
        ndjson_put_value(out, value);
    }
    buffer_add_string(out, "}}");
    output_drain(chart->trace);
}

static void describe_kernel(struct chart *chart, const struct task *task)
{
    struct buffer *const out = &chart->basics;
    const struct capture *const capture = chart->context->capture;
    buffer_add_string(out, "{\"advice\":[],\"name\":");
    json_put_text(out, task->name ? task->name : TEXT(""));
    buffer_add_string(out, ",\"soc\":");
    json_put_text(out, capture->product ? capture->product : TEXT(""));
    buffer_format(out,
                  ",\"op_type\":\"%s\",\"block_dim\":\"%" PRId64 "\",\"mix_block_dim\":\"%" PRId64
                  "\",\"device_id\":\"%" PRId64 "\",\"pid\":\"%" PRId64 "\",\"duration\":",
                  text_is(task->task_type, "MIX_AIC")   ? "mix"
                  : text_is(task->task_type, "AI_CORE") ? "cube"
                                                        : "vector",
                  or_else(task->blocks, 0), or_else(task->mix_blocks, 0), or_else(task->device, 0),
                  or_else(capture->pid, 0));
    put_thousandths(out, or_else(task->duration_ns, 0));
    buffer_add_char(out, '}');
}

/* A kernel that no event repeats is all that its chart has. */
static void add_kernel(struct chart *chart, const struct task *task)
{
    const struct kind *const kind = kind_get(KIND_TASK);
    if (!chart->basics.size)
        describe_kernel(chart, task);
    struct event event = event_blank;
    event.start_ns = or_else(task->start_ns, 0);
    event.duration_ns = task->duration_ns;
    event.process = TEXT("AI CORE");
    event.name = event.lane = TEXT("AI_CORE");
    if (!record_value(kind, &task->head, kind_find_slot(kind, TEXT(EVENT_COPY_FIELD))).type)
        put_span(chart, &event);
}

void chart_add(struct chart *chart, struct batch *batch)
{
    if (batch->kind->id != KIND_EVENT && batch->kind->id != KIND_TASK)
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        if (record->kind == KIND_TASK)
            add_kernel(chart, as_task(record));
        else if (event_phase(as_event(record)) == 'X' && as_event(record)->start_ns != ABSENT)
            put_span(chart, as_event(record));
        else if (event_phase(as_event(record)) != 'M')
            fail("%s: a pipeline chart can hold only spans; write this capture with --epoch",
                 batch->source);
    }
}

static size_t put_block_header(struct buffer *out, enum insight_block type, uint64_t size)
{
    const uint8_t padding = -size & 3;
    store_u64(buffer_extend(out, 8), size + padding);
    buffer_add(out, (const uint8_t[]){(uint8_t)type, padding, INSIGHT_MARK, INSIGHT_MARK}, 4);
    return padding;
}

static void put_blocks(struct chart *chart)
{
    struct buffer *const out = &chart->file->buffer;
    if (chart->basics.size) {
        const size_t padding = put_block_header(out, INSIGHT_BASICS, chart->basics.size);
        buffer_add(out, chart->basics.bytes, chart->basics.size);
        buffer_add(out, "\0\0\0", padding);
    }
    const int64_t size = chart->held.flushed;
    const size_t padding = put_block_header(out, INSIGHT_TRACE, (uint64_t)size);
    for (int64_t done = 0; done < size; done += OUTPUT_FLUSH_SIZE, output_drain(chart->file)) {
        const size_t count = (size_t)MIN(size - done, OUTPUT_FLUSH_SIZE);
        spill_read(chart->held.fd, buffer_extend(out, count), count, done);
    }
    buffer_add(out, "\0\0\0", padding);
}

void chart_finish(struct chart *chart)
{
    if (!failed())
        buffer_add_string(&chart->trace->buffer, "\n]}\n");
    if (chart->trace == &chart->held) {
        const int fd = chart->held.fd;
        output_flush(&chart->held);
        if (!failed())
            put_blocks(chart);
        output_close(&chart->held);
        close(fd);
    }
    buffer_free(&chart->basics);
    map_free(&chart->lanes, NULL);
    free(chart);
}
