/* What happens within tasks: Block Detail, Biu Perf, and the parts of fusion tasks. */
#include <inttypes.h>

#include "format/timeline/tracks/track.h"

static const struct layer biu_layer = {"Biu Perf", 32};
static const struct layer block_layer = {"Block Detail", 34};
static const struct layer fusion_layer = {"Fusion Task", 35};

static void draw_block(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    static const char *const lanes[] = {"AIC Earliest", "AIC Latest", "AIV Earliest", "AIV Latest"};
    static struct buffer prefix;
    const struct block *const block = as_block(record);
    const int64_t at = 2 * text_is(block->core_type, "aiv") + (block->is_latest == true);
    prefix.size = 0;
    buffer_format(&prefix, "Stream %" PRId64 " ", or_else(block->stream, 0));
    trace_span(trace,
               trace_named_lane(trace, &block_layer, or_else(block->device, 0), at + 1, lanes[at]),
               buffer_string(&prefix), block->name, block->start_ns, block->duration_ns);
    trace_int(trace, "Physic Stream Id", block->stream);
    trace_int(trace, "Task Id", block->task);
    trace_int(trace, "Batch Id", block->batch);
    trace_int(trace, "Subtask Id", or_else(block->context, VENDOR_NONE));
    trace_int(trace, "Core Id", block->core);
    trace_end(trace);
}

static void draw_pipe(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct pipe_busy *const busy = as_pipe_busy(record);
    const int64_t device = or_else(busy->device, 0), group = or_else(busy->group, 0) & 0xFFFF;
    const int64_t id =
        3 * group + text_is(busy->core_type, "aiv0") + 2 * text_is(busy->core_type, "aiv1");
    struct lane *lane = trace_find_lane(trace, &biu_layer, device, id);
    if (!lane)
        lane =
            trace_add_lane(trace, &biu_layer, device, id,
                           text_format("Group%" PRId64 "-%s", group, text_or(busy->core_type, "")));
    trace_span(trace, lane, "", busy->name, busy->start_ns, busy->duration_ns);
    trace_text(trace, "Core Type", busy->core_type);
    trace_int(trace, "Block Id", busy->block);
    trace_int(trace, "Checkpoint Info", busy->checkpoint);
    trace_end(trace);
}

/* msprof gives these a process of their own; they belong with their tasks. */
static struct lane *fusion_lane(struct trace *trace, const struct fusion_subtask *subtask)
{
    enum { FIRST_LANE = 80000 };
    const int64_t device = or_else(subtask->device, 0),
                  stream = or_else(subtask->stream, 0) & 0xFFFF;
    if (trace->epoch)
        return trace_named_lane(trace, &fusion_layer, device, 0, "Fusion Task");
    struct lane *const lane = trace_find_lane(trace, &hardware_layer, device, FIRST_LANE + stream);
    return lane ? lane
                : trace_add_lane(trace, &hardware_layer, device, FIRST_LANE + stream,
                                 text_format("Stream %" PRId64 " fusion", stream));
}

static void draw_fusion(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct fusion_subtask *const subtask = as_fusion_subtask(record);
    trace_span(trace, fusion_lane(trace, subtask), "Fusion ", subtask->name, subtask->start_ns,
               subtask->duration_ns);
    trace_int(trace, "Task Id", subtask->task);
    trace_int(trace, "Acc Id", subtask->accelerator);
    trace_text(trace, "Task Type", subtask->device_type);
    trace_text(trace, "Fusion Task Type", subtask->name);
    trace_int(trace, "Mission Id", subtask->mission);
    trace_int(trace, "Ccu Die Id", subtask->die);
    trace_end(trace);
}

const struct track blocks_track = {.kind = KIND_BLOCK, .draw = draw_block};
const struct track pipes_track = {.kind = KIND_PIPE_BUSY, .draw = draw_pipe};
const struct track fusion_track = {.kind = KIND_FUSION_SUBTASK, .draw = draw_fusion};
