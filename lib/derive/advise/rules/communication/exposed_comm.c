/*
 * exposed_comm: communication that no compute overlaps, and no slow rank, slow link or
 * pipeline bubble explains.
 */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/waits/groups.h"

#define EXPOSED_SHARE 0.1 /* the least share of the time that is reported */

/* The state is a map from each job_rank to its time in ops between pipeline stages. */
static double *bubble_of(struct rule_run *run, const struct job_rank *job_rank)
{
    return map_obtain(run->input_state, (uintptr_t)job_rank, sizeof(double));
}

static void on_comm_time(struct rule_run *run, const struct record *record)
{
    const struct comm_time *const op = as_comm_time(record);
    if (text_is(op->scope, "op") && op->begin_ns != ABSENT && op_joins_stages(run->context, op))
        *bubble_of(run, rule_job_rank(run, op->rank, op->device)) +=
            known_ns(subtract_clamped(or_else(op->end_ns, 0), op->begin_ns));
}

static void check_job(struct rule_run *run, struct job *job)
{
    struct findings *const findings = run->findings;
    double exposed_ns = 0, bubble_ns = 0, whole_ns = 0;
    int64_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        exposed_ns += job->job_ranks[i]->exposed_ns;
        bubble_ns += fmin(*bubble_of(run, job->job_ranks[i]), job->job_ranks[i]->exposed_ns);
        whole_ns += job->job_ranks[i]->breakdown_ns;
        count += job->job_ranks[i]->breakdown_ns > 0;
    }
    const double mean_ns = share_of(exposed_ns, (double)count);
    const double rest_ns = mean_ns - fmax(job->explained_ns, share_of(bubble_ns, (double)count));
    if (!(rest_ns * (double)count >= fmax(EXPOSED_SHARE, findings->limits.min_share) * whole_ns) ||
        rest_ns < job->explained_ns)
        return;
    struct advice advice = advice_of("exposed_comm");
    advice.stake_ns = round_to_int(rest_ns);
    advice.time_ns = round_to_int(mean_ns);
    advice.share = share_of(exposed_ns, whole_ns);
    advice.count = count;
    advice.text = text_format(
        "%sCommunication runs with no compute beside it for %s%s, %s of the "
        "time.%s",
        job->label->bytes, TIME(mean_ns), count > 1 ? " per rank" : "", SHARE(advice.share),
        bubble_ns > 0 ? " The stake leaves out the ops between pipeline stages." : "");
    advice.remedy = TEXT("Overlap it with compute, by starting reductions earlier, or send less.");
    findings_add(findings, &advice);
}

static void release(struct rule_run *run)
{
    map_free(run->input_state, free);
}

const struct rule exposed_comm_rule = {
    .kinds = {KIND_COMM_TIME},
    .input_state_size = sizeof(struct map),
    .record = on_comm_time,
    .check_job = check_job,
    .release = release,
};
