#include "derive/advise/rules/waits/groups.h"

#include "base/memory.h"
#include "model/parallel.h"

struct group_member {
    const struct job_rank *job_rank;
    const struct text *group;
    int64_t group_rank;
};

/* Keys of `facts`, beside the ranks of the group. */
enum { RENUMBERS_RANKS = -1, KEEPS_NUMBERS = -2, FIRST_GROUP = -3, HAS_SEVERAL_GROUPS = -4 };

static uint64_t fact_key(const struct job *job, const struct text *group, int64_t fact)
{
    return hash_word(hash_word((group ? group->hash : 0) + (uint64_t)job->number) + (uint64_t)fact);
}

void seen_groups_add(struct seen_groups *groups, const struct job_rank *job_rank,
                     const struct comm_wait *wait)
{
    for (size_t i = groups->count; i-- > 0 && groups->members[i].job_rank == job_rank;) {
        if (groups->members[i].group == wait->group)
            return;
    }
    if (wait->src >= 0)
        *APPEND(groups->members, groups->count) =
            (struct group_member){job_rank, wait->group, wait->src};
}

void seen_groups_prepare(struct seen_groups *groups)
{
    struct map *const facts = &groups->facts;
    for (size_t i = 0; i < groups->count; i++) {
        const struct group_member *const member = &groups->members[i];
        const struct job *const job = member->job_rank->job;
        map_put(facts, fact_key(job, member->group, member->group_rank), member);
        if (member->group_rank != member->job_rank->rank)
            map_put(facts, fact_key(job, member->group, RENUMBERS_RANKS), member);
        else if (member->group_rank) /* rank 0 is the first in every group */
            map_put(facts, fact_key(job, member->group, KEEPS_NUMBERS), member);
        const struct group_member *const other =
            map_put(facts, fact_key(job, NULL, FIRST_GROUP), member);
        if (other && other->group != member->group)
            map_put(facts, fact_key(job, NULL, HAS_SEVERAL_GROUPS), member);
    }
}

void seen_groups_resolve(const struct seen_groups *groups, const struct job *job,
                         struct peer_wait *wait)
{
    if (wait->is_peer_stated || wait->dst < 0)
        return;
    const struct map *const facts = &groups->facts;
    const struct group_member *const member = map_get(facts, fact_key(job, wait->group, wait->dst));
    if (member)
        wait->peer = member->job_rank->rank;
    else if (map_get(facts, fact_key(job, wait->group, RENUMBERS_RANKS)) ||
             (map_get(facts, fact_key(job, NULL, HAS_SEVERAL_GROUPS)) &&
              !map_get(facts, fact_key(job, wait->group, KEEPS_NUMBERS))))
        wait->peer = ABSENT;
}

void seen_groups_free(struct seen_groups *groups)
{
    free(groups->members);
    map_free(&groups->facts, NULL);
}

/* Frameworks list the members in ascending order. */
static bool has_member(const struct parallel_group *group, int64_t rank)
{
    for (int64_t low = 0, high = group->ranks; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        const int64_t member = parallel_group_member(group, middle);
        if (member == rank)
            return true;
        if (member < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

bool group_joins_stages(const struct capture_context *context, const struct parallel_group *group,
                        bool is_send_receive)
{
    if (is_send_receive && comm_is_bubble(context->capture, TEXT("send"), group->parallelism))
        return true;
    for (size_t i = 0; i < context->group_count; i++) {
        const struct parallel_group *const pipeline = context->groups[i];
        if (!text_is(pipeline->parallelism, "pp"))
            continue;
        for (int64_t stage = 0; stage < pipeline->ranks; stage++) {
            const int64_t rank = parallel_group_member(pipeline, stage);
            if (rank == ABSENT)
                break;
            if (stage != pipeline->group_rank && has_member(group, rank))
                return true;
        }
    }
    return false;
}

bool op_joins_stages(const struct capture_context *context, const struct comm_time *op)
{
    return group_joins_stages(context, parallel_group_find(context, op->group, op->group_id),
                              comm_is_point_to_point(op->name));
}
