#include "format/tables/groups.h"

#include "base/memory.h"
#include "base/sorter.h"

struct ordering {
    int (*compare)(const struct group *, const struct group *);
};

void groups_add(struct groups *groups, int64_t number, const struct text *name,
                const struct text *class, int64_t duration_ns)
{
    uint64_t hash =
        hash_word((uint64_t)number + (name ? name->hash : 0)) + (class ? class->hash : 0);
    struct group *group;
    for (;; hash++) {
        group = map_obtain(&groups->by_hash, hash, sizeof *group);
        if (!group->durations.count)
            *group = (struct group){.number = number, .name = name, .class = class};
        if (group->number == number && text_equal(group->name, name) &&
            text_equal(group->class, class))
            break;
    }
    tally_add(&group->durations, duration_ns);
    const double deviation = (double)duration_ns - group->mean;
    group->mean += deviation / (double)group->durations.count;
    group->squared_deviations += deviation * ((double)duration_ns - group->mean);
}

static int compare_items(const void *a, const void *b, void *ordering)
{
    return ((const struct ordering *)ordering)->compare(a, b);
}

void groups_drain(struct groups *groups, int (*compare)(const struct group *, const struct group *),
                  void (*visit)(void *context, const struct group *group), void *context)
{
    struct ordering ordering = {compare};
    struct sorter sorter = {.compare = compare_items, .context = &ordering};
    const struct group *group;
    MAP_EACH (group, &groups->by_hash)
        sorter_push(&sorter, 0, group, sizeof *group);
    map_free(&groups->by_hash, free);
    for (; (group = sorter_peek(&sorter, NULL)); sorter_pop(&sorter))
        visit(context, group);
    sorter_free(&sorter);
}

int groups_by_total(const struct group *a, const struct group *b)
{
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    if (a->durations.total != b->durations.total)
        return a->durations.total > b->durations.total ? -1 : 1;
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}
