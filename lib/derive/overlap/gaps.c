#include "derive/overlap/gaps.h"

#include "base/memory.h"
#include "model/task.h"

static int64_t length(int64_t from, int64_t to)
{
    return to > from ? subtract_clamped(to, from) : 0;
}

/* All earlier intervals began before the new `since_ns`, so the part after it is continuous. */
static void cover_move(struct cover *cover, int64_t since_ns)
{
    if (!cover->is_used)
        *cover = (struct cover){true, since_ns, 0, ABSENT};
    if (cover->since_ns != since_ns)
        *cover = (struct cover){true, since_ns, length(since_ns, cover->until_ns), cover->until_ns};
}

static void cover_add(struct cover *cover, int64_t since_ns, struct time_range time_range)
{
    cover_move(cover, since_ns);
    const int64_t from = MAX(time_range.start_ns, MAX(since_ns, cover->until_ns));
    cover->covered_ns = add_clamped(cover->covered_ns, length(from, time_range.end_ns));
    cover->until_ns = MAX(cover->until_ns, time_range.end_ns);
}

static int64_t cover_within(struct cover *cover, struct time_range gap)
{
    if (!cover)
        return 0;
    cover_move(cover, gap.start_ns);
    return cover->covered_ns - length(gap.end_ns, cover->until_ns);
}

static const struct text *cause_of(const struct gap *gap)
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
    return gap->host_ns > 0 ? TEXT("host") : TEXT("device");
}

static void describe(struct gap_finder *finder, const struct task *next, struct gap *gap)
{
    const struct time_range time_range = {finder->computed_until_ns, next->start_ns};
    *gap = gap_blank;
    gap->start_ns = time_range.start_ns;
    gap->duration_ns = length(time_range.start_ns, time_range.end_ns);
    gap->device = next->device;
    gap->previous = finder->last_op;
    gap->next = next->name;
    gap->stream = next->stream;
    const int64_t launch_ns = or_else(next->launch_ns, next->call_ns);
    if (launch_ns != ABSENT && !finder->has_two_clocks)
        gap->host_ns = length(time_range.start_ns, MIN(launch_ns, time_range.end_ns));
    gap->comm_ns = cover_within(&finder->communication, time_range);
    gap->wait_ns = cover_within(map_get(&finder->waits, (uint64_t)next->stream), time_range);
    gap->copy_ns = cover_within(&finder->copies, time_range);
    gap->cause = cause_of(gap);
}

bool gaps_add_compute(struct gap_finder *finder, const struct task *op, int64_t shortest_ns,
                      struct gap *gap)
{
    const bool ends_gap = length(gaps_earliest(finder), op->start_ns) >= MAX(shortest_ns, 1);
    if (ends_gap)
        describe(finder, op, gap);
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
    const struct text *const type = task_best_type(task);
    if (!type)
        return;
    struct cover *cover = NULL;
    if (strstr(type->bytes, "WAIT"))
        cover = map_obtain(&finder->waits, (uint64_t)task->stream, sizeof *cover);
    else if (strstr(type->bytes, "MEMCPY") || strstr(type->bytes, "DMA"))
        cover = &finder->copies;
    if (cover)
        cover_add(cover, gaps_earliest(finder),
                  (struct time_range){task->start_ns, task_end(task)});
}

void gaps_free(struct gap_finder *finder)
{
    map_free(&finder->waits, free);
}
