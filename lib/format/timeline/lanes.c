/* Processes and lanes: their numbers, their metadata, and which lane a span fits on. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/timeline/encodings/encoding.h"
#include "format/timeline/track_switches.h"

enum {
    VENDOR_HOST_DEVICE = 31,
    LANES_BESIDE_MAX = 1024,
    DEPTH_MAX = 512,
    ORDERS_PER_CAPTURE = 100,
    FIRST_NAMED_TID = 1 << 30, /* for threads that have only a name; no real id is that high */
};

static struct heading *new_heading(struct trace *trace, struct heading *parent, void *owner)
{
    const struct heading heading = {.parent = parent, .next = trace->headings, .owner = owner};
    return trace->headings = xmemdup(&heading, sizeof heading);
}

void headings_free(struct trace *trace)
{
    while (trace->headings) {
        struct heading *const heading = trace->headings;
        trace->headings = heading->next;
        free(heading);
    }
}

const struct text *labelled_name(const struct text *name, const struct text *label)
{
    return label ? text_format("%.500s (%.500s)", name->bytes, label->bytes) : name;
}

const struct text *shown_lane_name(const struct lane *lane)
{
    if (!lane->name || !lane->rank)
        return lane->name;
    return text_format("%.*s (%d)", TEXT_MAX / 8, lane->name->bytes, lane->rank + 1);
}

static int64_t choose_pid(struct trace *trace, int64_t vendor_pid)
{
    if (!trace->epoch)
        return ++trace->process_count;
    int64_t pid = vendor_pid;
    while (map_put(&trace->vendor_pids, (uint64_t)pid, trace)) /* two hosts may use one id */
        pid = (uint32_t)((uint64_t)pid + (1 << 10));
    return pid;
}

static int64_t packed_pid(const struct trace *trace, int64_t order, int64_t device)
{
    const uint64_t process = (uint32_t)or_else(trace->context->capture->pid, 0);
    if (trace->torch_layout && order == TORCH_LAYER_ORDER)
        return (int64_t)process;
    return (uint32_t)(process << 10 | (uint64_t)order << 5 |
                      ((uint64_t)or_else(device, VENDOR_HOST_DEVICE) & 31));
}

static const struct text *unit_of(int64_t order, int64_t device)
{
    const char *const sort = order == DPU_LAYER_ORDER ? "DPU" : "NPU";
    return device == ON_THE_HOST ? TEXT("CPU") : text_format("%s %" PRId64, sort, device);
}

static const struct text *with_capture(const struct trace *trace, const struct text *label)
{
    const int64_t rank = trace->context->capture->rank;
    if ((trace->epoch && !trace->names_ranks) || (rank == ABSENT && trace->capture_count == 1))
        return label;
    return text_format("%s %" PRId64 "%s%.200s", rank == ABSENT ? "capture" : "rank",
                       or_else(rank, trace->capture_count), label ? " " : "", text_or(label, ""));
}

static void describe_process(struct trace *trace, struct trace_process *process,
                             const struct text *name, const struct text *label, int64_t order)
{
    process->heading = new_heading(trace, NULL, process);
    process->is_hidden =
        trace->without_torch && list_contains("Python,Python GC", text_or(name, ""));
    process->heading->is_used = process->is_hidden; /* so that it is never written */
    if (order != ABSENT && !trace->epoch)
        order = add_clamped(order, ORDERS_PER_CAPTURE * (trace->capture_count - 1));
    encoding_of(trace)->describe_process(trace, process,
                                         name || trace->epoch ? name : TEXT("Process"),
                                         with_capture(trace, label), order);
}

/* `like` has the process, the name, the id and the order, and all of a first lane's settings. */
static struct lane *new_lane(struct trace *trace, const struct lane *like, bool is_thread)
{
    struct trace_process *const process = like->process;
    struct lane *const lane = xmalloc(sizeof *lane);
    *lane = (struct lane){.process = process,
                          .heading = new_heading(trace, process->heading, lane),
                          .name = like->name,
                          .report = track_switch_of_lane(process->report, like->name),
                          .id = like->id,
                          .order = like->order,
                          .first = like->first ? like->first : lane,
                          .rank = (uint16_t)(like->first ? like->rank + 1 : 0),
                          .latest_ns = ABSENT,
                          .latest_late_us = NAN,
                          .floor_us = -INFINITY};
    lane->is_shown = !process->is_hidden && track_switches_show(trace->tracks, lane->report);
    lane->heading->is_used = process->is_hidden;
    /* Perfetto treats a tid as unique on the machine, so no tid is used twice. */
    lane->tid = !is_thread ? 0 : trace->epoch ? or_else(lane->id, 0) : ++trace->lane_count;
    return lane;
}

static void free_lanes(void *first)
{
    for (struct lane *lane = first, *beside; lane; lane = beside) {
        beside = lane->beside;
        free(lane->open);
        free(lane->swept);
        free(lane);
    }
}

static void free_process(void *process)
{
    map_free(&((struct trace_process *)process)->lanes, free_lanes);
    buffer_free(&((struct trace_process *)process)->description);
    free(process);
}

void lanes_free(struct trace *trace)
{
    map_free(&trace->processes, free_process);
    memset(trace->last_numbered, 0, sizeof trace->last_numbered);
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

struct lane *trace_add_lane(struct trace *trace, const struct layer *layer, int64_t device,
                            int64_t id, const struct text *name)
{
    struct trace_process *const process =
        map_obtain(&trace->processes, process_key(layer, device), sizeof *process);
    if (!process->heading) {
        process->pid = choose_pid(trace, packed_pid(trace, layer->order, device));
        process->report = track_switch_of_layer(layer->name, layer->order);
        process->has_loose_flows = device == ON_THE_HOST || trace->is_cut;
        describe_process(trace, process, text_of(layer->name), unit_of(layer->order, device),
                         layer->order);
    }
    struct lane *lane = map_get(&process->lanes, (uint64_t)id);
    if (!lane) {
        const struct lane like = {
            .process = process, .name = name, .id = id, .order = name ? or_else(id, 0) : ABSENT};
        map_put(&process->lanes, (uint64_t)id, lane = new_lane(trace, &like, name != NULL));
    }
    return lane;
}

struct lane *trace_obtain_numbered_lane(struct trace *trace, const struct layer *layer,
                                        int64_t device, int64_t id, const char *word)
{
    struct lane *lane = trace_find_lane(trace, layer, device, id);
    if (!lane)
        lane = trace_add_lane(trace, layer, device, id,
                              id == ABSENT ? text_of(word) : text_format("%s %" PRId64, word, id));
    trace->last_numbered[device == ON_THE_HOST] = (struct numbered_lane){layer, device, id, lane};
    return lane;
}

const struct text *trace_lane_name(const struct lane *lane)
{
    return lane->name;
}

/* What has a number is known by it, and the rest by name. */
static uint64_t identity(int64_t number, const struct text *name)
{
    return number != ABSENT ? hash_word((uint64_t)number) : name ? name->hash : 0;
}

static struct trace_process *event_process(struct trace *trace, const struct event *event)
{
    uint64_t key = identity(event->pid, event->process);
    if (event->pid == ABSENT)
        key = hash_word(key + identity(event->device, event->label));
    struct trace_process *const process = map_obtain(&trace->processes, key, sizeof *process);
    if (process->heading)
        return process;
    const int64_t packed = packed_pid(trace, or_else(event->process_order, 0), event->device);
    process->pid = choose_pid(trace, or_else(event->pid, packed));
    process->report = track_switch_of_process(event->process, event->label);
    process->has_loose_flows = true;
    describe_process(trace, process, event->process,
                     event->label || event->pid != ABSENT ? event->label
                                                          : unit_of(0, event->device),
                     event->process_order);
    return process;
}

struct lane *trace_event_lane(struct trace *trace, const struct event *event)
{
    struct trace_process *const process = event_process(trace, event);
    const uint64_t key = identity(event->tid, event->lane);
    struct lane *lane = map_get(&process->lanes, key);
    if (!lane) {
        const struct lane like = {
            .process = process,
            .name = event->lane,
            .id = or_else(event->tid, FIRST_NAMED_TID + (int64_t)process->lanes.count),
            .order = event->lane_order};
        map_put(&process->lanes, key, lane = new_lane(trace, &like, true));
    }
    return lane;
}

static double as_viewed(int64_t ns)
{
    return (double)ns / 1000;
}

/* Returns the end as a viewer will work it out. */
static double allow_for_doubles(const struct trace *trace, struct lane *lane,
                                struct span_times *times)
{
    double start_us = as_viewed(add_clamped(times->start_ns, trace->shift_ns));
    double duration_us = as_viewed(subtract_clamped(times->end_ns, times->start_ns));
    if (start_us < lane->floor_us)
        times->late_us = start_us = lane->floor_us;
    lane->floor_us = start_us;
    const double limit_us = lane->depth ? lane->open[lane->depth - 1].end_us : INFINITY;
    if (start_us + duration_us > limit_us) {
        duration_us = MAX(limit_us - start_us, 0);
        if (start_us + duration_us > limit_us)
            duration_us = nextafter(duration_us, 0);
        times->short_us = duration_us;
    }
    return start_us + duration_us;
}

/* Puts the span on the lane if it follows or lies within what is there. */
static bool fits(const struct trace *trace, struct lane *lane, struct span_times *times)
{
    if (times->start_ns < lane->latest_ns)
        return false;
    uint16_t depth = lane->depth;
    double floor_us = lane->floor_us;
    for (; depth && lane->open[depth - 1].end_ns <= times->start_ns; depth--)
        floor_us = MAX(floor_us, lane->open[depth - 1].end_us);
    if (depth && (times->end_ns > lane->open[depth - 1].end_ns || depth == DEPTH_MAX))
        return false;
    lane->depth = depth;
    lane->floor_us = floor_us;
    if (depth == lane->capacity) {
        lane->capacity = (uint16_t)(2 * lane->capacity + 1);
        lane->open = xrealloc(lane->open, lane->capacity * sizeof *lane->open);
    }
    lane->open[depth] = (struct open_span){times->end_ns, allow_for_doubles(trace, lane, times)};
    lane->depth++;
    return true;
}

struct lane *lane_with_room(struct trace *trace, struct lane *lane, struct span_times *times)
{
    for (; !fits(trace, lane, times) && lane->rank < LANES_BESIDE_MAX; lane = lane->beside) {
        if (!lane->beside)
            lane->beside = new_lane(trace, lane, true);
    }
    return lane;
}
