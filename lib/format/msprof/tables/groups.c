#include "format/msprof/tables/groups.h"

#include "base/memory.h"

enum { GROUPS_IN_MEMORY_MAX = 1 << 14 };

struct ordering {
    int (*compare)(const struct group *, const struct group *);
};

static uint64_t identity_of(int64_t number, const struct text *name, const struct text *class)
{
    return hash_word((uint64_t)number + (name ? name->hash : 0)) + (class ? class->hash : 0);
}

/* A group's texts may have left memory by the time it is sorted. */
static int compare_glancing(const void *first, const void *second, void *ordering)
{
    struct group a = *(const struct group *)first, b = *(const struct group *)second;
    struct glance rooms[4];
    a.name = text_glance(a.name, &rooms[0]);
    b.name = text_glance(b.name, &rooms[1]);
    a.class = text_glance(a.class, &rooms[2]);
    b.class = text_glance(b.class, &rooms[3]);
    return ((const struct ordering *)ordering)->compare(&a, &b);
}

static int by_identity(const struct group *a, const struct group *b)
{
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}

static struct ordering identity_ordering = {by_identity};

/* The parts of one group come out side by side. */
static void set_aside(struct groups *groups)
{
    groups->parts.compare = compare_glancing;
    groups->parts.context = &identity_ordering;
    const struct group *group;
    MAP_EACH (group, &groups->by_hash)
        sorter_push(&groups->parts, (int64_t)identity_of(group->number, group->name, group->class),
                    group, sizeof *group);
    map_free(&groups->by_hash, free);
}

void groups_add(struct groups *groups, int64_t number, const struct text *name,
                const struct text *class, int64_t duration_ns)
{
    if (groups->by_hash.count >= GROUPS_IN_MEMORY_MAX)
        set_aside(groups);
    struct group *group;
    for (uint64_t hash = identity_of(number, name, class);; hash++) {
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

static void merge(struct group *group, const struct group *part)
{
    const double own = (double)group->durations.count, other = (double)part->durations.count;
    const double gap = part->mean - group->mean;
    group->mean += gap * other / (own + other);
    group->squared_deviations += part->squared_deviations + gap * gap * own * other / (own + other);
    tally_merge(&group->durations, &part->durations);
}

/* Takes the next group's parts, and returns false if none is left. */
static bool take_whole(struct sorter *parts, struct group *group)
{
    int64_t identity = 0, next = 0;
    const struct group *part = sorter_peek(parts, &identity);
    if (!part)
        return false;
    *group = *part;
    for (sorter_pop(parts); (part = sorter_peek(parts, &next)) && next == identity &&
                            !compare_glancing(group, part, &identity_ordering);
         sorter_pop(parts))
        merge(group, part);
    return true;
}

void groups_drain(struct groups *groups, int (*compare)(const struct group *, const struct group *),
                  void (*visit)(void *context, const struct group *group), void *context)
{
    struct ordering ordering = {compare};
    struct sorter sorter = {.compare = compare_glancing, .context = &ordering};
    set_aside(groups);
    for (struct group group; take_whole(&groups->parts, &group);)
        sorter_push(&sorter, 0, &group, sizeof group);
    sorter_free(&groups->parts);
    for (struct group *group; (group = sorter_peek(&sorter, NULL)); sorter_pop(&sorter)) {
        group->name = text_recall(group->name);
        group->class = text_recall(group->class);
        visit(context, group);
    }
    sorter_free(&sorter);
}

int groups_by_total(const struct group *a, const struct group *b)
{
    if (a->number == b->number && a->durations.total != b->durations.total)
        return a->durations.total > b->durations.total ? -1 : 1;
    return by_identity(a, b);
}

void cells_of_group(struct table_run *run, const struct group *group, int64_t whole_ns)
{
    cell_int(run, group->durations.count);
    cell_short_us(run, group->durations.total);
    cell_short_us(run, group->durations.min);
    cell_short_us(run, tally_mean(&group->durations));
    cell_short_us(run, group->durations.max);
    cell_short(run, whole_ns ? 100 * (double)group->durations.total / (double)whole_ns : 0, 3);
}
