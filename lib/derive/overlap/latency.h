/*
 * The time from a task's launch to its start. The host records the launch and the device the
 * start, and their clocks can differ by more than the latency. No task starts before its launch, so
 * the tasks that seem to do so show the offset. A zeroed clock is ready for one device's tasks.
 */
#ifndef DERIVE_OVERLAP_LATENCY_H
#define DERIVE_OVERLAP_LATENCY_H

#include "base/memory.h"
#include "stream/writer.h"

/* So many tasks must show an offset. Fewer can be wrong records. */
enum { EARLY_TASKS_MIN = 4 };
enum { USUAL_LATENCY_NS = 50000 }; /* an idle device starts a task within this time */

struct launch_clock {
    int64_t offset_ns; /* host clock - device clock, as far as the tasks so far show it */

    /* private */
    int64_t earliest_ns[EARLY_TASKS_MIN]; /* how early tasks were, the largest first */
    int64_t tasks, early_tasks;
    int64_t agreed_ns; /* the latest start that followed its launch closely, or else the first */
};

/* When the host launched an op, on the device's clock. */
struct launch_time {
    int64_t ns;        /* or ABSENT */
    int64_t drift_ns;  /* it may have been so much later, if the clocks have drifted apart */
    bool is_call_time; /* it is only when the launching call began */
};

/* Takes tasks in order of start time. Returns the corrected latency, 0 or more, or else ABSENT. */
int64_t launch_clock_add(struct launch_clock *clock, const struct task *task);

/* How far the clocks can have drifted until `time_ns`, since a short latency last showed them. */
int64_t launch_clock_drift(const struct launch_clock *clock, int64_t time_ns);

/* Writes a `latency_offset` record, if any task started before its launch. */
void launch_clock_report(const struct launch_clock *clock, struct writer *writer, int64_t rank,
                         int64_t device);

/*
 * A device waited `late_ns` for a launch, and then `latency_ns` for the start. Returns whether that
 * is the usual delay of a launch, which an earlier launch would have hidden.
 */
static inline bool is_launch_delay(int64_t late_ns, int64_t latency_ns, int64_t drift_ns)
{
    enum { LONGEST_NS = 1000000 };
    return late_ns > 0 && latency_ns - drift_ns <= MAX(USUAL_LATENCY_NS, MIN(late_ns, LONGEST_NS));
}

#endif
