/*
 * dynamic_shapes: ops keep meeting shapes that they have not met, so the host prepares them again.
 * The op_state of a task does not tell this: every aclnn op is "dynamic", whatever its shapes do.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/optional_stake.h"
#include "model/task.h"

enum { SHAPES_MAX = 1 << 15 }; /* with more, the rest of the capture is not judged */

#define NEW_SHARE_MIN 0.05

struct waits {
    int64_t ops;
    double ns; /* for which the device waited for their launches */
};

struct shapes {
    uint32_t iteration_slot;
    bool has_shapes, has_later_steps;
};

struct device_shapes {
    struct map seen; /* op types, and op types with shapes */
    bool has_step;   /* the next two are valid */
    int64_t first_step, busy_until_ns;
    struct waits known, fresh; /* after the first step */
    const struct text *example;
};

static void find_slot(struct rule_run *run)
{
    const struct kind *const kind = kind_get(KIND_TASK);
    const uint32_t slot = kind_find_slot(kind, TEXT("iteration"));
    ((struct shapes *)run->capture_state)->iteration_slot =
        slot != NO_SLOT && kind->fields[slot].type == TYPE_INT ? slot : NO_SLOT;
}

static void add_op(struct shapes *shapes, struct device_shapes *device, const struct task *task,
                   int64_t step)
{
    const bool is_known_type = map_put(&device->seen, task->op_type->hash, device);
    const bool is_known_shape =
        map_put(&device->seen, hash_word(task->op_type->hash) + task->input_shapes->hash, device);
    if (step == device->first_step || !is_known_type)
        return;
    struct waits *const waits = is_known_shape ? &device->known : &device->fresh;
    const int64_t launch_ns = MIN(or_else(task->launch_ns, task->call_ns), task->start_ns);
    waits->ops++;
    if (launch_ns > device->busy_until_ns)
        waits->ns += (double)launch_ns - (double)device->busy_until_ns;
    if (!is_known_shape && !device->example)
        device->example = task->op_type;
    shapes->has_later_steps = true;
}

static void on_task(struct rule_run *run, const struct record *record)
{
    struct shapes *const shapes = run->capture_state;
    const struct task *const task = as_task(record);
    const int64_t step = record_int(record, shapes->iteration_slot);
    shapes->has_shapes |= task->input_shapes != NULL;
    if (step == ABSENT || task->start_ns == ABSENT || !task_is_op(task))
        return;
    struct device_shapes *const device = rule_device_state(run, task->device);
    if (!device->has_step) {
        device->has_step = true;
        device->first_step = step;
        device->busy_until_ns = task->start_ns;
    }
    if (task->op_type && task->input_shapes && device->seen.count < SHAPES_MAX)
        add_op(shapes, device, task, step);
    device->busy_until_ns = MAX(device->busy_until_ns, task_end(task));
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct device_shapes *const device = state;
    const struct waits known = device->known, fresh = device->fresh;
    map_free(&device->seen, NULL);
    if (!(share_of((double)fresh.ops, (double)(fresh.ops + known.ops)) >= NEW_SHARE_MIN))
        return;
    const double usual_ns = known.ops ? known.ns / (double)known.ops : ABSENT_REAL;
    struct advice advice = advice_about(job_rank, "dynamic_shapes");
    advice_offer_stake(&advice, run->findings, "idle", fresh.ns - usual_ns * (double)fresh.ops,
                       job_rank_span_ns(job_rank));
    advice.count = fresh.ops;
    advice.time_ns = round_to_int(fresh.ns);
    advice.text = text_format(
        "On %s, %" PRId64 " of %" PRId64 " ops after the first step have new input shapes, such as "
        "%.200s.%s",
        job_rank_name(job_rank), fresh.ops, fresh.ops + known.ops, device->example->bytes,
        advice.stake_ns == ABSENT
            ? ""
            : " The device waits longer for these than for other ops, probably because the host "
              "prepares each new shape.");
    advice.remedy = TEXT("Pad the inputs to a few fixed sizes. In PyTorch, also call "
                         "torch_npu.npu.set_compile_mode(jit_compile=False).");
    findings_add_of_device(run->findings, &advice);
}

static void check_capture(struct rule_run *run)
{
    const struct shapes *const shapes = run->capture_state;
    if (run->has_kind[KIND_TASK] && !shapes->has_later_steps)
        rule_cannot_run(run, "check dynamic_shapes",
                        shapes->has_shapes ? "collect two steps or more"
                                           : "collect two steps or more at level 1");
}

const struct rule dynamic_shapes_rule = {
    .kinds = {KIND_TASK},
    .device_state_size = sizeof(struct device_shapes),
    .capture_state_size = sizeof(struct shapes),
    .begin_batch = find_slot,
    .record = on_task,
    .check_device = check_device,
    .check_capture = check_capture,
};
