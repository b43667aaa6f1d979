/* What the parts of the trace writer share. Tracks need only trace.h. */
#ifndef FORMAT_TIMELINE_TRACE_INTERNAL_H
#define FORMAT_TIMELINE_TRACE_INTERNAL_H

#include "format/timeline/pieces.h"
#include "format/timeline/trace.h"

struct trace_process {
    struct heading *heading;
    struct buffer description; /* until the heading is used */
    int64_t pid;
    const char *report; /* its switch */
    bool is_hidden;
    bool has_loose_flows; /* a flow's end may come without, or before, its span */
    struct map lanes;
};

/*
 * The times of a span, both exact and as doubles for a viewer. The sum of two doubles can pass the
 * start of the next span, or the end of the enclosing span. Then the lowest bits are adjusted.
 */
struct span_times {
    int64_t start_ns, end_ns;
    double late_us, short_us; /* in place of `ts` and `dur`, unless NaN */
};

/* A span that a flow may bind to. */
struct swept_span {
    int64_t start_ns, end_ns;
    double late_us;
};

/* There can be one for each of 131,072 streams, so keep it small. */
struct lane {
    int64_t tid; /* 0 if it only holds counters */
    struct trace_process *process;
    struct heading *heading;
    const struct text *name;
    const char *report;
    int64_t id, order;
    struct lane *first, *beside; /* of the lanes for crossing spans */
    uint16_t rank, depth, capacity;
    bool is_shown;

    int64_t latest_ns; /* the start of the latest span */
    double latest_late_us;
    double floor_us; /* no later span may seem to start before this */
    struct open_span {
        int64_t end_ns;
        double end_us;
    } * open;

    struct swept {
        struct swept_span latest, longest;
    } * swept; /* while flows look for their spans; null if it has had none */
};

/* Where one end of a flow is. */
struct flow_place {
    struct lane *lane;
    int64_t time_ns;
    int64_t span_ns; /* when its span starts; ABSENT if it has none */
    double late_us;
    bool is_at_span_end; /* of a span that has a duration */
};

/* lanes.c */

/* "Ascend Hardware (rank 0 NPU 0)" and "Stream 2 (3)". The second may be null. */
const struct text *labelled_name(const struct text *name, const struct text *label);
const struct text *shown_lane_name(const struct lane *lane);

/* Returns the first of the neighbouring lanes on which the span crosses no other span. */
struct lane *lane_with_room(struct trace *trace, struct lane *lane, struct span_times *times);
void lanes_free(struct trace *trace);
void headings_free(struct trace *trace);

/* trace.c */

bool trace_shows(const struct trace *trace, const struct lane *lane);

/* Makes way for an event that the caller encodes. */
void trace_begin(struct trace *trace, struct lane *lane, int64_t time_ns);

/* Passes the finished event to the output. */
void trace_deliver(struct trace *trace, struct piece_position position);

/* flows.c */

/* Whether flows wait for the end of the capture, when all spans are known. */
static inline bool flows_wait(const struct trace *trace)
{
    return !trace->epoch || trace->is_cut || trace->pieces;
}

void flows_note_span(struct trace *trace, struct lane *lane, const struct span_times *times);
void flows_keep_part(struct trace *trace);
void flows_finish(struct trace *trace);

#endif
