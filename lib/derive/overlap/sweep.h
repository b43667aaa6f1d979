/*
 * Reads one device's work in order of start time. It finds the intervals of four states: computing,
 * communicating, communicating without computing, and neither. Adjacent intervals of one state are
 * merged. Each interval is reported when it cannot grow any more.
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

/* Add work that is neither compute nor communication as IDLE. It only extends the total time. */
void sweep_add(struct sweep *sweep, enum activity activity, struct time_range work);

/*
 * Declares that no more work starts before `time_ns`. Returns the earliest start still to report.
 */
int64_t sweep_advance(struct sweep *sweep, int64_t time_ns);

void sweep_finish(struct sweep *sweep);

#endif
