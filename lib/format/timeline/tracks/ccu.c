/* The CCU process: its instructions, and the bandwidth of its channels. */
#include <inttypes.h>

#include "format/msprof/unit_arguments.h"
#include "format/timeline/tracks/track.h"

static const struct layer layer = {"CCU", 30};

static void draw_instruction(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct ccu_instruction *const ccu = as_ccu_instruction(record);
    trace_span(trace, trace_named_lane(trace, &layer, or_else(ccu->device, 0), 0, "Communication"),
               "", ccu->name, ccu->start_ns, ccu->duration_ns);
    const struct arguments arguments = ccu_arguments(ccu, false);
    trace_arguments(trace, &arguments);
    trace_end(trace);
}

static void draw_channel(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct ccu_channel *const sample = as_ccu_channel(record);
    if (trace->epoch) /* msprof has these in a table only */
        return;
    trace_counter(trace, &layer, or_else(sample->device, 0),
                  text_format("Die %" PRId64 " Channel %" PRId64, or_else(sample->die, 0),
                              or_else(sample->channel, 0)),
                  sample->start_ns);
    trace_real(trace, "MB/s", sample->mean_mib_s);
    trace_end(trace);
}

const struct track ccu_track = {.kind = KIND_CCU_INSTRUCTION, .draw = draw_instruction};
const struct track ccu_channels_track = {.kind = KIND_CCU_CHANNEL, .draw = draw_channel};
