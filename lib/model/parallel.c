#include "model/parallel.h"

#include <stdlib.h>

static bool has_name(const struct parallel_group *group, const struct text *name)
{
    return name && (text_equal(group->group, name) || text_equal(group->group_id, name));
}

const struct parallel_group *parallel_group_find(const struct capture_context *context,
                                                 const struct text *group,
                                                 const struct text *group_id)
{
    for (size_t i = 0; i < context->group_count; i++) {
        if (has_name(context->groups[i], group) || has_name(context->groups[i], group_id))
            return context->groups[i];
    }
    return &parallel_group_blank;
}

int64_t parallel_group_member(const struct parallel_group *group, int64_t group_rank)
{
    const char *at = text_or(group->members, "");
    for (char *end = NULL; *at && group_rank >= 0; at = end + (*end == ',')) {
        const int64_t first = strtoll(at, &end, 10);
        const int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
        if (end == at || first < 0 || last < first)
            break;
        if (group_rank <= last - first)
            return first + group_rank;
        group_rank -= last - first + 1;
    }
    return ABSENT;
}

const struct text *comm_group_digits(const struct text *op_name)
{
    const char *const name = text_or(op_name, "");
    const char *const digits = strstr(name, "__");
    return digits && strspn(digits + 2, "0123456789") == 3 ? text_intern(digits + 2, 3) : NULL;
}

/* Returns a blank group unless exactly one has a hash that ends in the digits of the name. */
static const struct parallel_group *group_by_op_name(const struct capture_context *context,
                                                     const struct text *op_name)
{
    const struct text *const digits = comm_group_digits(op_name);
    const struct parallel_group *found = &parallel_group_blank;
    for (size_t i = 0; digits && i < context->group_count; i++) {
        if (!text_ends_with(context->groups[i]->group_id, digits->bytes))
            continue;
        if (found->group_id)
            return &parallel_group_blank;
        found = context->groups[i];
    }
    return found;
}

void comm_op_label(struct comm_op *op, const struct capture_context *context)
{
    if (!context->group_count)
        return;
    const struct parallel_group *group = parallel_group_find(context, op->group, op->group_id);
    if (!group->group_id && !op->group_id) /* old timelines only number their groups */
        group = group_by_op_name(context, op->name);
    op->group = op->group ? op->group : group->group;
    op->group_id = op->group_id ? op->group_id : group->group_id;
    op->parallelism = op->parallelism ? op->parallelism : group->parallelism;
    op->ranks = or_else(op->ranks, group->ranks);
}

bool comm_is_point_to_point(const struct text *op_name)
{
    const char *const name = text_or(op_name, "");
    return strcasestr(name, "send") || strcasestr(name, "receive") || strcasestr(name, "recv");
}

bool comm_is_bubble(const struct capture *capture, const struct text *op_name,
                    const struct text *parallelism)
{
    if (!comm_is_point_to_point(op_name) || capture->pp_size == 1)
        return false;
    return !parallelism || text_starts_with(parallelism, "pp") ||
           text_is(parallelism, "default_group");
}
