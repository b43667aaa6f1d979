/* A CANN process for each DPU, and arrows from its tasks to the NPU's. */
#include "format/msprof/unit_arguments.h"
#include "format/timeline/tracks/track.h"

static const struct layer layer = {"CANN", DPU_LAYER_ORDER};

static void draw_task(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct dpu_task *const task = as_dpu_task(record);
    trace_span(
        trace,
        trace_numbered_lane(trace, &layer, or_else(task->dpu, 0), task->dpu_stream, "Stream"), "",
        task->name ? task->name : TEXT("N/A"), task->start_ns, task->duration_ns);
    const struct arguments arguments = dpu_arguments(task, false);
    trace_arguments(trace, &arguments);
    trace_end(trace);
}

/* An arrow cannot point back in time, so it leaves whichever of the two started first. */
static void draw_link(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct dpu_link *const link = as_dpu_link(record);
    if (trace->epoch || link->dpu_start_ns == ABSENT || link->task_start_ns == ABSENT)
        return;
    const struct flow_end dpu = {
        trace_numbered_lane(trace, &layer, or_else(link->dpu, 0), link->dpu_stream, "Stream"),
        link->dpu_start_ns};
    const struct flow_end npu = {trace_numbered_lane(trace, &hardware_layer,
                                                     or_else(link->device, 0), link->stream,
                                                     "Stream"),
                                 link->task_start_ns};
    const bool dpu_leads = dpu.time_ns <= npu.time_ns;
    trace_flow(trace, "DpuToDevice", 0, dpu_leads ? dpu : npu, dpu_leads ? npu : dpu);
}

const struct track dpu_track = {.kind = KIND_DPU_TASK, .draw = draw_task};
const struct track dpu_links_track = {.kind = KIND_DPU_LINK, .draw = draw_link};
