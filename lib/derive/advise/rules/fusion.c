/* Sequences of ops that a fused op replaces, and repeated runs of small ops. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/fusion/sequences.h"
#include "derive/advise/gpu_wording.h"
#include "derive/advise/rule.h"

enum { UNKNOWN_RUNS_MAX = 3, RUN_REPEATS_MIN = 3, FREQUENT = 16, SMALL_OP_NS = 50000 };

static void on_task(struct rule_run *run, const struct record *record)
{
    const struct task *const task = as_task(record);
    if (task_computes(task) && !task_is_comm_kernel(task))
        sequences_add(rule_device_state(run, task->device), task);
}

struct saving {
    double op_ns, idle_ns;
    int64_t launches;
};

static struct saving saving_of(const struct sequence_sum *sum, int64_t steps)
{
    const enum fusion_type type = sum->fusion ? sum->fusion->type : FUSED;
    const double share = type == CONSTANT ? fmax(1 - (double)steps / (double)sum->count, 0) : 1;
    return (struct saving){share * (sum->time_ns - sum->kept_ns), share * sum->idle_ns,
                           type == FUSED ? sum->ops - sum->count
                                         : round_to_int(share * (double)sum->ops)};
}

static const struct text *meaning_of(const struct fusion *fusion, const char *replacement)
{
    if (!fusion)
        return TEXT("is a run of small ops for which no fused op is known");
    if (fusion->type == CONSTANT)
        return text_format("seems to build the same %s again and again", fusion->name);
    if (fusion->type == ROUND_TRIP)
        return text_format("seems to be a %s", fusion->name);
    return text_format("is %s, which %s does in one op", fusion->name, replacement);
}

static const struct text *remedy_of(const struct fusion *fusion, const char *replacement)
{
    if (!fusion)
        return TEXT("Compile this part with torch.compile, or write one kernel for it.");
    if (fusion->type == CONSTANT)
        return text_format("Build it once, and use %s.", replacement);
    if (fusion->type == ROUND_TRIP)
        return text_format("Use %s, if the precision allows it.", replacement);
    return text_format("Call %s instead.", replacement);
}

static struct advice advice_on(const struct sequence_sum *sum, const struct job_rank *job_rank,
                               double op_time_ns)
{
    const struct saving saving = saving_of(sum, MAX(job_rank->iterations, 1));
    const char *replacement = sum->fusion ? sum->fusion->replacement : NULL;
    if (replacement && job_rank->is_gpu)
        replacement = gpu_replacement(replacement);
    struct advice advice = advice_about(job_rank, "fusion");
    advice.name = sum->fusion ? text_of(sum->fusion->name) : sum->types;
    advice.replacement = replacement ? text_of(replacement) : NULL;
    advice.sequence = sum->types;
    advice.count = sum->count;
    advice.launches = saving.launches;
    advice.time_ns = round_to_int(sum->time_ns);
    advice.share = share_of(sum->time_ns, job_rank_span_ns(job_rank));
    advice.stake_ns = round_to_int(saving.op_ns + saving.idle_ns);
    advice.remedy = remedy_of(sum->fusion, replacement);
    advice.text = text_format(
        "On %s, the sequence %s runs %" PRId64 " time%s and takes %s, %s of op time. It %s. "
        "A fix saves about %s of op time, and %" PRId64 " launch%s for which the device waits %s.",
        job_rank_name(job_rank), sum->types->bytes, sum->count, plural_suffix(sum->count),
        TIME(sum->time_ns), SHARE(share_of(sum->time_ns, op_time_ns)),
        meaning_of(sum->fusion, replacement)->bytes, TIME(saving.op_ns), saving.launches,
        saving.launches == 1 ? "" : "es", TIME(saving.idle_ns));
    return advice;
}

static bool is_worth_listing(const struct sequence_sum *sum)
{
    return sum->fusion ||
           (sum->count >= RUN_REPEATS_MIN && sum->time_ns < SMALL_OP_NS * (double)sum->ops);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct sequences *const sequences = state;
    struct sorter unknown = {0};
    sequences_finish(sequences);
    const struct sequence_sum *sum = NULL;
    MAP_EACH (sum, &sequences->sums) {
        if (!is_worth_listing(sum))
            continue;
        const struct advice advice = advice_on(sum, job_rank, sequences->op_time_ns);
        const bool is_large =
            matters(run->findings, known_ns(advice.stake_ns), job_rank_span_ns(job_rank));
        /* A known replacement is little work, so for a frequent one a share of op time will do. */
        if (sum->fusion && advice.stake_ns > 0 &&
            (is_large || (sum->count >= FREQUENT &&
                          matters(run->findings, sum->time_ns, sequences->op_time_ns))))
            findings_add_of_device(run->findings, &advice);
        else if (!sum->fusion && is_large)
            sorter_push(&unknown, -advice.stake_ns, &advice, sizeof advice);
    }
    for (int i = 0; i < UNKNOWN_RUNS_MAX && unknown.count; i++, sorter_pop(&unknown))
        findings_add_of_device(run->findings, sorter_peek(&unknown, NULL));
    sorter_free(&unknown);
    map_free(&sequences->sums, free);
}

const struct rule fusion_rule = {
    .kinds = {KIND_TASK},
    .device_state_size = sizeof(struct sequences),
    .record = on_task,
    .check_device = check_device,
};
