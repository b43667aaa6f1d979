/* exposed_comm: communication that no compute overlaps, and no slow rank or link explains. */
#include "derive/advise/rule.h"

#define EXPOSED_SHARE 0.1 /* the least share of the time that is reported */

static void check_job(struct rule_run *run, struct job *job)
{
    struct findings *const findings = run->findings;
    double exposed_ns = 0, whole_ns = 0;
    int64_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        exposed_ns += job->job_ranks[i]->exposed_ns;
        whole_ns += job->job_ranks[i]->breakdown_ns;
        count += job->job_ranks[i]->breakdown_ns > 0;
    }
    const double mean_ns = share_of(exposed_ns, (double)count);
    const double rest_ns = mean_ns - job->explained_ns;
    if (!(rest_ns * (double)count >= fmax(EXPOSED_SHARE, findings->limits.min_share) * whole_ns) ||
        rest_ns < job->explained_ns)
        return;
    struct advice advice = advice_of("exposed_comm");
    advice.stake_ns = round_to_int(rest_ns);
    advice.time_ns = round_to_int(mean_ns);
    advice.share = share_of(exposed_ns, whole_ns);
    advice.count = count;
    advice.text = text_format("%sCommunication runs with no compute beside it for %s%s, %s of the "
                              "time.",
                              job->label->bytes, TIME(mean_ns), count > 1 ? " per rank" : "",
                              SHARE(advice.share));
    advice.remedy = TEXT("Overlap it with compute, by starting reductions earlier, or send less.");
    findings_add(findings, &advice);
}

const struct rule exposed_comm_rule = {.check_job = check_job};
