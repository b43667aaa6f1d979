#include "format/trace.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"

enum { VENDOR_HOST_DEVICE = 31, LANES_BESIDE_MAX = 1024 };

struct trace_process {
    const struct layer *layer;
    int64_t device, pid;
    struct map lanes;
};

static struct buffer *begin_event(struct trace *trace)
{
    struct buffer *const out = &trace->output->buffer;
    buffer_add(out, trace->has_events ? ",\n{\"name\":\"" : "[\n{\"name\":\"", 11);
    trace->has_events = true;
    return out;
}

void trace_end(struct trace *trace)
{
    if (trace->has_arguments)
        buffer_add_char(&trace->output->buffer, '}');
    buffer_add_char(&trace->output->buffer, '}');
    trace->has_arguments = false;
    output_drain(trace->output);
}

void trace_open(struct trace *trace, struct output *output, bool epoch)
{
    *trace = (struct trace){.output = output, .epoch = epoch};
}

void trace_close(struct trace *trace)
{
    /* Without its bracket, the timeline of a failed run is no JSON and fools nobody. */
    if (!failed())
        buffer_add_string(&trace->output->buffer, trace->has_events ? "\n]\n" : "[]\n");
    map_free(&trace->vendor_pids, NULL);
}

void trace_begin_capture(struct trace *trace, const struct scene *scene)
{
    trace->scene = scene;
    trace->capture_count++;
    if (!trace->has_origin && !trace->epoch) /* viewers drop what lies before 0 */
        trace->origin_ns =
            add_clamped(scene->origin_ns, MIN(or_else(scene->capture->first_ns, 0), 0));
    trace->has_origin = true;
    trace->shift_ns = subtract_clamped(scene->origin_ns, trace->origin_ns);
}

static void free_lanes(void *first)
{
    for (struct lane *lane = first, *beside; lane; lane = beside) {
        beside = lane->beside;
        free(lane->open_ends);
        free(lane);
    }
}

static void free_process(void *process)
{
    map_free(&((struct trace_process *)process)->lanes, free_lanes);
    free(process);
}

void trace_end_capture(struct trace *trace)
{
    map_free(&trace->processes, free_process);
    trace->scene = NULL;
}

static void begin_metadata(struct trace *trace, const char *name, int64_t pid, int64_t tid)
{
    buffer_format(begin_event(trace), "%s\",\"ph\":\"M\",\"pid\":%" PRId64 ",\"tid\":%" PRId64,
                  name, pid, tid);
}

static int64_t choose_pid(struct trace *trace, const struct layer *layer, int64_t device)
{
    if (!trace->epoch)
        return ++trace->process_count;
    const uint64_t process = (uint32_t)or_else(trace->scene->capture->pid, 0);
    uint32_t pid = (uint32_t)(process << 10 | (uint64_t)layer->order << 5 |
                              ((uint64_t)or_else(device, VENDOR_HOST_DEVICE) & 31));
    while (map_put(&trace->vendor_pids, pid, trace)) /* two hosts may use one process id */
        pid += 1 << 10;
    return pid;
}

static const struct text *label_of(const struct trace *trace, const struct layer *layer,
                                   int64_t device)
{
    const char *const sort = layer->order == DPU_LAYER_ORDER ? "DPU" : "NPU";
    const struct capture *const capture = trace->scene->capture;
    const struct text *const unit =
        device == ON_THE_HOST ? TEXT("CPU") : text_format("%s %" PRId64, sort, device);
    if (trace->epoch || (capture->rank == ABSENT && trace->capture_count == 1))
        return unit;
    if (capture->rank != ABSENT)
        return text_format("rank %" PRId64 " %s", capture->rank, unit->bytes);
    return text_format("capture %" PRId64 " %s", trace->capture_count, unit->bytes);
}

static void announce_process(struct trace *trace, const struct trace_process *process)
{
    begin_metadata(trace, "process_name", process->pid, 0);
    trace_text(trace, "name", text_of(process->layer->name));
    if (!trace->epoch)
        trace_text(trace, "origin_ns", text_format("%" PRId64, trace->origin_ns));
    trace_end(trace);
    begin_metadata(trace, "process_labels", process->pid, 0);
    trace_text(trace, "labels", label_of(trace, process->layer, process->device));
    trace_end(trace);
    begin_metadata(trace, "process_sort_index", process->pid, 0);
    trace_int(trace, "sort_index",
              process->layer->order + (trace->epoch ? 0 : 100 * (trace->capture_count - 1)));
    trace_end(trace);
}

static uint64_t process_key(const struct layer *layer, int64_t device)
{
    return map_pair(layer->order, or_else(device, -1));
}

struct lane *trace_find_lane(struct trace *trace, const struct layer *layer, int64_t device,
                             int64_t id)
{
    const struct trace_process *const process =
        map_get(&trace->processes, process_key(layer, device));
    return process ? map_get(&process->lanes, (uint64_t)id) : NULL;
}

static struct lane *new_lane(struct trace *trace, struct trace_process *process, int64_t id,
                             const struct text *name, uint32_t rank)
{
    struct lane *const lane = xcalloc(1, sizeof *lane);
    *lane = (struct lane){
        .process = process, .name = name, .id = id, .rank = rank, .latest_start_ns = ABSENT};
    /* Perfetto takes a tid for a thread of the whole machine, so none is used twice. */
    const int64_t tid = !name ? 0 : trace->epoch ? or_else(id, 0) : ++trace->lane_count;
    lane->ids_size = (size_t)snprintf(lane->ids, sizeof lane->ids,
                                      "\"pid\":%" PRId64 ",\"tid\":%" PRId64, process->pid, tid);
    if (name) {
        begin_metadata(trace, "thread_name", process->pid, tid);
        trace_text(trace, "name",
                   rank ? text_format("%s (%" PRIu32 ")", name->bytes, rank + 1) : name);
        trace_end(trace);
        begin_metadata(trace, "thread_sort_index", process->pid, tid);
        trace_int(trace, "sort_index", or_else(id, 0));
        trace_end(trace);
    }
    return lane;
}

struct lane *trace_add_lane(struct trace *trace, const struct layer *layer, int64_t device,
                            int64_t id, const struct text *name)
{
    struct trace_process *const process =
        map_obtain(&trace->processes, process_key(layer, device), sizeof *process);
    if (!process->layer) {
        *process = (struct trace_process){layer, device, choose_pid(trace, layer, device), {0}};
        announce_process(trace, process);
    }
    struct lane *const lane = new_lane(trace, process, id, name, 0);
    free_lanes(map_put(&process->lanes, (uint64_t)id, lane));
    return lane;
}

struct lane *trace_numbered_lane(struct trace *trace, const struct layer *layer, int64_t device,
                                 int64_t id, const char *word)
{
    struct lane *const lane = trace_find_lane(trace, layer, device, id);
    return lane ? lane
                : trace_add_lane(trace, layer, device, id,
                                 id == ABSENT ? text_of(word)
                                              : text_format("%s %" PRId64, word, id));
}

/* Puts the slice on the lane if it follows or lies within what is there. */
static bool fits(struct lane *lane, int64_t start_ns, int64_t end_ns)
{
    enum { DEPTH_MAX = 128 };
    if (start_ns < lane->latest_start_ns)
        return false;
    while (lane->depth && lane->open_ends[lane->depth - 1] <= start_ns)
        lane->depth--;
    if (lane->depth && (end_ns > lane->open_ends[lane->depth - 1] || lane->depth == DEPTH_MAX))
        return false;
    if (!lane->open_ends)
        lane->open_ends = xmalloc(DEPTH_MAX * sizeof *lane->open_ends);
    lane->open_ends[lane->depth++] = end_ns;
    lane->latest_start_ns = start_ns;
    return true;
}

static struct lane *lane_with_room(struct trace *trace, struct lane *lane, int64_t start_ns,
                                   int64_t end_ns)
{
    for (; !fits(lane, start_ns, end_ns) && lane->rank < LANES_BESIDE_MAX; lane = lane->beside) {
        if (!lane->beside)
            lane->beside = new_lane(trace, lane->process, lane->id, lane->name, lane->rank + 1);
    }
    return lane;
}

void trace_put_time(struct trace *trace, int64_t time_ns)
{
    struct buffer *const out = &trace->output->buffer;
    if (trace->epoch)
        buffer_add_char(out, '"');
    put_thousandths(out, add_clamped(time_ns, trace->shift_ns));
    if (trace->epoch)
        buffer_add_char(out, '"');
}

static void put_place(struct trace *trace, const struct lane *lane, int64_t time_ns)
{
    struct buffer *const out = &trace->output->buffer;
    buffer_add(out, lane->ids, lane->ids_size);
    buffer_add_string(out, ",\"ts\":");
    trace_put_time(trace, time_ns);
}

struct lane *trace_slice(struct trace *trace, struct lane *lane, const char *prefix,
                         const struct text *name, int64_t start_ns, int64_t duration_ns)
{
    duration_ns = MAX(duration_ns, 0);
    if (!trace->epoch)
        lane = lane_with_room(trace, lane, start_ns, add_clamped(start_ns, duration_ns));
    struct buffer *const out = begin_event(trace);
    buffer_add_string(out, prefix);
    if (name)
        json_put_inside(out, name);
    buffer_add_string(out, "\",\"ph\":\"X\",");
    put_place(trace, lane, start_ns);
    buffer_add_string(out, ",\"dur\":");
    put_thousandths(out, duration_ns);
    return lane;
}

void trace_counter(struct trace *trace, const struct layer *layer, int64_t device,
                   const struct text *name, int64_t time_ns)
{
    enum { COUNTER_LANE = -1 };
    const struct lane *lane = trace_find_lane(trace, layer, device, COUNTER_LANE);
    lane = lane ? lane : trace_add_lane(trace, layer, device, COUNTER_LANE, NULL);
    struct buffer *const out = begin_event(trace);
    json_put_inside(out, name);
    buffer_add_string(out, "\",\"ph\":\"C\",");
    put_place(trace, lane, time_ns);
}

static void put_flow_end(struct trace *trace, const char *category, uint64_t id, const char *phase,
                         struct flow_end end)
{
    struct buffer *const out = begin_event(trace);
    buffer_add_string(out, category);
    if (trace->epoch)
        put_uint(out, id);
    buffer_add_string(out, "\",\"cat\":\"");
    buffer_add_string(out, category);
    buffer_add_string(out, trace->epoch ? "\",\"id\":\"" : "\",\"id\":");
    put_uint(out, id);
    buffer_add_string(out, trace->epoch ? "\"," : ",");
    buffer_add_string(out, phase);
    put_place(trace, end.lane, end.time_ns);
    trace_end(trace);
}

void trace_flow(struct trace *trace, const char *category, int64_t group, struct flow_end from,
                struct flow_end to)
{
    /* One call may start many tasks, and viewers want each arrow to have an id of its own. */
    trace->flow_count++;
    const uint64_t id =
        trace->epoch ? map_pair(group, trace->flow_count) : (uint64_t)trace->flow_count;
    put_flow_end(trace, category, id, "\"ph\":\"s\",", from);
    put_flow_end(trace, category, id, "\"ph\":\"f\",\"bp\":\"e\",", to);
}
