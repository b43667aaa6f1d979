#include "derive/overlap/gaps.h"

#include "base/memory.h"
#include "model/task.h"

static const struct text *cause_of(const struct gap *gap, int64_t drift_ns)
{
    const int64_t half = gap->duration_ns - gap->duration_ns / 2;
    if (gap->comm_ns >= half)
        return TEXT("communication");
    if (gap->host_ns >= half)
        return TEXT("host");
    if (gap->wait_ns >= half)
        return TEXT("stream");
    if (gap->copy_ns >= half)
        return TEXT("copy");
    if (gap->host_ns == ABSENT)
        return TEXT("unknown");
    return is_launch_delay(gap->host_ns, gap->duration_ns - gap->host_ns, drift_ns)
               ? TEXT("host")
               : TEXT("device");
}

static void describe(struct gap_finder *finder, const struct task *next, struct launch_time launch,
                     struct gap *gap)
{
    const struct time_range time_range = {finder->computed_until_ns, next->start_ns};
    *gap = gap_blank;
    gap->start_ns = time_range.start_ns;
    gap->duration_ns = time_until(time_range.start_ns, time_range.end_ns);
    gap->device = next->device;
    gap->previous = finder->last_op;
    gap->next = next->name;
    gap->stream = next->stream;
    if (launch.ns != ABSENT)
        gap->host_ns = time_until(time_range.start_ns, MIN(launch.ns, time_range.end_ns));
    gap->comm_ns = cover_within(&finder->communication, time_range);
    gap->wait_ns = cover_within(map_get(&finder->others.waits, (uint64_t)next->stream), time_range);
    gap->copy_ns = cover_within(&finder->others.copies, time_range);
    gap->cause = cause_of(gap, launch.drift_ns);
}

bool gaps_add_compute(struct gap_finder *finder, const struct task *op, struct launch_time launch,
                      int64_t shortest_ns, struct gap *gap)
{
    const bool ends_gap = time_until(gaps_earliest(finder), op->start_ns) >= MAX(shortest_ns, 1);
    if (ends_gap)
        describe(finder, op, launch, gap);
    const int64_t end_ns = MAX(task_end(op), op->start_ns);
    if (!finder->has_computed || end_ns > finder->computed_until_ns) {
        finder->has_computed = true;
        finder->computed_until_ns = end_ns;
        finder->last_op = op->name;
    }
    return ends_gap;
}

void gaps_add_communication(struct gap_finder *finder, struct time_range time_range)
{
    cover_add(&finder->communication, gaps_earliest(finder), time_range);
}

void gaps_add_other(struct gap_finder *finder, const struct task *task)
{
    task_covers_add(&finder->others, gaps_earliest(finder), task);
}

void gaps_free(struct gap_finder *finder)
{
    task_covers_free(&finder->others);
}
