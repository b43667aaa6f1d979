/* How one kind of record is drawn. Each is described under tracks/ and listed in tracks.def. */
#ifndef FORMAT_TIMELINE_TRACKS_TRACK_H
#define FORMAT_TIMELINE_TRACKS_TRACK_H

#include "format/msprof/vendor.h"
#include "format/timeline/trace.h"

struct track {
    enum kind_id kind;
    size_t state_size; /* zeroed bytes that last for one capture */
    /* Receives only events, and records that have a start. */
    void (*draw)(struct trace *trace, void *state, const struct record *record);
    void (*close)(struct trace *trace, void *state); /* optional */
};

#define TRACK(name) extern const struct track name##_track;
#include "format/timeline/tracks/tracks.def"
#undef TRACK

/* The layers that several tracks draw on. */
extern const struct layer cann_layer, hardware_layer, torch_layer;

static inline struct lane *torch_lane(struct trace *trace, int64_t thread)
{
    return trace_numbered_lane(trace, &torch_layer, ON_THE_HOST, thread, "Thread");
}

#endif
