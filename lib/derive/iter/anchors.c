#include "derive/iter/anchors.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/iter/period.h"
#include "model/iteration.h"
#include "model/task.h"
#include "stream/scene.h"

/* A period is settled before the end once so many ops have shown it so often. */
enum { ENOUGH_OPS = 64 << 10, ENOUGH_REPEATS = 12, STREAMS_MAX = 1 << 17 };

struct op {
    int64_t start_ns, end_ns;
    struct op_keys keys;
};

struct cutter {
    int64_t device;
    struct period_search search;
    struct spool unsettled; /* the ops that wait for the period */
    bool is_settled;
    struct period period; /* with a given anchor, its key and zeroes */
    struct spool leading; /* the latest ops; they open the next iteration if an anchor comes */

    int64_t iteration; /* the open one, or 0 */
    int64_t start_ns, end_ns, ops;
};

static void close_iteration(struct anchors *anchors, const struct cutter *cutter, int64_t end_ns,
                            int64_t holds_until_ns)
{
    struct iteration iteration = iteration_blank;
    iteration.start_ns = cutter->start_ns;
    iteration.duration_ns = iteration.time_ns = subtract_clamped(end_ns, cutter->start_ns);
    iteration.iteration = cutter->iteration;
    iteration.device = cutter->device;
    iteration.source = anchors->name ? TEXT("anchor") : TEXT("auto");
    reorder_put(anchors->output, &iteration.head);
    windows_add(anchors->windows, cutter->device,
                (struct window){cutter->start_ns, holds_until_ns, cutter->iteration, STEP_MODEL});
    anchors->iterations++;
}

/* What follows the last whole period is no part of it. */
static void count_oldest(struct cutter *cutter)
{
    if (cutter->ops++ < cutter->period.ops || !cutter->period.ops)
        cutter->end_ns =
            MAX(cutter->end_ns, ((const struct op *)spool_peek(&cutter->leading))->end_ns);
    spool_pop(&cutter->leading);
}

static void cut(struct anchors *anchors, struct cutter *cutter, struct op op)
{
    *(struct op *)spool_push(&cutter->leading, sizeof op) = op;
    const int64_t start_ns = ((const struct op *)spool_peek(&cutter->leading))->start_ns;
    if ((op.keys.name == cutter->period.anchor || op.keys.run == cutter->period.anchor) &&
        (!cutter->iteration || start_ns > cutter->start_ns)) {
        if (cutter->iteration)
            close_iteration(anchors, cutter, start_ns, start_ns);
        cutter->iteration++;
        cutter->start_ns = cutter->end_ns = start_ns;
        cutter->ops = 0;
    }
    if ((int64_t)cutter->leading.count > cutter->period.lead)
        count_oldest(cutter);
}

static void settle(struct anchors *anchors, struct cutter *cutter, bool is_whole)
{
    if (!period_find(&cutter->search, is_whole, &cutter->period) ||
        (!is_whole && cutter->period.repeats < ENOUGH_REPEATS))
        return;
    cutter->is_settled = true;
    period_free(&cutter->search);
    for (const struct op *op; (op = spool_peek(&cutter->unsettled)); spool_pop(&cutter->unsettled))
        cut(anchors, cutter, *op);
}

static void add_op(struct anchors *anchors, struct cutter *cutter, const struct task *task)
{
    if (anchors->recent_names.count == STREAMS_MAX)
        map_free(&anchors->recent_names, free);
    uint64_t *const recent =
        map_obtain(&anchors->recent_names, map_pair(task->device, task->stream), sizeof *recent);
    const struct op op = {task->start_ns, task_end(task), period_keys(recent, task->name)};
    if (cutter->is_settled) {
        cut(anchors, cutter, op);
        return;
    }
    *(struct op *)spool_push(&cutter->unsettled, sizeof op) = op;
    period_add(&cutter->search, op.keys, task->name);
    if (cutter->search.ops % ENOUGH_OPS == 0)
        settle(anchors, cutter, false);
}

void anchors_add(struct anchors *anchors, const struct task *task)
{
    if (task->start_ns == ABSENT || (!anchors->name && !task_is_op(task)))
        return;
    struct cutter *const cutter =
        map_obtain(&anchors->devices, (uint64_t)task->device, sizeof *cutter);
    if (anchors->devices.count > SCENE_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", SCENE_ITEMS_MAX);
    cutter->device = task->device;
    if (!anchors->name) {
        add_op(anchors, cutter, task);
        return;
    }
    cutter->is_settled = true;
    cutter->period.anchor = true;
    const bool is_anchor =
        text_equal(task->name, anchors->name) || text_equal(task->op_type, anchors->name);
    cut(anchors, cutter, (struct op){task->start_ns, task_end(task), {.name = is_anchor}});
}

int64_t anchors_earliest_open(const struct anchors *anchors)
{
    int64_t earliest = INT64_MAX;
    const struct cutter *cutter;
    MAP_EACH (cutter, &anchors->devices) {
        const struct op *const oldest =
            spool_peek(cutter->is_settled ? &cutter->leading : &cutter->unsettled);
        if (cutter->iteration)
            earliest = MIN(earliest, cutter->start_ns);
        else if (oldest)
            earliest = MIN(earliest, oldest->start_ns);
    }
    return earliest;
}

static void tell_period(const struct anchors *anchors, const struct cutter *cutter)
{
    const char *const capture = text_or(anchors->capture, "input");
    const int64_t device = or_else(cutter->device, 0);
    if (cutter->is_settled)
        diag_note("%s: device %" PRId64 ": %" PRId64 " iterations, with a period of %" PRId64
                  " op(s) in which %s is number %" PRId64,
                  capture, device, cutter->iteration, cutter->period.ops,
                  text_or(cutter->period.name, "a nameless one"), cutter->period.lead + 1);
    else
        diag_note("%s: device %" PRId64 ": its %" PRId64 " op(s) have no repeating period; "
                  "try --anchor with an op that runs once a step",
                  capture, device, cutter->search.ops);
}

static void finish_device(struct anchors *anchors, struct cutter *cutter)
{
    if (!cutter->is_settled)
        settle(anchors, cutter, true);
    while (cutter->leading.count)
        count_oldest(cutter);
    if (cutter->iteration && cutter->ops < cutter->period.ops - cutter->period.ops / 10)
        cutter->iteration--; /* the capture ended in the middle of it */
    else if (cutter->iteration)
        close_iteration(anchors, cutter, cutter->end_ns, add_clamped(cutter->end_ns, 1));
    if (!anchors->name && !failed())
        tell_period(anchors, cutter);
    period_free(&cutter->search);
    spool_free(&cutter->unsettled);
    spool_free(&cutter->leading);
}

void anchors_finish(struct anchors *anchors)
{
    struct cutter *cutter;
    MAP_EACH (cutter, &anchors->devices)
        finish_device(anchors, cutter);
    map_free(&anchors->devices, free);
    map_free(&anchors->recent_names, free);
}
