#include "format/msprof/tables/duration_groups.h"

#include "base/memory.h"

enum { GROUPS_IN_MEMORY_MAX = 1 << 14 };

struct ordering {
    int (*compare)(const struct duration_group *, const struct duration_group *);
};

static uint64_t identity_of(int64_t number, const struct text *name, const struct text *class)
{
    return hash_word((uint64_t)number + (name ? name->hash : 0)) + (class ? class->hash : 0);
}

/* A group's texts may have left memory by the time it is sorted. */
static int compare_by_temp_copies(const void *first, const void *second, void *ordering)
{
    struct duration_group a = *(const struct duration_group *)first,
                          b = *(const struct duration_group *)second;
    struct text_copy_space rooms[4];
    a.name = text_temp_copy(a.name, &rooms[0]);
    b.name = text_temp_copy(b.name, &rooms[1]);
    a.class = text_temp_copy(a.class, &rooms[2]);
    b.class = text_temp_copy(b.class, &rooms[3]);
    return ((const struct ordering *)ordering)->compare(&a, &b);
}

static int by_identity(const struct duration_group *a, const struct duration_group *b)
{
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}

static struct ordering identity_ordering = {by_identity};

/* The parts of one group come out side by side. */
static void set_aside(struct duration_groups *groups)
{
    groups->parts.compare = compare_by_temp_copies;
    groups->parts.context = &identity_ordering;
    const struct duration_group *group;
    MAP_EACH (group, &groups->by_hash)
        sorter_push(&groups->parts, (int64_t)identity_of(group->number, group->name, group->class),
                    group, sizeof *group);
    map_free(&groups->by_hash, free);
}

void duration_groups_add(struct duration_groups *groups, int64_t number, const struct text *name,
                         const struct text *class, int64_t duration_ns)
{
    if (groups->by_hash.count >= GROUPS_IN_MEMORY_MAX)
        set_aside(groups);
    struct duration_group *group;
    for (uint64_t hash = identity_of(number, name, class);; hash++) {
        group = map_obtain(&groups->by_hash, hash, sizeof *group);
        if (!group->durations.count)
            *group = (struct duration_group){.number = number, .name = name, .class = class};
        if (group->number == number && text_equal(group->name, name) &&
            text_equal(group->class, class))
            break;
    }
    tally_add(&group->durations, duration_ns);
    const double deviation = (double)duration_ns - group->mean;
    group->mean += deviation / (double)group->durations.count;
    group->squared_deviations += deviation * ((double)duration_ns - group->mean);
}

static void merge(struct duration_group *group, const struct duration_group *part)
{
    const double own = (double)group->durations.count, other = (double)part->durations.count;
    const double gap = part->mean - group->mean;
    group->mean += gap * other / (own + other);
    group->squared_deviations += part->squared_deviations + gap * gap * own * other / (own + other);
    tally_merge(&group->durations, &part->durations);
}

/* Takes the next group's parts, and returns false if none is left. */
static bool take_whole(struct sorter *parts, struct duration_group *group)
{
    int64_t identity = 0, next = 0;
    const struct duration_group *part = sorter_peek(parts, &identity);
    if (!part)
        return false;
    *group = *part;
    for (sorter_pop(parts); (part = sorter_peek(parts, &next)) && next == identity &&
                            !compare_by_temp_copies(group, part, &identity_ordering);
         sorter_pop(parts))
        merge(group, part);
    return true;
}

void duration_groups_drain(struct duration_groups *groups,
                           int (*compare)(const struct duration_group *,
                                          const struct duration_group *),
                           void (*visit)(void *context, const struct duration_group *group),
                           void *context)
{
    struct ordering ordering = {compare};
    struct sorter sorter = {.compare = compare_by_temp_copies, .context = &ordering};
    set_aside(groups);
    for (struct duration_group group; take_whole(&groups->parts, &group);)
        sorter_push(&sorter, 0, &group, sizeof group);
    sorter_free(&groups->parts);
    for (struct duration_group *group; (group = sorter_peek(&sorter, NULL)); sorter_pop(&sorter)) {
        group->name = text_reload(group->name);
        group->class = text_reload(group->class);
        visit(context, group);
    }
    sorter_free(&sorter);
}

int duration_groups_by_total(const struct duration_group *a, const struct duration_group *b)
{
    if (a->number == b->number && a->durations.total != b->durations.total)
        return a->durations.total > b->durations.total ? -1 : 1;
    return by_identity(a, b);
}

void cells_of_group(struct table_run *run, const struct duration_group *group, int64_t whole_ns)
{
    cell_int(run, group->durations.count);
    cell_short_us(run, group->durations.total);
    cell_short_us(run, group->durations.min);
    cell_short_us(run, tally_mean(&group->durations));
    cell_short_us(run, group->durations.max);
    cell_short(run, whole_ns ? 100 * (double)group->durations.total / (double)whole_ns : 0, 3);
}
