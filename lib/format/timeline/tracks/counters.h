/*
 * Counter tracks, described as data:
 *
 *     COUNTER_TRACK(hbm, KIND_HBM, "HBM", 24,
 *                   {"HBM {stack}/Read", {{"Read(MB/s)", "read_bytes_per_s", AS_MIB}}}, ...)
 *
 * defines hbm_track for tracks.def. Names and keys are patterns (pattern.h). A record gives a
 * point to each counter for which it has the fields of the name and of the first series.
 */
#ifndef FORMAT_TIMELINE_TRACKS_COUNTERS_H
#define FORMAT_TIMELINE_TRACKS_COUNTERS_H

#include "format/msprof/samples/pattern.h"
#include "format/timeline/tracks/track.h"

struct series {
    const char *key;
    const char *field; /* null: always 0 */
    double scale;
};

enum { SERIES_MAX = 6 };

enum counter_flag {
    /* Records with the same time make one point. If they share a key, the largest value is used. */
    GATHERED = 1,
    FOR_VENDOR = 2, /* only in msprof's form of the timeline */
    FOR_VIEWERS = 4,
};

struct counter {
    const char *name;
    struct series series[SERIES_MAX];
    uint32_t flags;
};

struct counter_track {
    struct layer layer;
    const struct counter *counters; /* ends with a null name */
};

struct counter_state {
    const struct counter_track *track;
    uint32_t device_slot;
    struct compiled_counter *counters;
    size_t counter_count;
    int64_t device, time_ns; /* of the points that are being gathered */
};

void counters_draw(const struct counter_track *track, struct trace *trace,
                   struct counter_state *state, const struct record *record);
void counters_close(struct trace *trace, void *state);

#define COUNTER_TRACK(name, kind_id, process, order, ...)                                          \
    static const struct counter name##_counters[] = {__VA_ARGS__, {0}};                            \
    static void draw_##name(struct trace *trace, void *state, const struct record *record)         \
    {                                                                                              \
        static const struct counter_track track = {{process, order}, name##_counters};             \
        counters_draw(&track, trace, state, record);                                               \
    }                                                                                              \
    const struct track name##_track = {.kind = (kind_id),                                          \
                                       .state_size = sizeof(struct counter_state),                 \
                                       .draw = draw_##name,                                        \
                                       .close = counters_close}

#endif
