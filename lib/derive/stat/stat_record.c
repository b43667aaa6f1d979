#include "derive/stat/stat_record.h"

#include "base/memory.h"
#include "model/packed_values.h"

/* A record that waits for its place, and for the sum that its share is of. */
struct ranked {
    struct value total;
    int64_t count;
    struct wide_record record; /* only as much of it as is used */
    char packing_room[TEXT_PACKING_ROOM];
};

static const char *unit_of(const struct text *field)
{
    return text_ends_with(field, "_ns") ? "_ns" : text_ends_with(field, "_bytes") ? "_bytes" : "";
}

static struct stat_field name_figures(const struct text *name, bool is_first)
{
    static const char *const stems[STAT_FIGURES] = {"total", "min", "mean", "max",
                                                    "p50",   "p95", "p99"};
    const char *const suffix = is_first ? "" : text_format("_%s", name->bytes)->bytes;
    struct stat_field field = {name, text_format("missing%s", suffix), {NULL}, 0};
    for (size_t i = 0; i < (is_first ? STAT_FIGURES : STAT_P50); i++)
        field.figures[i] = text_format("%s%s", stems[i], is_first ? unit_of(name) : suffix);
    return field;
}

bool stat_layout_set_fields(struct stat_layout *layout, const struct text *list)
{
    layout->field_list = list;
    layout->field_count = 0;
    const char *at = list->bytes;
    do {
        const size_t size = strcspn(at, ",");
        const struct text *const name = text_intern(at, size);
        if (layout->field_count == STAT_FIELDS_MAX)
            return fail("at most %d fields can be measured", STAT_FIELDS_MAX);
        for (size_t i = 0; i < layout->field_count; i++) {
            if (text_equal(layout->fields[i].name, name))
                return fail("the measured fields name '%s' twice", name->bytes);
        }
        layout->fields[layout->field_count] = name_figures(name, !layout->field_count);
        layout->field_count++;
        at += size;
    } while (*at++);
    layout->per_call = text_format("per_call%s", unit_of(layout->fields[0].name));
    return true;
}

bool stat_name_is_taken(const struct stat_layout *layout, const struct text *name)
{
    for (size_t f = 0; f < layout->field_count; f++) {
        for (size_t i = 0; i < STAT_FIGURES; i++) {
            if (text_equal(name, layout->fields[f].figures[i]))
                return true;
        }
    }
    if (layout->has_calls && (text_is(name, "calls") || text_equal(name, layout->per_call)))
        return true;
    return list_contains("kind,count,missing,share,_kind,_field,_by,_sketch", name->bytes);
}

static struct value get(const struct record *record, const struct text *name)
{
    const struct kind *const kind = kind_get(KIND_STAT);
    return record_value(kind, record, kind_find_slot(kind, name));
}

int64_t stat_record_calls(const struct record *record)
{
    const struct value calls = get(record, TEXT("calls"));
    const bool is_key = list_contains(text_or(as_stat(record)->_by, ""), "calls");
    return calls.type == TYPE_INT && !is_key ? calls.as.integer : ABSENT;
}

bool stat_record_merge(const struct stat_field *field, const struct record *record,
                       struct group *group)
{
    const struct value count = get(record, TEXT("count")), missing = get(record, field->missing);
    const struct value sketch = get(record, TEXT("_sketch"));
    const struct summary summary = {
        .count = count.type == TYPE_INT ? count.as.integer : 0,
        .missing = missing.type == TYPE_INT ? missing.as.integer : 0,
        .total = get(record, field->figures[STAT_TOTAL]),
        .min = get(record, field->figures[STAT_MIN]),
        .max = get(record, field->figures[STAT_MAX]),
    };
    return figures_add_summary(&group->figures, &summary) &&
           (sketch.type != TYPE_STRING || !field->figures[STAT_P50] ||
            sketch_add_text(&group->sketch, sketch.as.text->bytes));
}

/* Fields are written in the order in which their kind first met them. */
static void order_fields(const struct stat_layout *layout)
{
    struct kind *const kind = kind_get(KIND_STAT);
    for (size_t i = 0; i < layout->key_count; i++) {
        if (layout->key_types[i])
            kind_slot(kind, layout->keys[i], layout->key_types[i]);
    }
    kind_slot(kind, TEXT("count"), TYPE_INT);
    for (size_t f = 0; f < layout->field_count; f++) {
        const struct stat_field *const field = &layout->fields[f];
        for (size_t i = 0; i < STAT_FIGURES && field->figures[i]; i++) {
            if (i == STAT_P50)
                kind_slot(kind, TEXT("share"), TYPE_REAL);
            if (field->type)
                kind_slot(kind, field->figures[i], field->type);
        }
    }
}

static struct value percentile(const struct group *group, const struct summary *summary,
                               int percent)
{
    const double middle = sketch_percentile(&group->sketch, percent);
    if (middle <= value_number(summary->min))
        return summary->min;
    if (middle >= value_number(summary->max))
        return summary->max;
    return summary->min.type == TYPE_INT ? int_value(round_to_int(trunc(middle)))
                                         : real_value(middle);
}

static void set_figures(struct wide_record *record, const struct stat_field *field,
                        const struct group *group, const struct summary *summary)
{
    record_set(record, TEXT("count"), int_value(summary->count));
    record_set(record, field->figures[STAT_TOTAL], summary->total);
    record_set(record, field->figures[STAT_MIN], summary->min);
    record_set(record, field->figures[STAT_MEAN], summary->mean);
    record_set(record, field->figures[STAT_MAX], summary->max);
    if (summary->missing)
        record_set(record, field->missing, int_value(summary->missing));
    /* Percentiles of only some of the numbers would be wrong without showing it. */
    if (!group->sketch.count || group->sketch.count != summary->count - summary->missing)
        return;
    record_set(record, field->figures[STAT_P50], percentile(group, summary, 50));
    record_set(record, field->figures[STAT_P95], percentile(group, summary, 95));
    record_set(record, field->figures[STAT_P99], percentile(group, summary, 99));
    struct buffer sketch = {0};
    sketch_put(&sketch, &group->sketch);
    record_set(record, TEXT("_sketch"), text_value(text_of_buffer(&sketch)));
    buffer_free(&sketch);
}

static struct stat_record describe(const struct stat_layout *layout)
{
    struct buffer by = {0};
    const bool omits_last = layout->has_optional_key && !layout->key_types[layout->key_count - 1];
    for (size_t i = 0; i < layout->key_count - omits_last; i++)
        buffer_format(&by, "%s%s", i ? "," : "", layout->keys[i]->bytes);
    struct stat_record record = stat_blank;
    record._kind = layout->kind;
    record._field = layout->field_list;
    record._by = text_of_buffer(&by);
    buffer_free(&by);
    return record;
}

/* Groups without a total come last, the largest of them first. */
static int compare_ranked(const void *first, const void *second, void *context)
{
    (void)context;
    const struct ranked *const a = first, *const b = second;
    if (!a->total.type)
        return (a->count < b->count) - (a->count > b->count);
    return value_compare(b->total, a->total);
}

static void set_calls(struct ranked *item, const struct stat_layout *layout, int64_t calls)
{
    const double per_call = value_number(item->total) / (double)calls;
    record_set(&item->record, TEXT("calls"), int_value(calls));
    record_set(&item->record, layout->per_call,
               *unit_of(layout->per_call) ? int_value(round_to_int(per_call))
                                          : real_value(per_call));
}

/* The parts of one result come together, in the order of their numbers. */
static void rank_groups(const struct stat_layout *layout, struct groups *groups,
                        struct sorter *ranking, struct figures *all)
{
    static struct ranked item;
    const struct stat_record described = describe(layout);
    int64_t calls = 0;
    for (const struct group *group; (group = groups_next(groups));) {
        const struct summary summary = figures_summary(&group->figures);
        const int64_t part =
            stat_layout_has_parts(layout) ? group->keys[layout->key_count].as.integer : 0;
        if (part < 0) {
            calls = add_clamped(calls, summary.max.as.integer);
            continue;
        }
        if (part == 0) {
            figures_merge(all, &group->figures);
            item.total = summary.total;
            item.count = summary.count;
            record_copy(&item.record, &described.head);
            for (size_t i = 0; i < layout->key_count; i++)
                record_set(&item.record, layout->keys[i], group->keys[i]);
        }
        set_figures(&item.record, &layout->fields[part], group, &summary);
        if ((size_t)part + 1 < layout->field_count)
            continue;
        if (layout->has_calls)
            set_calls(&item, layout, calls);
        calls = 0;
        struct text_packing packing = {.item = (char *)&item,
                                       .size = offsetof(struct ranked, record) +
                                               record_size(&item.record.head)};
        record_pack(&packing, &item.record.head);
        sorter_push(ranking, item.total.type ? -value_sort_key(item.total) : INT64_MAX, &item,
                    packing.size);
    }
}

void stat_records_write(const struct stat_layout *layout, struct groups *groups,
                        struct writer *writer)
{
    static struct wide_record record;
    struct sorter ranking = {.compare = compare_ranked};
    struct figures all = {0};
    order_fields(layout);
    rank_groups(layout, groups, &ranking, &all);
    const struct summary sum = figures_summary(&all);
    for (const struct ranked *item; !failed() && (item = sorter_peek(&ranking, NULL));
         sorter_pop(&ranking)) {
        const double share = sum.total.type ? value_number(item->total) / value_number(sum.total)
                                            : (double)item->count / (double)sum.count;
        record_reload(&record, &item->record.head);
        record_set(&record, TEXT("share"), real_value(share));
        writer_put(writer, &record.head);
    }
    sorter_free(&ranking);
}
