/* Who waits for whom: slow_rank, late_once, abnormal_links and info_wait. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"
#include "derive/advise/rules/waits/arrivals.h"
#include "derive/advise/rules/waits/rounds.h"
#include "derive/advise/rules/waits/slow_ranks.h"
#include "model/op_names.h"
#include "model/parallel.h"

struct waits {
    struct wait_rounds rounds;
    struct spool arrivals;
    struct map hidden_by_job;
};

static void on_op(struct rule_run *run, struct round_rank part, const struct comm_time *op)
{
    struct waits *const waits = run->input_state;
    if (op->begin_ns == ABSENT)
        return;
    struct rank_waits *const totals = rank_waits_of(&waits->rounds.rank_waits, part.job_rank);
    const bool is_send_receive = comm_is_point_to_point(op->name);
    const bool joins_stages = op_joins_stages(run->context, op);
    part.source = FROM_OPS;
    part.ops = 1;
    part.busy_ns = known_ns(subtract_clamped(or_else(op->end_ns, 0), op->begin_ns));
    part.bubble_ns = joins_stages ? part.busy_ns : 0;
    wait_rounds_add(&waits->rounds, &part);
    totals->sends |= is_send_receive;
    if (joins_stages || is_send_receive || !op->name)
        return;
    const struct arrival arrival = {.job_rank = part.job_rank,
                                    .name = op->name,
                                    .op_type =
                                        op->op_type ? op->op_type : comm_op_type_in(op->name),
                                    .group = op->group_id ? op->group_id : op->group,
                                    .count = op->count,
                                    .is_first = !totals->largest_op,
                                    .ns = part.busy_ns};
    memcpy(spool_push(&waits->arrivals, sizeof arrival), &arrival, sizeof arrival);
    if (!totals->largest_op || op->count > totals->largest_count) {
        totals->largest_op = op->name;
        totals->largest_count = op->count;
    }
}

static void on_comm_time(struct rule_run *run, const struct comm_time *time)
{
    struct waits *const waits = run->input_state;
    struct round_rank part = {.job_rank = rule_job_rank(run, time->rank, time->device),
                              .model = time->model,
                              .iteration = time->iteration};
    if (text_is(time->scope, "op")) {
        on_op(run, part, time);
    } else if (time->wait_ns != ABSENT) {
        part.source = text_is(time->scope, "run") ? FROM_RUN_SUM : FROM_ITERATION_SUM;
        part.summed_ops = (double)MAX(time->ops, 1);
        part.wait_ns = known_ns(time->wait_ns);
        part.sync_ns = known_ns(time->sync_ns);
        part.transit_ns = known_ns(time->transit_ns);
        wait_rounds_add(&waits->rounds, &part);
    }
}

static void keep_if_long(struct rank_waits *totals, struct peer_wait wait)
{
    for (struct peer_wait *kept = totals->longest; kept < totals->longest + LONGEST_WAITS; kept++) {
        if (!kept->ops || wait.blocking_ns > kept->blocking_ns) {
            const struct peer_wait shorter = *kept;
            *kept = wait;
            wait = shorter;
        }
    }
}

static void on_comm_wait(struct rule_run *run, const struct comm_wait *record)
{
    struct wait_rounds *const rounds = &((struct waits *)run->input_state)->rounds;
    const struct parallel_group *const group =
        parallel_group_find(run->context, record->group, NULL);
    const struct peer_wait wait = {.group = record->group,
                                   .dst = record->dst,
                                   .peer = record->peer,
                                   .ops = MAX(record->ops, 1),
                                   .late_ops = MAX(record->late_ops, 0),
                                   .is_peer_stated = group->members,
                                   .time_ns = known_ns(record->time_ns),
                                   .sync_ns = known_ns(record->sync_ns),
                                   .blocking_ns = known_ns(record->blocking_ns),
                                   .exposed_ns = known_ns(record->exposed_ns),
                                   .first_ns = known_ns(record->first_ns)};
    struct round_rank part = {.job_rank = rule_job_rank(run, record->rank, record->device),
                              .model = record->model,
                              .iteration = record->iteration,
                              .source = text_is(record->scope, "run") ? FROM_RUN_SUM
                                                                      : FROM_ITERATION_SUM};
    const bool joins_stages =
        group_joins_stages(run->context, group, record->is_send_receive == true);
    *(joins_stages ? &part.between_stages : &part.in_stage) = (struct wait_total){
        1, fmin(wait.sync_ns, wait.blocking_ns), wait.blocking_ns, wait.exposed_ns, wait};
    part.job_rank->communicates = true;
    wait_rounds_add(rounds, &part);
    if (part.source != FROM_RUN_SUM)
        return;
    seen_groups_add(&rounds->groups, part.job_rank, record);
    if (!joins_stages)
        keep_if_long(rank_waits_of(&rounds->rank_waits, part.job_rank), wait);
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_COMM_TIME)
        on_comm_time(run, as_comm_time(record));
    else
        on_comm_wait(run, as_comm_wait(record));
}

static void prepare_jobs(struct rule_run *run)
{
    struct waits *const waits = run->input_state;
    wait_rounds_compare(&waits->rounds, &run->findings->limits);
    arrivals_match(&waits->arrivals, &waits->rounds.rank_waits, &waits->hidden_by_job);
}

static struct advice advice_on_waits(const struct job *job, const char *rule, int64_t rounds)
{
    struct advice advice = advice_of(rule);
    advice.wait_ratio = job->wait_ratio;
    advice.sync_ratio = job->sync_ratio;
    advice.count = job->has_steps ? rounds : ABSENT;
    return advice;
}

static void blame_links(const struct job *job, struct findings *findings)
{
    struct advice advice = advice_on_waits(job, "abnormal_links", job->link_rounds);
    advice.stake_ns = advice.time_ns = round_to_int(job->link_wait_ns);
    advice.share = share_of(job->link_wait_ns, job->span_ns);
    advice.text = text_format("%sRanks arrive together, yet wait %s for each other once transfers "
                              "have begun (wait ratio up to %.2f). No single link is slow.",
                              job->label->bytes, TIME(job->link_wait_ns), job->wait_ratio);
    advice.remedy = TEXT("Check the links for faults, and whether the ops carry too little data.");
    findings_add(findings, &advice);
}

static void report_waits(const struct job *job, struct findings *findings, const char *verdict)
{
    struct advice advice = advice_on_waits(job, "info_wait", job->held_rounds);
    advice.text = text_format("%sThe highest wait ratio is %.2f, with a synchronization ratio of "
                              "%.2f: %s.",
                              job->label->bytes, job->wait_ratio, job->sync_ratio, verdict);
    findings_add(findings, &advice);
}

/* Whatever that costs, so also if --min-share hides the finding. */
static bool has_often_late_rank(const struct job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        const struct lag *const lag = &job->job_ranks[i]->lag;
        if (lag->ns > 0 && is_late_in_most_rounds(job, lag))
            return true;
    }
    return false;
}

static const char *verdict_of(const struct job *job, int64_t late_ranks, bool blames_links)
{
    if (!job->held_rounds && job_rank_may_wait_unseen(job->job_ranks[0]))
        return "waiting among these ranks is no bottleneck, but they may all wait for another rank";
    if (!job->held_rounds)
        return "waiting in collectives is no bottleneck";
    if (late_ranks)
        return text_format("%" PRId64 " of %zu ranks %s late", late_ranks, job->count,
                           late_ranks == 1 ? "is" : "are")
            ->bytes;
    if (has_often_late_rank(job))
        return blames_links ? "the links are the main cause"
                            : "a rank is late, but a lower --min-share is needed to show it";
    if (blames_links)
        return "the links are the cause, and no rank is slow";
    return job->count == 1 ? "give the captures of all ranks to learn for whom it waits"
                           : "no rank is late in most of the run";
}

static void resolve_peers(struct wait_rounds *rounds, struct job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        struct rank_waits *const totals = rank_waits_of(&rounds->rank_waits, job->job_ranks[i]);
        for (size_t at = 0; at < LONGEST_WAITS && totals->longest[at].ops; at++)
            seen_groups_resolve(&rounds->groups, job, &totals->longest[at]);
    }
}

static void check_job(struct rule_run *run, struct job *job)
{
    struct waits *const waits = run->input_state;
    struct findings *const findings = run->findings;
    struct map *const rank_waits = &waits->rounds.rank_waits;
    resolve_peers(&waits->rounds, job);
    struct chain_ends *const ends = map_get(&waits->rounds.ends_by_job, (uint64_t)job->number);
    const struct hidden_wait *const hidden = map_get(&waits->hidden_by_job, (uint64_t)job->number);
    const bool has_end = ends && chain_ends_report(ends, job, rank_waits, findings);
    const bool has_hidden = !has_end && hidden && hidden_wait_report(hidden, job, findings);
    const int64_t late_ranks =
        slow_ranks_check(job, rank_waits, has_hidden ? LAG_OF_OWN_WAIT * hidden->ns : 0, findings);
    if (has_end || has_hidden) {
        if (job->rounds)
            report_waits(job, findings, "the waits lead to a rank that was not captured");
        return;
    }
    const bool is_unexplained =
        !late_ranks && !job->has_slow_link && matters(findings, job->link_wait_ns, job->span_ns);
    if (is_unexplained)
        blame_links(job, findings);
    if (job->rounds)
        report_waits(job, findings,
                     verdict_of(job, late_ranks, is_unexplained || job->has_slow_link));
}

static void release(struct rule_run *run)
{
    struct waits *const waits = run->input_state;
    wait_rounds_free(&waits->rounds);
    spool_free(&waits->arrivals);
    map_free(&waits->hidden_by_job, free);
}

const struct rule waits_rule = {
    .kinds = {KIND_COMM_TIME, KIND_COMM_WAIT},
    .input_state_size = sizeof(struct waits),
    .record = on_record,
    .prepare_jobs = prepare_jobs,
    .check_job = check_job,
    .release = release,
};
