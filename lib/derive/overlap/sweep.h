/*
 * Sweeps over one device's work, given in the order of its starts, and finds the stretches in
 * which it computed, communicated, communicated without computing, and did neither.
 * Stretches of one state that touch are one. Each is reported once it can grow no more.
 */
#ifndef DERIVE_OVERLAP_SWEEP_H
#define DERIVE_OVERLAP_SWEEP_H

#include <stdbool.h>
#include <stdint.h>

enum activity { COMPUTE, COMMUNICATION, EXPOSED_COMMUNICATION, IDLE, ACTIVITIES };

struct time_range {
    int64_t start_ns, end_ns;
};

struct sweep {
    void (*report)(void *context, enum activity activity, struct time_range time_range);
    void *context;

    /* private */
    bool has_begun;
    int64_t now_ns, span_end_ns;
    int64_t busy_until_ns[ACTIVITIES];
    bool is_open[ACTIVITIES];
    struct time_range open[ACTIVITIES];
};

/* Work that is neither compute nor communication is given as IDLE: it only widens the span. */
void sweep_add(struct sweep *sweep, enum activity activity, struct time_range work);

/* No work starts before `time_ns` any more. Returns the earliest start it may still report. */
int64_t sweep_advance(struct sweep *sweep, int64_t time_ns);

void sweep_finish(struct sweep *sweep);

#endif
