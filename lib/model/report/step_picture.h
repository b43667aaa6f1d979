/* What one device and its host did during one step, as a bounded number of bars on lanes. */
#ifndef MODEL_REPORT_STEP_PICTURE_H
#define MODEL_REPORT_STEP_PICTURE_H

#include "stream/kinds.h"

enum { PICTURE_BARS = 6000, PICTURE_LANES_PER_KIND = 8, PICTURE_PHASES = 3 };

enum picture_lane_kind {
    PICTURE_TORCH_OPS,
    PICTURE_CALLS,
    PICTURE_STREAM,
    PICTURE_COMM,
    PICTURE_GAPS,
    PICTURE_LANE_KINDS
};

enum { PICTURE_LANES = PICTURE_LANE_KINDS * PICTURE_LANES_PER_KIND };

/* Null, for a step without a phase, is a phase of its own. */
static inline bool same_phase(const struct text *a, const struct text *b)
{
    return a && b ? text_equal(a, b) : a == b;
}

struct picture_lane {
    bool is_used;
    bool is_shared; /* the last lane of a kind takes all that have no lane of their own */
    int64_t id;     /* the thread or stream, or the hash of a group */
};

/* One event, or several neighbours that together are no longer than the picture's resolution. */
struct picture_bar {
    int64_t start_ns, end_ns; /* from the start of the step, and cut to it */
    int64_t count, busy_ns, longest_ns;
    const struct text *name; /* of the longest event; for a gap, its cause */
    size_t lane;             /* kind * PICTURE_LANES_PER_KIND + its number within the kind */
};

struct step_picture {
    struct breakdown step;
    int64_t resolution_ns; /* 0 if each event has its own bar */
    struct picture_lane lanes[PICTURE_LANES];
    size_t bar_count;
    struct picture_bar bars[PICTURE_BARS]; /* in order of start */
};

/* Both steps are of one phase, and from the device that has the slowest step of that phase. */
struct phase_pictures {
    const struct text *capture;
    int64_t steps;               /* of that device; 0 if there are no pictures */
    struct step_picture typical; /* the median step; empty if there is only one step */
    struct step_picture slowest;
};

#endif
