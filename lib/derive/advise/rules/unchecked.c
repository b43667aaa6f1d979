/* info_unchecked: the rules that lack their data, and the collection setting that gives it. */
#include "derive/advise/rule.h"
#include "model/task.h"

struct seen {
    bool computes, has_launch_times, has_core_ops;
};

static void on_record(struct rule_run *run, const struct record *record)
{
    struct seen *const seen = run->capture_state;
    if (record->kind == KIND_GAP) {
        seen->has_launch_times |= as_gap(record)->host_ns != ABSENT;
        return;
    }
    const struct task *const task = as_task(record);
    if (!task_computes(task))
        return;
    seen->computes = true;
    seen->has_launch_times |= task->launch_ns != ABSENT;
    seen->has_core_ops |= !text_is(task->task_type, "AI_CPU");
}

static void check_capture(struct rule_run *run)
{
    const struct seen *const seen = run->capture_state;
    if (!run->has_kind[KIND_TASK] &&
        (run->has_kind[KIND_BREAKDOWN] || run->has_kind[KIND_COMM_TIME]))
        rule_cannot_run(run, "check the kernels and the host of every rank",
                        "give captures that have their ops, and run prof-advise before you make "
                        "summaries");
    if (seen->computes && !seen->has_launch_times)
        rule_cannot_run(run, "check late_host and device_stall",
                        "collect the host's calls (--ascendcl=on, or ProfilerActivity.CPU), and "
                        "give the raw data or the timeline");
    if (seen->has_core_ops && !run->has_kind[KIND_FREQUENCY])
        rule_cannot_run(run, "check frequency_drop",
                        "collect with AI core metrics on a chip that logs its frequency, and "
                        "give the raw data or the timeline");
}

static void check_job(struct rule_run *run, struct job *job)
{
    bool communicates = false, lacks_detail = false, lacks_stage = false, has_bubble = false;
    for (size_t i = 0; i < job->count; i++) {
        communicates |= job->job_ranks[i]->ops > 0;
        lacks_detail |= job->job_ranks[i]->lacks_detail;
        lacks_stage |= job->job_ranks[i]->pp_size == ABSENT && job->job_ranks[i]->stage == ABSENT;
    }
    for (size_t i = 0; i < run->findings->run_count; i++)
        has_bubble |= run->findings->runs[i]->part_ns[BUDGET_PIPELINE_BUBBLE] > 0;
    if (lacks_detail)
        rule_cannot_run(run, "check slow_link, small_packets and degraded_links",
                        "collect at level 1, and give the raw data, the timeline or "
                        "communication.json");
    if (communicates && job->count == 1)
        rule_cannot_run(run, "compare ranks for slow_rank", "give the captures of all ranks");
    else if (has_bubble && lacks_stage)
        rule_cannot_run(run, "check pipeline_imbalance",
                        "give profiler_metadata.json with the job's parallel groups");
}

const struct rule unchecked_rule = {
    .kinds = {KIND_TASK, KIND_GAP},
    .capture_state_size = sizeof(struct seen),
    .record = on_record,
    .check_capture = check_capture,
    .check_job = check_job,
};
