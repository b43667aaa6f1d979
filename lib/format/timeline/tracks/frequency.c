/*
 * The AI Core Freq counter. msprof carries the line to the ends of the collection, and its Python
 * also repeats the value every millisecond; the vendor's form of the timeline does the same.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "format/timeline/tracks/track.h"

enum { REPEATS_MAX = 100000000 };

static const struct layer layer = {"AI Core Freq", 15};

struct line {
    bool has_begun;
    int64_t time_ns;
    double mhz;
};

static void put_point(struct trace *trace, int64_t device, int64_t time_ns, double mhz)
{
    trace_counter(trace, &layer, device, TEXT("AI Core Freq"), time_ns);
    if (mhz == trunc(mhz))
        trace_int(trace, "MHz", round_to_int(mhz));
    else
        trace_real(trace, "MHz", mhz);
    trace_end(trace);
}

static void continue_line(struct trace *trace, const struct device *device, struct line *line,
                          int64_t time_ns, double mhz)
{
    const bool repeats = vendor_is_python(trace->context);
    if (!repeats && time_ns < device->begin_ns) {
        line->mhz = mhz;
        return;
    }
    if (!line->has_begun && !repeats && device->begin_ns != ABSENT)
        put_point(trace, device->device, device->begin_ns,
                  line->mhz > 0 ? line->mhz : device->core_mhz);
    /* A time past the collection's end is garbage, and must not fill the disk. */
    if (line->has_begun && repeats && time_ns <= device->end_ns) {
        const int64_t count =
            (MAX(subtract_clamped(time_ns, line->time_ns), 0) - NS_PER_US) / NS_PER_MS;
        for (int64_t i = 1; i <= count && count < REPEATS_MAX; i++)
            put_point(trace, device->device, line->time_ns + i * NS_PER_MS, line->mhz);
    }
    put_point(trace, device->device, time_ns, mhz);
    *line = (struct line){true, time_ns, mhz};
}

static void draw(struct trace *trace, void *lines, const struct record *record)
{
    const struct frequency *const frequency = as_frequency(record);
    const struct device *const device = capture_device(trace->context, frequency->device);
    if (!trace->epoch || device->device == ABSENT)
        put_point(trace, or_else(frequency->device, 0), frequency->start_ns, frequency->mhz);
    else if (device->shows_frequency != false)
        continue_line(trace, device,
                      map_obtain(lines, (uint64_t)device->device, sizeof(struct line)),
                      frequency->start_ns, frequency->mhz);
}

static void close_track(struct trace *trace, void *lines)
{
    for (size_t i = 0; trace->epoch && i < trace->context->device_count; i++) {
        const struct device *const device = trace->context->devices[i];
        if (device->shows_frequency != true || device->begin_ns == ABSENT)
            continue;
        struct line *const line = map_obtain(lines, (uint64_t)device->device, sizeof *line);
        if (!line->has_begun && vendor_is_python(trace->context))
            continue_line(trace, device, line, or_else(device->anchor_ns, device->begin_ns),
                          device->core_mhz);
        const double mhz = line->mhz > 0 ? line->mhz : device->core_mhz;
        if (device->end_ns != ABSENT)
            continue_line(trace, device, line, device->end_ns, mhz);
        else if (!line->has_begun)
            put_point(trace, device->device, device->begin_ns, mhz);
    }
    map_free(lines, free);
}

const struct track frequency_track = {KIND_FREQUENCY, sizeof(struct map), draw, close_track};
