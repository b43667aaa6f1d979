#include "derive/advise/rules/communication/pipeline_stages.h"

#include "base/memory.h"
#include "model/parallel.h"

enum { GROUPS_MAX = 64 };

#define WAIT_FACTOR                                                                                \
    2 /* an op that waits for a whole pass is much longer than one that does not                   \
       */

void stage_traffic_add(struct stage_traffic *traffic, const struct comm_time *op)
{
    if (op->begin_ns == ABSENT || op->end_ns == ABSENT)
        return;
    const double ns = known_ns(subtract_clamped(op->end_ns, op->begin_ns));
    const struct text *const digits = comm_group_digits(op->name);
    const struct text *const group = op->group ? op->group : digits;
    if (group && traffic->groups.count < GROUPS_MAX)
        map_put(&traffic->groups, group->hash, group);
    if (!traffic->has_ops || op->iteration != traffic->iteration) {
        traffic->first_ns += ns;
        traffic->latest_ns = 0;
    } else {
        traffic->longest_later_ns = fmax(traffic->longest_later_ns, ns);
    }
    traffic->last_ns += ns - traffic->latest_ns;
    traffic->latest_ns = ns;
    traffic->bubble_ns += ns;
    traffic->iteration = op->iteration;
    traffic->has_ops = true;
}

void stage_traffic_free(void *traffic)
{
    map_free(&((struct stage_traffic *)traffic)->groups, NULL);
    free(traffic);
}

/* Megatron numbers the ranks stage by stage. That is assumed only if all known ranks agree. */
static void extend_stated(struct job *job, int64_t ranks_per_stage)
{
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const one = job->job_ranks[i];
        if (!one->has_rank || (one->stage != ABSENT && one->stage != one->rank / ranks_per_stage))
            return;
    }
    for (size_t i = 0; i < job->count; i++)
        job->job_ranks[i]->stage = job->job_ranks[i]->rank / ranks_per_stage;
}

/* The ranks that send to each other, directly or through others. */
struct chain {
    const struct stage_traffic *first, *last;
    int64_t length;
};

/* The last stage waits for the first forward pass, and the first stage for a backward pass. In a
 * ring, the same rank always waits. */
static bool fills_and_drains(const struct chain *chain)
{
    return chain->last->first_ns > WAIT_FACTOR * chain->first->first_ns &&
           (chain->first->last_ns > WAIT_FACTOR * chain->last->last_ns ||
            chain->first->longest_later_ns > WAIT_FACTOR * chain->last->longest_later_ns);
}

/* Ranks come in order, so a stage follows the one that it shares a group with. */
static struct chain *join_chain(struct map *by_group, const struct stage_traffic *traffic,
                                struct chain *unused)
{
    struct chain *chain = unused;
    const struct text *group;
    MAP_EACH (group, &traffic->groups) {
        struct chain *const known = map_get(by_group, group->hash);
        chain = known ? known : chain;
    }
    MAP_EACH (group, &traffic->groups)
        map_put(by_group, group->hash, chain);
    chain->first = chain->length++ ? chain->first : traffic;
    chain->last = traffic;
    return chain;
}

static void infer_from_sends(struct job *job, const struct map *all_traffic)
{
    struct chain *const chains = xcalloc(job->count, sizeof *chains);
    int64_t *const stages = xcalloc(job->count, sizeof *stages);
    struct map by_group = {0};
    bool is_sound = true;
    for (size_t i = 0; i < job->count && is_sound; i++) {
        const struct stage_traffic *const traffic =
            map_get(all_traffic, (uintptr_t)job->job_ranks[i]);
        is_sound = traffic && traffic->groups.count;
        if (is_sound)
            stages[i] = join_chain(&by_group, traffic, &chains[i])->length - 1;
    }
    int64_t votes = 0;
    for (const struct chain *chain = chains; chain < chains + job->count && is_sound; chain++) {
        if (chain->length) {
            is_sound = chain->length == chains->length;
            votes += fills_and_drains(chain) ? 1 : -1;
        }
    }
    for (size_t i = 0; i < job->count && is_sound && votes >= 0 && chains->length > 1; i++)
        job->job_ranks[i]->stage = stages[i];
    map_free(&by_group, NULL);
    free(stages);
    free(chains);
}

void pipeline_stages_find(struct job *job, const struct map *traffic)
{
    for (size_t i = 0; i < job->count; i++) {
        const struct job_rank *const one = job->job_ranks[i];
        if (one->pp_size > 1 && one->world_size >= one->pp_size)
            extend_stated(job, one->world_size / one->pp_size);
        if (one->pp_size == 1 || one->stage != ABSENT)
            return;
    }
    infer_from_sends(job, traffic);
}
