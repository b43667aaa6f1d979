#include "derive/iter/anchors.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/iter/period.h"
#include "model/iteration.h"
#include "model/ops/op_class.h"
#include "model/task.h"
#include "stream/capture_context.h"

/* A period is settled before the end once so many ops have shown it so often. */
enum { ENOUGH_OPS = 64 << 10, ENOUGH_REPEATS = 12, STREAMS_MAX = 1 << 17 };

struct op {
    int64_t start_ns, end_ns;
    struct op_keys keys;
};

struct device_anchor {
    int64_t device;
    struct period_search search;
    struct spool unsettled; /* the ops that wait for the period */
    bool is_settled;
    struct period period; /* with a given anchor, its key and zeroes */
    struct spool leading; /* the latest ops; they open the next iteration if an anchor comes */

    int64_t iteration; /* the open one, or 0 */
    int64_t start_ns, end_ns, ops;
};

static void close_iteration(struct anchors *anchors, const struct device_anchor *device_anchor,
                            int64_t end_ns, int64_t holds_until_ns)
{
    struct iteration iteration = iteration_blank;
    iteration.start_ns = device_anchor->start_ns;
    iteration.duration_ns = iteration.time_ns = subtract_clamped(end_ns, device_anchor->start_ns);
    iteration.iteration = device_anchor->iteration;
    iteration.device = device_anchor->device;
    iteration.source = anchors->name ? TEXT("anchor") : TEXT("auto");
    reorder_put(anchors->output, &iteration.head);
    windows_add(anchors->windows, device_anchor->device,
                (struct window){device_anchor->start_ns, holds_until_ns, device_anchor->iteration,
                                STEP_MODEL});
    anchors->iterations++;
}

/* The ops after the last complete period are not part of it. */
static void count_oldest(struct device_anchor *device_anchor)
{
    if (device_anchor->ops++ < device_anchor->period.ops || !device_anchor->period.ops)
        device_anchor->end_ns =
            MAX(device_anchor->end_ns,
                ((const struct op *)spool_peek(&device_anchor->leading))->end_ns);
    spool_pop(&device_anchor->leading);
}

static void cut(struct anchors *anchors, struct device_anchor *device_anchor, struct op op)
{
    *(struct op *)spool_push(&device_anchor->leading, sizeof op) = op;
    const int64_t start_ns = ((const struct op *)spool_peek(&device_anchor->leading))->start_ns;
    if ((op.keys.name == device_anchor->period.anchor ||
         op.keys.run == device_anchor->period.anchor) &&
        (!device_anchor->iteration || start_ns > device_anchor->start_ns)) {
        if (device_anchor->iteration)
            close_iteration(anchors, device_anchor, start_ns, start_ns);
        device_anchor->iteration++;
        device_anchor->start_ns = device_anchor->end_ns = start_ns;
        device_anchor->ops = 0;
    }
    if ((int64_t)device_anchor->leading.count > device_anchor->period.lead)
        count_oldest(device_anchor);
}

static void settle(struct anchors *anchors, struct device_anchor *device_anchor, bool is_final)
{
    if (!period_find(&device_anchor->search, is_final, &device_anchor->period) ||
        (!is_final && device_anchor->period.repeats < ENOUGH_REPEATS) ||
        (anchors->wants_steps && !period_is_step(&device_anchor->search, &device_anchor->period)))
        return;
    device_anchor->is_settled = true;
    period_free(&device_anchor->search);
    for (const struct op *op; (op = spool_peek(&device_anchor->unsettled));
         spool_pop(&device_anchor->unsettled))
        cut(anchors, device_anchor, *op);
}

static void add_op(struct anchors *anchors, struct device_anchor *device_anchor,
                   const struct task *task)
{
    if (anchors->recent_names.count == STREAMS_MAX)
        map_free(&anchors->recent_names, free);
    uint64_t *const recent =
        map_obtain(&anchors->recent_names, map_pair(task->device, task->stream), sizeof *recent);
    const struct op op = {task->start_ns, task_end(task), period_keys(recent, task->name)};
    if (device_anchor->is_settled) {
        cut(anchors, device_anchor, op);
        return;
    }
    *(struct op *)spool_push(&device_anchor->unsettled, sizeof op) = op;
    period_add(&device_anchor->search, op.keys, task->name);
    if (device_anchor->search.ops % ENOUGH_OPS == 0)
        settle(anchors, device_anchor, false);
}

void anchors_add(struct anchors *anchors, const struct task *task)
{
    if (task->start_ns == ABSENT || (!anchors->name && !task_is_op(task)))
        return;
    struct device_anchor *const device_anchor =
        map_obtain(&anchors->devices, (uint64_t)task->device, sizeof *device_anchor);
    if (anchors->devices.count > CAPTURE_CONTEXT_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
    device_anchor->device = task->device;
    if (!anchors->name) {
        add_op(anchors, device_anchor, task);
        return;
    }
    device_anchor->is_settled = true;
    device_anchor->period.anchor = true;
    const bool is_anchor = text_equal(task->name, anchors->name) ||
                           text_equal(task->op_type, anchors->name) ||
                           (task_is_op(task) && text_equal(task_base_type(task), anchors->name));
    cut(anchors, device_anchor, (struct op){task->start_ns, task_end(task), {.name = is_anchor}});
}

int64_t anchors_earliest_open(const struct anchors *anchors)
{
    int64_t earliest = INT64_MAX;
    const struct device_anchor *device_anchor;
    MAP_EACH (device_anchor, &anchors->devices) {
        const struct op *const oldest = spool_peek(
            device_anchor->is_settled ? &device_anchor->leading : &device_anchor->unsettled);
        if (device_anchor->iteration)
            earliest = MIN(earliest, device_anchor->start_ns);
        else if (oldest)
            earliest = MIN(earliest, oldest->start_ns);
    }
    return earliest;
}

static void report_period(const struct anchors *anchors, const struct device_anchor *device_anchor)
{
    const char *const capture = text_or(anchors->capture, "input");
    const int64_t device = or_else(device_anchor->device, 0);
    if (device_anchor->is_settled)
        diag_note("%s: device %" PRId64 ": %" PRId64 " iterations, with a period of %" PRId64
                  " op(s) in which %s is number %" PRId64,
                  capture, device, device_anchor->iteration, device_anchor->period.ops,
                  text_or(device_anchor->period.name, "a nameless one"),
                  device_anchor->period.lead + 1);
    else
        diag_note("%s: device %" PRId64 ": its %" PRId64 " op(s) have no repeating period; "
                  "try --anchor with an op that runs once a step",
                  capture, device, device_anchor->search.ops);
}

static void finish_device(struct anchors *anchors, struct device_anchor *device_anchor)
{
    if (!device_anchor->is_settled)
        settle(anchors, device_anchor, true);
    while (device_anchor->leading.count)
        count_oldest(device_anchor);
    if (device_anchor->iteration &&
        device_anchor->ops < device_anchor->period.ops - device_anchor->period.ops / 10)
        device_anchor->iteration--; /* the capture ended in the middle of it */
    else if (device_anchor->iteration)
        close_iteration(anchors, device_anchor, device_anchor->end_ns,
                        add_clamped(device_anchor->end_ns, 1));
    if (device_anchor->iteration > anchors->most_iterations) {
        anchors->most_iterations = device_anchor->iteration;
        anchors->period_ops = device_anchor->period.ops;
    }
    if (!anchors->name && !anchors->wants_steps && !failed())
        report_period(anchors, device_anchor);
    period_free(&device_anchor->search);
    spool_free(&device_anchor->unsettled);
    spool_free(&device_anchor->leading);
}

void anchors_finish(struct anchors *anchors)
{
    struct device_anchor *device_anchor;
    MAP_EACH (device_anchor, &anchors->devices)
        finish_device(anchors, device_anchor);
    map_free(&anchors->devices, free);
    map_free(&anchors->recent_names, free);
}
