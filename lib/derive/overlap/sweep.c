#include "derive/overlap/sweep.h"

#include "base/memory.h"

static void close_time_range(struct sweep *sweep, enum activity activity)
{
    const struct time_range time_range = sweep->open[activity];
    if (sweep->is_open[activity] && time_range.end_ns > time_range.start_ns)
        sweep->report(sweep->context, activity, time_range);
    sweep->is_open[activity] = false;
}

static void extend(struct sweep *sweep, enum activity activity, struct time_range more)
{
    struct time_range *const open = &sweep->open[activity];
    if (sweep->is_open[activity] && more.start_ns <= open->end_ns) {
        open->end_ns = MAX(open->end_ns, more.end_ns);
        return;
    }
    close_time_range(sweep, activity);
    sweep->is_open[activity] = true;
    *open = more;
}

/* Accounts for the time up to `time_ns`, in which nothing starts. */
static void move_to(struct sweep *sweep, int64_t time_ns)
{
    const int64_t not_computing = MAX(sweep->now_ns, sweep->busy_until_ns[COMPUTE]);
    const int64_t communicating = MIN(time_ns, sweep->busy_until_ns[COMMUNICATION]);
    if (not_computing < communicating)
        extend(sweep, EXPOSED_COMMUNICATION, (struct time_range){not_computing, communicating});
    const int64_t free_from = MAX(not_computing, communicating);
    if (free_from < time_ns)
        extend(sweep, IDLE, (struct time_range){free_from, time_ns});
    sweep->now_ns = MAX(sweep->now_ns, time_ns);
}

void sweep_add(struct sweep *sweep, enum activity activity, struct time_range work)
{
    if (!sweep->has_begun) {
        sweep->has_begun = true;
        sweep->now_ns = sweep->span_end_ns = work.start_ns;
        sweep->busy_until_ns[COMPUTE] = sweep->busy_until_ns[COMMUNICATION] = work.start_ns;
    }
    move_to(sweep, work.start_ns);
    sweep->span_end_ns = MAX(sweep->span_end_ns, work.end_ns);
    if (activity == IDLE)
        return;
    sweep->busy_until_ns[activity] = MAX(sweep->busy_until_ns[activity], work.end_ns);
    extend(sweep, activity, work);
    close_time_range(sweep, IDLE);
}

int64_t sweep_advance(struct sweep *sweep, int64_t time_ns)
{
    if (!sweep->has_begun)
        return time_ns;
    /* Time past the last work is idle only if more work follows. */
    move_to(sweep, MIN(time_ns, sweep->span_end_ns));
    int64_t earliest = MIN(time_ns, sweep->now_ns);
    for (enum activity activity = 0; activity < ACTIVITIES; activity++) {
        if (sweep->open[activity].end_ns < (activity == IDLE ? sweep->now_ns : time_ns))
            close_time_range(sweep, activity);
        if (sweep->is_open[activity])
            earliest = MIN(earliest, sweep->open[activity].start_ns);
    }
    return earliest;
}

void sweep_finish(struct sweep *sweep)
{
    sweep_advance(sweep, INT64_MAX);
    for (enum activity activity = 0; activity < ACTIVITIES; activity++)
        close_time_range(sweep, activity);
}
