#include "derive/overlap/latency.h"

static void note_early_task(struct launch_clock *clock, int64_t early_ns)
{
    clock->early_tasks++;
    for (size_t i = 0; i < EARLY_TASKS_MIN; i++) {
        const int64_t kept_ns = clock->earliest_ns[i];
        clock->earliest_ns[i] = MAX(kept_ns, early_ns);
        early_ns = MIN(kept_ns, early_ns);
    }
    clock->offset_ns = clock->earliest_ns[EARLY_TASKS_MIN - 1];
}

int64_t launch_clock_add(struct launch_clock *clock, const struct task *task)
{
    const int64_t launch_ns = or_else(task->launch_ns, task->call_ns);
    if (launch_ns == ABSENT || task->start_ns == ABSENT)
        return ABSENT;
    clock->tasks++;
    if (launch_ns > task->start_ns)
        note_early_task(clock, subtract_clamped(launch_ns, task->start_ns));
    const int64_t latency_ns =
        add_clamped(subtract_clamped(task->start_ns, launch_ns), clock->offset_ns);
    if (clock->tasks == 1 || latency_ns <= USUAL_LATENCY_NS)
        clock->agreed_ns = task->start_ns;
    return MAX(latency_ns, 0);
}

int64_t launch_clock_drift(const struct launch_clock *clock, int64_t time_ns)
{
    enum { NS_PER_DRIFT_NS = 10000 }; /* 100 ppm; real captures have shown 25 */
    return clock->tasks ? MAX(subtract_clamped(time_ns, clock->agreed_ns), 0) / NS_PER_DRIFT_NS : 0;
}

void launch_clock_report(const struct launch_clock *clock, struct writer *writer, int64_t rank,
                         int64_t device)
{
    if (!clock->early_tasks)
        return;
    struct latency_offset offset = latency_offset_blank;
    offset.rank = rank;
    offset.device = device;
    offset.offset_ns = clock->offset_ns;
    offset.tasks = clock->tasks;
    offset.early_tasks = clock->early_tasks;
    writer_put(writer, &offset.head);
}
