/* Runs the checks in kernels/ on each compute op, and adds up their verdicts by op type. */
#include "base/memory.h"
#include "derive/advise/kernels/check.h"
#include "derive/advise/kernels/running_calls.h"
#include "derive/advise/rule.h"
#include "model/ops/op_class.h"

enum { SUMS_MAX = 8192, NAMED_MAX = 5 /* for each device and check */ };

static const struct kernel_check *const checks[] = {
    &impossible_figures_check, &ai_cpu_check,      &few_blocks_check,
    &compute_pipes_check,      &other_pipes_check, &below_roof_check,
};

struct kernels {
    struct counter_slots slots;
    struct map sums;
    struct sorter spilled;
    struct map frequency_ratios; /* by device */
    bool has_core_calls, has_pipes, has_core_use;
};

struct device_kernels {
    struct running_calls running;
    double lowest_mhz;
};

static void find_slots(struct rule_run *run)
{
    counter_slots_find(&((struct kernels *)run->capture_state)->slots);
}

static void merge_sum(struct kernel_sum *sum, const struct kernel_sum *other)
{
    if (!sum->calls || other->longest.time_ns > sum->longest.time_ns)
        sum->longest = other->longest;
    sum->check = other->check;
    sum->cause = other->cause;
    sum->calls += other->calls;
    sum->partnered_calls += other->partnered_calls;
    sum->time_ns += other->time_ns;
    sum->stake_ns += other->stake_ns;
    sum->weighted += other->weighted;
    sum->types |= other->types;
}

static uint64_t key_of(const struct kernel_sum *sum)
{
    const uint64_t class = map_pair(sum->longest.job_rank->device, sum->check << 8 | sum->cause);
    return hash_word(class + sum->longest.name->hash) >> 2;
}

static void spill(struct kernels *kernels)
{
    const struct kernel_sum *sum = NULL;
    MAP_EACH (sum, &kernels->sums)
        sorter_push(&kernels->spilled, (int64_t)key_of(sum), sum, sizeof *sum);
    map_free(&kernels->sums, free);
}

static void judge(void *state, const struct kernel_call *call)
{
    struct kernels *const kernels = state;
    for (unsigned check = 0; check < COUNT_OF(checks); check++) {
        struct kernel_verdict verdict = {0};
        if (!checks[check]->take(call, &verdict))
            continue;
        const struct kernel_sum one = {.check = check,
                                       .cause = verdict.cause,
                                       .calls = 1,
                                       .partnered_calls = call->has_partner,
                                       .time_ns = call->time_ns,
                                       .stake_ns = verdict.stake_ns,
                                       .weighted = verdict.figure * call->time_ns,
                                       .types = call->types,
                                       .longest = *call};
        if (kernels->sums.count == SUMS_MAX)
            spill(kernels);
        merge_sum(map_obtain(&kernels->sums, key_of(&one), sizeof one), &one);
        if (!checks[check]->has_no_stake)
            return;
    }
}

static void add_task(struct rule_run *run, const struct task *task)
{
    struct kernels *const kernels = run->capture_state;
    if (!task_computes(task) || task_is_comm_kernel(task) || !task_base_type(task))
        return;
    struct device_kernels *const device = rule_device_state(run, task->device);
    struct kernel_call call;
    kernel_call_read(&call, task, &kernels->slots, capture_device(run->context, task->device));
    call.job_rank = rule_job_rank(run, ABSENT, task->device);
    kernels->has_core_calls |= !call.is_on_ai_cpu;
    kernels->has_pipes |= call.busiest_ratio > 0;
    kernels->has_core_use |= call.cores > 0;
    running_calls_add(&device->running, &call, judge, kernels);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_TASK) {
        add_task(run, as_task(record));
        return;
    }
    const struct frequency *const sample = as_frequency(record);
    struct device_kernels *const device = rule_device_state(run, sample->device);
    if (sample->mhz > 0 && (device->lowest_mhz == 0 || sample->mhz < device->lowest_mhz))
        device->lowest_mhz = sample->mhz;
}

static void finish_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct kernels *const kernels = run->capture_state;
    struct device_kernels *const own = state;
    const struct device *const device = capture_device(run->context, job_rank->device);
    double *const ratio =
        map_obtain(&kernels->frequency_ratios, (uint64_t)job_rank->device, sizeof *ratio);
    *ratio = own->lowest_mhz > 0 ? fmin(own->lowest_mhz / device->core_mhz, 1) : 1;
    running_calls_finish(&own->running, judge, kernels);
}

static bool report(const struct kernel_sum *sum, struct findings *findings)
{
    const struct job_rank *const job_rank = sum->longest.job_rank;
    struct advice advice = advice_about(job_rank, "");
    advice.name = sum->longest.name;
    advice.count = sum->calls;
    advice.time_ns = round_to_int(sum->time_ns);
    advice.stake_ns = round_to_int(sum->stake_ns);
    advice.share = share_of(sum->time_ns, job_rank_span_ns(job_rank));
    if (!checks[sum->check]->report(sum, &advice))
        return false;
    if (text_starts_with(advice.rule, "input_") && !findings->part)
        diag_note("%s", advice.text->bytes);
    findings_add_of_device(findings, &advice);
    return true;
}

/* A late host must not hide slow kernels, so they are judged against the time of all ops. */
static double op_time_ns(const struct job_rank *job_rank)
{
    return fmin(job_rank->work_ns[WORK_TASKS], job_rank_span_ns(job_rank));
}

static void report_worst(struct kernels *kernels, struct findings *findings)
{
    struct sorter *const spilled = &kernels->spilled, ranked = {0};
    struct map quotas = {0};
    spill(kernels);
    for (int64_t key = 0; sorter_peek(spilled, &key);) {
        struct kernel_sum sum = {0};
        for (const struct kernel_sum *one; (one = sorter_peek_before(spilled, key + 1));
             sorter_pop(spilled))
            merge_sum(&sum, one);
        if (sum.calls && (checks[sum.check]->ignores_min_share ||
                          matters(findings, sum.stake_ns, op_time_ns(sum.longest.job_rank))))
            sorter_push(&ranked, -MAX(round_to_int(sum.stake_ns), 0), &sum, sizeof sum);
    }
    for (struct kernel_sum *sum; (sum = sorter_peek(&ranked, NULL)); sorter_pop(&ranked)) {
        const int64_t device = sum->longest.job_rank->device;
        const double *const ratio = map_get(&kernels->frequency_ratios, (uint64_t)device);
        int64_t *const named = map_obtain(&quotas, map_pair(device, sum->check), sizeof *named);
        sum->frequency_ratio = ratio ? *ratio : 1;
        if (*named < NAMED_MAX)
            *named += report(sum, findings);
    }
    map_free(&kernels->frequency_ratios, free);
    map_free(&quotas, free);
    sorter_free(&ranked);
    sorter_free(spilled);
}

static bool lacks_pmu_stage(const struct capture_context *context)
{
    for (size_t i = 0; i < context->device_count; i++) {
        if (context->devices[i]->pmu_model)
            return !capture_has_stage(context, "prof-pmu");
    }
    return false;
}

static void check_capture(struct rule_run *run)
{
    struct kernels *const kernels = run->capture_state;
    report_worst(kernels, run->findings);
    if (!kernels->has_core_calls)
        return;
    const char *const action = lacks_pmu_stage(run->context)
                                   ? "add prof-pmu"
                                   : "collect at level 1, with the AI core metrics PipeUtilization";
    if (!kernels->has_pipes)
        rule_cannot_run(run, "check memory_bound, scalar_bound and idle_pipes", action);
    if (!kernels->has_core_use)
        rule_cannot_run(run, "check few_blocks", action);
}

const struct rule kernels_rule = {
    .kinds = {KIND_TASK, KIND_FREQUENCY},
    .device_state_size = sizeof(struct device_kernels),
    .capture_state_size = sizeof(struct kernels),
    .begin_batch = find_slots,
    .record = on_record,
    .check_device = finish_device,
    .check_capture = check_capture,
};
