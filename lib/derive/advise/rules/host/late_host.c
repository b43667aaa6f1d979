/* late_host and info_unexplained_gaps: the device is idle because ops are launched late, and why.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/idle_sums.h"

#define CAUSE_SHARE_MIN 0.1 /* of the host's time; a smaller cause gets no finding */

/* By the detail of an idle_time record. The last row is for all others. */
static const struct host_cause {
    const char *detail;
    const char *why, *name_intro; /* "The host launches late WHY. NAME_INTRO aten::item." */
    const char *remedy;
} host_causes[] = {
    {"dispatch", " because it dispatches many small ops", "Meanwhile the host is in",
     "Launch fewer ops: fuse them, use a larger batch, or capture a graph (ACL graph or TorchAir). "
     "The profiler also slows the host down, so compare with a run without it."},
    {"synchronize", " because it synchronizes with the device", "It waits in",
     "Keep values on the device, and read them less often. After each wait the device has no work "
     "until the host launches again."},
    {"blocking_copy", " because it waits for a blocking copy", "It waits in",
     "Copy from pinned memory with non_blocking=True, or with aclrtMemcpyAsync."},
    {"data_loader", " because it waits for the data loader", "It waits in",
     "Raise num_workers, set pin_memory=True, and prepare the data before the run."},
    {"compilation", " because it compiles, looks up or loads kernels", "It does so in",
     "Keep shapes and data types fixed, and warm up with each of them. To avoid aclopCompile "
     "calls, use torch_npu.npu.set_compile_mode(jit_compile=False) and "
     "torch_npu.npu.config.allow_internal_format = False."},
    {"optimizer", " because it runs the optimizer", "That is",
     "Use a fused optimizer, such as those in torch_npu.optim, or set foreach=True."},
    {"task_queue", " because work waits in PyTorch's task queue", "The longest wait is for",
     "Set TASK_QUEUE_ENABLE=2, and give the launching thread its own core with CPU_AFFINITY_CONF. "
     "At level 1 the capture shows which calls that thread makes."},
    {"allocation", " because it allocates or frees memory", "The longest wait is in",
     "Reuse buffers. In PyTorch, avoid empty_cache(), and set "
     "PYTORCH_NPU_ALLOC_CONF=expandable_segments:True."},
    {"slow_op", " because an op takes long on the host", "That is",
     "Check whether that op runs on the CPU, or is compiled for each call."},
    {"gc", " because Python collects garbage", NULL,
     "Call gc.freeze() after the model is built. Or call gc.disable(), and run gc.collect() at the "
     "same step on all ranks."},
    {"python", " because it runs Python code between ops", "Most of that time is in",
     "Make that code faster, run it less often, or move it to another process. prof-flame --host "
     "shows where its time goes."},
    {"untraced", ", and is in no traced op or call meanwhile", NULL,
     "Look at the code that runs before that op, such as data loading or logging. To see Python "
     "functions, collect with with_stack=True."},
    {NULL, "", NULL,
     "Look for synchronization, data loading or compilation before long gaps. To have the cause "
     "named, add prof-overlap --latency."},
};

enum { CAUSES = COUNT_OF(host_causes), NAMES_MAX = 16 };

struct cause_totals {
    struct idle_sum sum;
    struct idle_sum names[NAMES_MAX];
};

struct host_totals {
    struct cause_totals causes[CAUSES];
    struct idle_sum unknown;
    struct idle_sum host_gaps, unknown_gaps; /* for a stream without idle_time records */
};

static void add_to_cause(struct host_totals *totals, const struct idle_time *idle)
{
    size_t at = 0;
    while (host_causes[at].detail && !text_is(idle->detail, host_causes[at].detail))
        at++;
    struct cause_totals *const cause = &totals->causes[at];
    idle_sum_add(&cause->sum, idle);
    for (size_t i = 0; i < NAMES_MAX && idle->name; i++) {
        if (!cause->names[i].count || text_equal(cause->names[i].longest.name, idle->name)) {
            idle_sum_add(&cause->names[i], idle);
            break;
        }
    }
}

static void add_gap(struct host_totals *totals, const struct gap *gap)
{
    struct idle_time idle = idle_time_blank;
    idle.time_ns = idle.longest_ns = gap->duration_ns;
    idle.next = gap->next;
    if (text_is(gap->cause, "unknown"))
        idle_sum_add(&totals->unknown_gaps, &idle);
    idle.time_ns = MIN(or_else(gap->host_ns, INT64_MAX), gap->duration_ns);
    if (text_is(gap->cause, "host"))
        idle_sum_add(&totals->host_gaps, &idle);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_GAP) {
        add_gap(rule_device_state(run, as_gap(record)->device), as_gap(record));
        return;
    }
    const struct idle_time *const idle = as_idle_time(record);
    struct host_totals *const totals = rule_device_state(run, idle->device);
    if (text_is(idle->part, "unknown"))
        idle_sum_add(&totals->unknown, idle);
    else if (text_is(idle->part, "late_host") ||
             (text_is(idle->part, "synchronization") && !text_is(idle->detail, "stream_wait")))
        add_to_cause(totals, idle);
}

/* The name with the most time. */
static const struct text *main_name(const struct cause_totals *totals)
{
    const struct idle_sum *most = totals->names;
    for (size_t i = 1; i < NAMES_MAX; i++)
        most = totals->names[i].ns > most->ns ? &totals->names[i] : most;
    return most->longest.name;
}

/* The host keeps up if it launches the same ops in the time that remains without this idle time. */
static const char *launch_rates(const struct job_rank *job_rank, double idle_ns)
{
    const double ops = (double)job_rank->work_count[WORK_TASKS], span_ns = idle_span_ns(job_rank);
    if (!(ops > 0 && span_ns > idle_ns))
        return "";
    return text_format(" It launches %.0f ops a second, and %.0f would be needed.",
                       1e9 * ops / span_ns, 1e9 * ops / (span_ns - idle_ns))
        ->bytes;
}

static const char *name_sentence(const struct host_cause *cause, const struct text *name)
{
    return name && cause->name_intro
               ? text_format(" %s %.200s.", cause->name_intro, name->bytes)->bytes
               : "";
}

static void report_cause(struct findings *findings, const struct job_rank *job_rank,
                         const struct host_cause *cause, const struct cause_totals *totals)
{
    const struct idle_sum *const sum = &totals->sum;
    const bool is_dispatch = text_is(sum->longest.detail, "dispatch");
    struct advice advice = idle_sum_advice(sum, job_rank, "late_host", idle_span_ns(job_rank));
    advice.cause = sum->longest.detail;
    advice.name = is_dispatch ? NULL : main_name(totals); /* no single op causes dispatch */
    advice.text = text_format(
        "The host launches late%s.%s That leaves %s. The longest costs %s, before %.200s.%s%s",
        cause->why, name_sentence(cause, advice.name), idle_sum_phrase(sum, job_rank),
        TIME((double)sum->longest.longest_ns), idle_sum_next(sum),
        is_dispatch ? name_sentence(cause, sum->longest.name) : "",
        is_dispatch ? launch_rates(job_rank, sum->ns) : "");
    advice.remedy = text_of(cause->remedy);
    findings_add_of_device(findings, &advice);
}

static void check_host(const struct host_totals *totals, const struct job_rank *job_rank,
                       struct findings *findings)
{
    const double span_ns = idle_span_ns(job_rank);
    double host_ns = 0;
    for (size_t i = 0; i < CAUSES; i++)
        host_ns += totals->causes[i].sum.ns;
    for (size_t i = 0; i < CAUSES && host_ns >= IDLE_SHARE_MIN * span_ns; i++) {
        const double ns = totals->causes[i].sum.ns;
        if (matters(findings, ns, span_ns) && ns >= CAUSE_SHARE_MIN * host_ns)
            report_cause(findings, job_rank, &host_causes[i], &totals->causes[i]);
    }
}

static void report_unexplained(const struct idle_sum *sum, const struct job_rank *job_rank,
                               struct findings *findings)
{
    const double span_ns = idle_span_ns(job_rank);
    if (!matters(findings, sum->ns, span_ns) || sum->ns < IDLE_SHARE_MIN * span_ns)
        return;
    struct advice advice = advice_about(job_rank, "info_unexplained_gaps");
    advice.time_ns = round_to_int(sum->ns);
    advice.share = share_of(sum->ns, span_ns);
    advice.text = text_format(
        "Gaps leave %s idle for %s, %s of the %s. Whether the host is late cannot be "
        "told, as the input does not say when their ops were launched.",
        job_rank_name(job_rank), TIME(sum->ns), SHARE(advice.share), job_rank_span_name(job_rank));
    findings_add_of_device(findings, &advice);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct host_totals *const totals = state;
    if (has_device_findings(run))
        return;
    if (!run->has_kind[KIND_IDLE_TIME]) {
        totals->causes[CAUSES - 1].sum = totals->host_gaps;
        totals->unknown = totals->unknown_gaps;
    }
    check_host(totals, job_rank, run->findings);
    report_unexplained(&totals->unknown, job_rank, run->findings);
}

static void check_capture(struct rule_run *run)
{
    if (run->has_kind[KIND_TASK] && !run->has_kind[KIND_BREAKDOWN] &&
        !capture_has_stage(run->context, "prof-overlap"))
        rule_cannot_run(run, "check for a late host and exposed communication", "add prof-overlap");
}

const struct rule late_host_rule = {
    .kinds = {KIND_GAP, KIND_IDLE_TIME},
    .device_state_size = sizeof(struct host_totals),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
