/* What the PyTorch profiler records beside its ops: Python's calls and GC, and its allocators. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/timeline/tracks/track.h"

static const struct layer gc_layer = {"Python GC", 1}, memory_layer = {"NPU MEM", 17};

#define CALL_LANE_OFFSET (INT64_C(1) << 32) /* past all thread ids */

/* Calls and ops come in separate batches, so the form for viewers cannot nest them on one lane. */
static struct lane *call_lane(struct trace *trace, int64_t thread)
{
    if (trace->epoch)
        return torch_lane(trace, thread);
    const int64_t id = add_clamped(or_else(thread, 0), CALL_LANE_OFFSET);
    struct lane *const lane = trace_find_lane(trace, &torch_layer, ON_THE_HOST, id);
    return lane ? lane
                : trace_add_lane(trace, &torch_layer, ON_THE_HOST, id,
                                 text_format("Thread %" PRId64 " Python", or_else(thread, 0)));
}

static void draw_call(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct python_call *const call = as_python_call(record);
    trace_span(trace, call_lane(trace, call->thread), "", call->name, call->start_ns,
               call->duration_ns);
    trace_category(trace, TEXT("python_function"));
    trace_int(trace, "Python id", call->id);
    trace_int(trace, "Python parent id",
              trace->torch_layout && call->id != ABSENT ? or_else(call->parent_id, 0)
                                                        : call->parent_id);
    trace_int(trace, "Python module id", call->module_id);
    trace_end(trace);
}

static void draw_pause(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct gc_pause *const pause = as_gc_pause(record);
    trace_span(trace,
               trace_named_lane(trace, &gc_layer, ON_THE_HOST, or_else(pause->pid, 0), "Python GC"),
               "GC", NULL, pause->start_ns, pause->duration_ns);
    trace_category(trace, TEXT("GC"));
    trace_no_arguments(trace);
    trace_end(trace);
}

enum { ALLOCATORS_MAX = 1024 }; /* forgetting them only repeats a value */

struct counter {
    const struct text *name;
    int64_t bytes;
};

struct allocator {
    struct counter allocated, reserved;
};

static struct allocator *allocator_of(struct map *allocators, const struct torch_memory *action)
{
    const struct text *const component = action->component ? action->component : TEXT("PTA");
    const uint64_t key = component->hash ^ hash_word((uint64_t)or_else(action->device, 0));
    if (allocators->count >= ALLOCATORS_MAX)
        map_free(allocators, free);
    struct allocator *const allocator = map_obtain(allocators, key, sizeof *allocator);
    if (!allocator->allocated.name)
        *allocator = (struct allocator){{text_format("%s/Allocated", component->bytes), ABSENT},
                                        {text_format("%s/Reserved", component->bytes), ABSENT}};
    return allocator;
}

static void draw_change(struct trace *trace, struct counter *counter,
                        const struct torch_memory *action, int64_t bytes)
{
    if (bytes == ABSENT || bytes == counter->bytes)
        return;
    counter->bytes = bytes;
    trace_counter(trace, &memory_layer, or_else(action->device, 0), counter->name,
                  action->start_ns);
    trace_real(trace, "KB", (double)bytes / 1024);
    trace_end(trace);
}

static void draw_memory(struct trace *trace, void *state, const struct record *record)
{
    const struct torch_memory *const action = as_torch_memory(record);
    const struct text *const source = trace->context->capture->source;
    if (trace->epoch && source && !text_ends_with(source, ".db")) /* its timeline stays as it is */
        return;
    struct allocator *const allocator = allocator_of(state, action);
    draw_change(trace, &allocator->allocated, action, action->allocated_bytes);
    draw_change(trace, &allocator->reserved, action, action->reserved_bytes);
}

static void close_memory(struct trace *trace, void *allocators)
{
    (void)trace;
    map_free(allocators, free);
}

const struct track python_calls_track = {.kind = KIND_PYTHON_CALL, .draw = draw_call};
const struct track gc_pauses_track = {.kind = KIND_GC_PAUSE, .draw = draw_pause};
const struct track torch_memory_track = {KIND_TORCH_MEMORY, sizeof(struct map), draw_memory,
                                         close_memory};
