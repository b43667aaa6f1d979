/*
 * exposed_comm: communication that no compute overlaps, and no slow rank, slow link or
 * pipeline bubble explains.
 */
#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/waits/groups.h"

#define EXPOSED_SHARE 0.1 /* the least share of the time that is reported */

struct rank_ops {
    double bubble_ns;  /* in ops between pipeline stages */
    double longest_ns; /* of the other ops */
    const struct text *longest;
};

/* The state is a map from each job_rank to its struct rank_ops. */
static struct rank_ops *ops_of(struct rule_run *run, const struct job_rank *job_rank)
{
    return map_obtain(run->input_state, (uintptr_t)job_rank, sizeof(struct rank_ops));
}

static void on_comm_time(struct rule_run *run, const struct record *record)
{
    const struct comm_time *const op = as_comm_time(record);
    if (!text_is(op->scope, "op") || op->begin_ns == ABSENT)
        return;
    struct rank_ops *const ops = ops_of(run, rule_job_rank(run, op->rank, op->device));
    const double ns = known_ns(subtract_clamped(or_else(op->end_ns, 0), op->begin_ns));
    if (op_joins_stages(run->context, op)) {
        ops->bubble_ns += ns;
    } else if (ns > ops->longest_ns) {
        ops->longest_ns = ns;
        ops->longest = op->name;
    }
}

/* Overlapping does not help if the time is a wait, and ops without detail do not tell. */
static void warn_of_waits(struct advice *advice, const struct job_rank *job_rank,
                          const struct rank_ops *ops)
{
    if (ops->longest)
        advice->text =
            text_format("%s The longest op on %s is %.200s, with %s.", advice->text->bytes,
                        job_rank_name(job_rank), ops->longest->bytes, TIME(ops->longest_ns));
    advice->text = text_format("%s This input does not tell whether the ops transfer data, or wait "
                               "for a rank that it does not have.",
                               advice->text->bytes);
    advice->remedy = TEXT("First check for a late rank: give the captures of all ranks, or level 1 "
                          "with its timeline or communication.json. If no rank is late, overlap "
                          "the communication with compute, or send less.");
}

static void check_job(struct rule_run *run, struct job *job)
{
    struct findings *const findings = run->findings;
    double exposed_ns = 0, bubble_ns = 0, whole_ns = 0;
    int64_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        exposed_ns += job->job_ranks[i]->exposed_ns;
        bubble_ns += fmin(ops_of(run, job->job_ranks[i])->bubble_ns, job->job_ranks[i]->exposed_ns);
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
    if (job_rank_may_wait_unseen(job->job_ranks[0]))
        warn_of_waits(&advice, job->job_ranks[0], ops_of(run, job->job_ranks[0]));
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
