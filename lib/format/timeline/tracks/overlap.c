/* The Overlap Analysis process: a lane for each state of the device. */
#include "base/memory.h"
#include "format/timeline/tracks/track.h"

static const struct layer layer = {"Overlap Analysis", 31};

static const struct {
    const char *state, *name;
} lanes[] = {{"compute", "Computing"},
             {"communication", "Communication"},
             {"exposed_comm", "Communication(Not Overlapped)"},
             {"idle", "Free"}};

static void draw(struct trace *trace, void *state, const struct record *record)
{
    (void)state;
    const struct interval *const interval = as_interval(record);
    const int64_t device = or_else(interval->device, 0);
    for (int64_t id = 0; id < (int64_t)COUNT_OF(lanes); id++) {
        if (!text_is(interval->state, lanes[id].state))
            continue;
        struct lane *lane = trace_find_lane(trace, &layer, device, id);
        lane = lane ? lane : trace_add_lane(trace, &layer, device, id, text_of(lanes[id].name));
        trace_span(trace, lane, lanes[id].name, NULL, interval->start_ns, interval->duration_ns);
        trace_end(trace);
    }
}

const struct track overlap_track = {.kind = KIND_INTERVAL, .draw = draw};
