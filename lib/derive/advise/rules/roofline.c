/*
 * info_roofline: ranks op types by the time that they lose against the roof. It has no stake,
 * because the checks in kernels/ claim that time.
 */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "model/ops/op_class.h"
#include "model/ops/roof.h"

enum { TYPES_MAX = 4096, NAMED_MAX = 5 };

struct type_loss {
    const struct text *type;
    int64_t calls;
    double time_ns, lost_ns;
};

struct seen {
    bool has_ops, has_shapes, has_work, has_share;
};

static void on_record(struct rule_run *run, const struct record *record)
{
    const struct task *const task = as_task(record);
    struct seen *const seen = run->capture_state;
    seen->has_ops |= task->is_op == true && task->task_type;
    seen->has_shapes |= task->input_shapes != NULL;
    seen->has_work |= task->moved_bytes != ABSENT;
    const double lost_ns = task_below_roof_ns(task);
    const struct text *const type = isnan(lost_ns) ? NULL : task_base_type(task);
    if (!type)
        return;
    seen->has_share = true;
    struct map *const types = rule_device_state(run, task->device);
    if (types->count == TYPES_MAX && !map_get(types, type->hash))
        return;
    struct type_loss *const loss = map_obtain(types, type->hash, sizeof *loss);
    loss->type = type;
    loss->calls++;
    loss->time_ns += (double)task->duration_ns;
    loss->lost_ns += lost_ns;
}

static struct type_loss *largest_loss(const struct map *types)
{
    struct type_loss *largest = NULL, *loss = NULL;
    MAP_EACH (loss, types) {
        if (!largest || loss->lost_ns > largest->lost_ns)
            largest = loss;
    }
    return largest;
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *types)
{
    struct advice advice = advice_about(job_rank, "info_roofline");
    const double op_ns = fmin(job_rank->work_ns[WORK_TASKS], job_rank_span_ns(job_rank));
    const char *list = "";
    for (size_t named = 0; named < NAMED_MAX; named++) {
        struct type_loss *const loss = largest_loss(types);
        if (!loss || !matters(run->findings, loss->lost_ns, op_ns))
            break;
        if (!named) {
            advice.name = loss->type;
            advice.count = loss->calls;
            advice.time_ns = round_to_int(loss->time_ns);
            advice.share = share_of(loss->time_ns, job_rank_span_ns(job_rank));
            advice.utilization = 1 - loss->lost_ns / loss->time_ns;
        }
        list = text_format("%s%s%.200s %s of %s", list, named ? ", " : "", loss->type->bytes,
                           TIME(loss->lost_ns), TIME(loss->time_ns))
                   ->bytes;
        loss->lost_ns = 0;
    }
    map_free(types, free);
    if (!advice.name)
        return;
    advice.text = text_format("On %s, these ops lose the most time against the roof: %s.",
                              job_rank_name(job_rank), list);
    findings_add_of_device(run->findings, &advice);
}

static void check_capture(struct rule_run *run)
{
    const struct seen *const seen = run->capture_state;
    const char *const purpose = "check below_roof";
    if (seen->has_work && !seen->has_share)
        rule_cannot_run(run, purpose, "give --peak-tflops and --peak-gbps to prof-load");
    else if (seen->has_shapes && !seen->has_work &&
             !capture_has_stage(run->context, "prof-roofline"))
        rule_cannot_run(run, purpose, "add prof-roofline");
    else if (seen->has_ops && !seen->has_shapes)
        rule_cannot_run(run, purpose, "collect at level 1");
}

const struct rule roofline_rule = {
    .kinds = {KIND_TASK},
    .device_state_size = sizeof(struct map),
    .capture_state_size = sizeof(struct seen),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
