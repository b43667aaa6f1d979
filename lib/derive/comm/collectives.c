#include "derive/comm/collectives.h"

#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"

enum { GROUP_RANKS_MAX = 1 << 17 };

/* One op on one rank. */
struct occurrence {
    const struct held_capture *capture;
    const struct text *name, *op_type, *group, *parallelism;
    int64_t rank, iteration, begin_ns, end_ns; /* times since 1970 */
};

static int by_rank(const void *left, const void *right, void *context)
{
    (void)context;
    const struct occurrence *const a = left, *const b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

void collectives_add(struct sorter *occurrences, const struct held_capture *capture,
                     const struct comm_time *op)
{
    if (!op->name || op->begin_ns == ABSENT || op->end_ns == ABSENT)
        return;
    const struct text *const group = op->group_id ? op->group_id : op->group;
    const struct occurrence occurrence = {capture,
                                          op->name,
                                          op->op_type,
                                          op->group,
                                          op->parallelism,
                                          op->rank,
                                          op->iteration,
                                          add_clamped(capture->origin_ns, op->begin_ns),
                                          add_clamped(capture->origin_ns, op->end_ns)};
    occurrences->compare = by_rank;
    sorter_push(occurrences,
                (int64_t)(hash_word(op->name->hash + hash_word(group ? group->hash : 0)) >> 2),
                &occurrence, sizeof occurrence);
}

/* In these, each rank needs something of every other, so none ends much before the rest. */
static bool ends_together(const struct text *name)
{
    static const char *const types[] = {"allreduce", "allgather", "reducescatter", "alltoall"};
    for (const char *at = name->bytes; *at; at++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            if (strncasecmp(at, types[i], strlen(types[i])) == 0)
                return true;
        }
    }
    return false;
}

static void put_collective(struct sorter *collectives, const struct occurrence *all, size_t count)
{
    struct collective collective = collective_blank;
    collective.name = all->name;
    collective.op_type = all->op_type;
    collective.group = all->group;
    collective.parallelism = all->parallelism;
    collective.iteration = all->iteration;
    collective.ranks = (int64_t)count;
    for (const struct occurrence *one = all; one < all + count; one++) {
        const int64_t ns = subtract_clamped(one->end_ns, one->begin_ns);
        if (one == all || ns < collective.shortest_ns) {
            collective.shortest_ns = ns;
            collective.last_rank = one->rank;
        }
        collective.longest_ns = MAX(collective.longest_ns, ns);
    }
    sorter_push(collectives, all->begin_ns, &collective, sizeof collective);
}

static int by_host_and_end(const void *left, const void *right)
{
    const struct occurrence *const a = left, *const b = right;
    if (a->capture->host != b->capture->host)
        return a->capture->host < b->capture->host ? -1 : 1;
    return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

/* A host's end is the earliest of its ranks', since a slow link only ever makes one later. */
static void compare_ends(struct host_clocks *clocks, struct occurrence *all, size_t count)
{
    qsort(all, count, sizeof *all, by_host_and_end);
    for (const struct occurrence *one = all + 1; one < all + count; one++) {
        if (one->capture->host != one[-1].capture->host)
            host_clocks_add(clocks, all->capture->host, one->capture->host,
                            subtract_clamped(one->end_ns, all->end_ns));
    }
}

void collectives_match(struct sorter *occurrences, struct sorter *collectives,
                       struct host_clocks *clocks)
{
    for (int64_t key = 0; sorter_peek(occurrences, &key);) {
        struct occurrence *all = NULL;
        size_t count = 0;
        for (const struct occurrence *one; (one = sorter_peek_before(occurrences, key + 1));
             sorter_pop(occurrences)) {
            if (!one->capture->is_repeat && count < GROUP_RANKS_MAX)
                *APPEND(all, count) = *one;
        }
        if (count > 1)
            put_collective(collectives, all, count);
        if (count > 1 && clocks && ends_together(all->name))
            compare_ends(clocks, all, count);
        free(all);
    }
}
