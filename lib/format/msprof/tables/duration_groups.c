#include "format/msprof/tables/duration_groups.h"

#include "base/memory.h"
#include "base/spill/text_pool.h"

enum { KEY_NAME, KEY_CLASS, KEY_NUMBER, KEY_COUNT };
enum { TABLE_BUDGET = 4 << 20 };

struct ordering {
    int (*compare)(const struct duration_group *, const struct duration_group *);
};

/* A group's texts may have left memory by the time it is sorted. */
static struct duration_group with_readable_texts(const struct duration_group *packed,
                                                 struct text_copy_space rooms[2])
{
    struct duration_group group = *packed;
    group.name = text_temp_copy(text_peek(&packed->name), &rooms[0]);
    group.class = text_temp_copy(text_peek(&packed->class), &rooms[1]);
    return group;
}

static int compare_packed(const void *first, const void *second, void *ordering)
{
    struct text_copy_space rooms[2][2];
    const struct duration_group a = with_readable_texts(first, rooms[0]),
                                b = with_readable_texts(second, rooms[1]);
    return ((const struct ordering *)ordering)->compare(&a, &b);
}

static int by_identity(const struct duration_group *a, const struct duration_group *b)
{
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}

void duration_groups_add(struct duration_groups *groups, int64_t number, const struct text *name,
                         const struct text *class, int64_t duration_ns)
{
    const struct value keys[KEY_COUNT] = {text_value(name), text_value(class), int_value(number)};
    groups->groups.key_count = KEY_COUNT;
    groups->groups.budget = TABLE_BUDGET;
    spread_add(&groups_obtain(&groups->groups, keys)->spread, duration_ns);
}

static struct duration_group duration_group_of(const struct group *group)
{
    const struct spread *const spread = &group->spread;
    return (struct duration_group){
        .number = group->keys[KEY_NUMBER].as.integer,
        .name = group->keys[KEY_NAME].as.text,
        .class = group->keys[KEY_CLASS].as.text,
        .durations = spread->tally,
        .variance = spread->squared_deviations / (double)spread->tally.count,
    };
}

void duration_groups_drain(struct duration_groups *groups,
                           int (*compare)(const struct duration_group *,
                                          const struct duration_group *),
                           void (*visit)(void *context, const struct duration_group *group),
                           void *context)
{
    struct ordering ordering = {compare};
    struct sorter sorter = {.compare = compare_packed, .context = &ordering};
    for (const struct group *group; (group = groups_next(&groups->groups));) {
        struct {
            struct duration_group row;
            char packing_room[TEXT_PACKING_ROOM];
        } item;
        item.row = duration_group_of(group);
        struct text_packing packing = {.item = (char *)&item, .size = sizeof item.row};
        text_pack(&packing, &item.row.name);
        text_pack(&packing, &item.row.class);
        sorter_push(&sorter, 0, &item, packing.size);
    }
    groups_free(&groups->groups);
    for (struct duration_group *group; (group = sorter_peek(&sorter, NULL)); sorter_pop(&sorter)) {
        group->name = text_unpack(&group->name);
        group->class = text_unpack(&group->class);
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
