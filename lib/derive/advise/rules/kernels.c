/*
 * What limits each op type: a pipe of the AI cores (memory_bound, scalar_bound, idle_pipes,
 * info_compute_bound) or the AI CPU (aicpu_fallback).
 */
#include <fnmatch.h>
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "model/task.h"

enum { SUMS_MAX = 8192, NAMED_MAX = 5, PIPE_FIELDS_MAX = 64 };

#define BUSY 0.5       /* a pipe that works less than this limits nothing */
#define IMPLAUSIBLE 10 /* a core's time is an estimate, but never so many times its task's */

enum limit { MAC, VEC, SCALAR, MTE1, MTE2, MTE3, FIXPIPE, PIPES, NO_PIPE = PIPES, AI_CPU, LIMITS };

#define MOVE_LESS                                                                                  \
    "Fuse it with its neighbours, use a narrower data type, or tile it to use data more than "     \
    "once."

static const struct {
    const char *cause, *rule, *finding, *remedy;
} limits[LIMITS] = {
    [MAC] = {"mac", "info_compute_bound", "is bound by the cube unit", NULL},
    [VEC] = {"vec", "info_compute_bound", "is bound by the vector unit", NULL},
    [SCALAR] = {"scalar", "scalar_bound", "is bound by the scalar unit",
                "Give each call more data, or reduce the kernel's index arithmetic and branches."},
    [MTE1] = {"mte1", "memory_bound", "is bound by moves from L1 to L0", MOVE_LESS},
    [MTE2] = {"mte2", "memory_bound", "is bound by loads from memory", MOVE_LESS},
    [MTE3] = {"mte3", "memory_bound", "is bound by stores to memory", MOVE_LESS},
    [FIXPIPE] = {"fixpipe", "memory_bound", "is bound by moving results out", MOVE_LESS},
    [NO_PIPE] = {NULL, "idle_pipes", "keeps no pipe of the cores busy",
                 "Fuse or batch such calls; in a kernel of your own, overlap moves with compute."},
    [AI_CPU] = {NULL, "aicpu_fallback", "runs on the AI CPU",
                "Use a data type or an op that the AI cores support; int64 and double often "
                "cause this."},
};

/* The calls of one op type on one device that have the same limit. */
struct sum {
    const struct job_rank *job_rank;
    const struct text *name;
    enum limit limit;
    int64_t calls;
    double time_ns, busy_ns, stake_ns;
};

/* The slots of a task that hold its core times and pipe ratios. */
struct pipe_fields {
    uint32_t core_times[2];
    size_t count;
    struct pipe_field {
        uint32_t slot, pipe;
    } items[PIPE_FIELDS_MAX];
};

struct kernels {
    struct pipe_fields fields;
    struct map sums;
    struct sorter spilled;
};

static void find_pipe_fields(struct rule_run *run)
{
    struct pipe_fields *const fields = &((struct kernels *)run->capture_state)->fields;
    const struct kind *const kind = kind_get(KIND_TASK);
    fields->core_times[0] = kind_find_slot(kind, TEXT("aicore_time_ns"));
    fields->core_times[1] = kind_find_slot(kind, TEXT("aiv_time_ns"));
    fields->count = 0;
    for (uint32_t slot = kind->declared_count; slot < kind->field_count; slot++) {
        const char *name = kind->fields[slot].name->bytes;
        name += fnmatch("ai[cv]_*", name, 0) == 0 ? strlen("aic_") : 0;
        for (uint32_t pipe = 0; pipe < PIPES && fields->count < PIPE_FIELDS_MAX; pipe++) {
            const size_t size = strlen(limits[pipe].cause);
            if (strncmp(name, limits[pipe].cause, size) == 0 &&
                list_contains("_ratio,_exe_ratio,_ratio_extra", name + size))
                fields->items[fields->count++] = (struct pipe_field){slot, pipe};
        }
    }
}

/* Real captures have a few kernels whose cores counted cycles for far longer than they ran. */
static bool has_implausible_cycles(const struct task *task, const struct pipe_fields *fields)
{
    const struct kind *const kind = kind_get(KIND_TASK);
    const double core_ns =
        fmax(value_number(record_value(kind, &task->head, fields->core_times[0])),
             value_number(record_value(kind, &task->head, fields->core_times[1])));
    return core_ns > IMPLAUSIBLE * known_ns(task->duration_ns);
}

/* Sets the limit, and the times for one nanosecond. False if the task does not tell. */
static bool find_limit(struct sum *call, const struct task *task, const struct pipe_fields *fields)
{
    if (text_is(task->task_type, "AI_CPU") || text_is(task->runtime_type, "KERNEL_AICPU")) {
        call->limit = AI_CPU;
        call->stake_ns = 1;
        return !text_starts_with(call->name, "GetNext"); /* that only waits for data */
    }
    const struct kind *const kind = kind_get(KIND_TASK);
    double computing = 0;
    for (const struct pipe_field *one = fields->items; one < fields->items + fields->count; one++) {
        const double ratio = value_number(record_value(kind, &task->head, one->slot));
        if (one->pipe <= VEC && ratio > computing)
            computing = fmin(ratio, 1);
        if (ratio > call->busy_ns) {
            call->busy_ns = fmin(ratio, 1);
            call->limit = one->pipe;
        }
    }
    call->stake_ns = call->busy_ns - computing;
    if (call->busy_ns < BUSY) {
        call->limit = NO_PIPE;
        call->stake_ns = BUSY - call->busy_ns;
    }
    return call->busy_ns > 0 && !has_implausible_cycles(task, fields);
}

static void merge_sum(struct sum *sum, const struct sum *other)
{
    *sum = (struct sum){other->job_rank,
                        other->name,
                        other->limit,
                        sum->calls + other->calls,
                        sum->time_ns + other->time_ns,
                        sum->busy_ns + other->busy_ns,
                        sum->stake_ns + other->stake_ns};
}

static uint64_t key_of(const struct sum *sum)
{
    return hash_word(map_pair(sum->job_rank->device, sum->limit) + sum->name->hash) >> 2;
}

static void spill(struct kernels *kernels)
{
    const struct sum *sum = NULL;
    MAP_EACH (sum, &kernels->sums)
        sorter_push(&kernels->spilled, (int64_t)key_of(sum), sum, sizeof *sum);
    map_free(&kernels->sums, free);
}

static void on_task(struct rule_run *run, const struct record *record)
{
    struct kernels *const kernels = run->capture_state;
    const struct task *const task = as_task(record);
    if (!task_computes(task))
        return;
    struct sum call = {.job_rank = rule_job_rank(run, ABSENT, task->device),
                       .name = task->op_type ? task->op_type : task->name,
                       .calls = 1,
                       .time_ns = known_ns(task->duration_ns)};
    if (!call.name || !find_limit(&call, task, &kernels->fields))
        return;
    call.busy_ns *= call.time_ns;
    call.stake_ns *= call.time_ns;
    if (kernels->sums.count == SUMS_MAX)
        spill(kernels);
    merge_sum(map_obtain(&kernels->sums, key_of(&call), sizeof call), &call);
}

static void report(const struct sum *sum, struct findings *findings)
{
    struct advice advice = advice_about(sum->job_rank, limits[sum->limit].rule);
    const char *const cause = limits[sum->limit].cause, *const remedy = limits[sum->limit].remedy;
    const struct text *evidence = TEXT("");
    advice.name = sum->name;
    advice.count = sum->calls;
    advice.time_ns = round_to_int(sum->time_ns);
    advice.share = share_of(sum->time_ns, job_rank_span_ns(sum->job_rank));
    advice.cause = cause ? text_of(cause) : NULL;
    if (remedy) {
        advice.stake_ns = round_to_int(sum->stake_ns);
        advice.remedy = text_of(remedy);
    }
    if (sum->limit != AI_CPU) {
        advice.utilization = share_of(sum->busy_ns, sum->time_ns);
        evidence = text_format("; %s works %s of the time", cause ? cause : "the busiest",
                               SHARE(advice.utilization));
    }
    advice.text = text_format("On %s, %.200s %s in %" PRId64 " call%s, which take%s %s%s.",
                              job_rank_name(sum->job_rank), sum->name->bytes,
                              limits[sum->limit].finding, sum->calls, plural_suffix(sum->calls),
                              sum->calls == 1 ? "s" : "", TIME(sum->time_ns), evidence->bytes);
    findings_add_of_device(findings, &advice);
}

/* The limit of NAMED_MAX is per device and class: compute bound, AI CPU, and the rest. */
static uint64_t quota_key(const struct sum *sum)
{
    return map_pair(sum->job_rank->device, (sum->limit > VEC) + (sum->limit == AI_CPU));
}

static void report_worst(struct kernels *kernels, struct findings *findings)
{
    struct sorter *const spilled = &kernels->spilled, ranked = {0};
    struct map quotas = {0};
    spill(kernels);
    for (int64_t key = 0; sorter_peek(spilled, &key);) {
        struct sum sum = {0};
        for (const struct sum *one; (one = sorter_peek_before(spilled, key + 1));
             sorter_pop(spilled))
            merge_sum(&sum, one);
        const double weight_ns = sum.limit <= VEC ? sum.time_ns : sum.stake_ns;
        if (sum.job_rank &&
            (sum.limit == AI_CPU || matters(findings, weight_ns, job_rank_span_ns(sum.job_rank))))
            sorter_push(&ranked, -MAX(round_to_int(weight_ns), 0), &sum, sizeof sum);
    }
    for (const struct sum *sum; (sum = sorter_peek(&ranked, NULL)); sorter_pop(&ranked)) {
        int64_t *const named = map_obtain(&quotas, quota_key(sum), sizeof *named);
        if ((*named)++ < NAMED_MAX)
            report(sum, findings);
    }
    map_free(&quotas, free);
    sorter_free(&ranked);
    sorter_free(spilled);
}

static void check_capture(struct rule_run *run)
{
    const struct capture_context *const context = run->context;
    report_worst(run->capture_state, run->findings);
    if (!run->has_kind[KIND_TASK] || capture_has_stage(context, "prof-pmu"))
        return;
    for (size_t i = 0; i < context->device_count; i++) {
        if (context->devices[i]->pmu_model)
            rule_cannot_run(run, "learn which pipe limits each kernel", "add prof-pmu");
    }
}

const struct rule kernels_rule = {
    .kinds = {KIND_TASK},
    .capture_state_size = sizeof(struct kernels),
    .begin_batch = find_pipe_fields,
    .record = on_task,
    .check_capture = check_capture,
};
