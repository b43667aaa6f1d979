#include "derive/common/variant_finder.h"

#include "base/memory.h"
#include "model/field_ref.h"

static const struct text *label_value(const struct capture *capture, const struct text *name)
{
    const struct kind *const kind = kind_get(KIND_CAPTURE);
    const struct value value =
        record_value(kind, &capture->head, kind_find_slot(kind, label_field(name)));
    if (!value.type)
        return NULL;
    return type_is_text(value.type) ? value.as.text : text_format("%.15g", value_number(value));
}

static void put_in_column(struct variant_list *list, struct variant *variant,
                          const struct text *name, const struct text *value)
{
    size_t at = 0;
    while (at < list->label_count && !text_equal(list->label_names[at], name))
        at++;
    if (at == REPORT_LABELS)
        return;
    list->label_count = MAX(list->label_count, at + 1);
    list->label_names[at] = name;
    variant->labels[at] = value;
}

/* The result has no name if no label has a value. */
static struct variant read_labels(struct variant_list *list, const struct capture *capture)
{
    struct variant variant = {0};
    for (const char *at = text_or(capture->labels, ""); *at; at += *at == ',') {
        const size_t size = strcspn(at, ",");
        const struct text *const name = text_intern(at, size);
        const struct text *const value = label_value(capture, name);
        at += size;
        if (!value)
            continue;
        put_in_column(list, &variant, name, value);
        variant.name = text_format("%.2000s%s%.200s=%.400s", text_or(variant.name, ""),
                                   variant.name ? " " : "", name->bytes, value->bytes);
    }
    return variant;
}

static uint64_t member_key(size_t variant, const struct capture_context *context)
{
    const struct capture *const capture = context->capture;
    const uint64_t key = hash_word(hash_word(variant) + (uint64_t)capture->rank);
    if (capture->rank != ABSENT)
        return key;
    const int64_t device = context->device_count ? context->devices[0]->device : ABSENT;
    return hash_word(key + (capture->host ? capture->host->hash : 0)) + (uint64_t)device;
}

static struct collection_time collection_time_of(const struct capture_context *context)
{
    const int64_t zero_ns = capture_zero_ns(context);
    return (struct collection_time){
        zero_ns, add_clamped(zero_ns, or_else(context->capture->end_ns, INT64_MAX))};
}

static bool has_labels(const struct variant *variant)
{
    for (size_t i = 0; i < REPORT_LABELS; i++) {
        if (variant->labels[i])
            return true;
    }
    return false;
}

/* Of the runs that the capture can be a part of, the nearest in time. Else the list's count. */
static size_t find_run(const struct variant_finder *finder, const struct variant_list *list,
                       const struct capture_context *context)
{
    const struct collection_time own = collection_time_of(context);
    size_t nearest = list->count;
    int64_t least_ns = INT64_MAX;
    for (size_t i = 0; i < list->count; i++) {
        const struct collection_time other = finder->times[i];
        const bool overlaps = own.from_ns <= other.to_ns && other.from_ns <= own.to_ns;
        const int64_t distance_ns = llabs(subtract_clamped(own.from_ns, other.from_ns));
        if (!has_labels(&list->rows[i]) && !map_get(&finder->members, member_key(i, context)) &&
            (overlaps || context->capture->rank != ABSENT) && distance_ns <= least_ns) {
            nearest = i;
            least_ns = distance_ns;
        }
    }
    return nearest;
}

struct variant *variant_find(struct variant_finder *finder, struct variant_list *list,
                             const struct capture_context *context)
{
    const struct capture *const capture = context->capture;
    struct variant fresh = read_labels(list, capture);
    size_t at = 0;
    if (fresh.name) {
        while (at < list->count && !text_equal(list->rows[at].name, fresh.name))
            at++;
    } else {
        at = find_run(finder, list, context);
        fresh.name = capture->path ? capture->path : capture->name;
    }
    if (at == REPORT_VARIANTS) {
        list->captures_left_out++;
        return NULL;
    }
    if (at == list->count) {
        list->rows[list->count++] = fresh;
        finder->times[at] = collection_time_of(context);
    }
    map_put(&finder->members, member_key(at, context), finder);
    list->rows[at].captures++;
    list->rows[at].devices += (int64_t)MAX(context->device_count, 1);
    return &list->rows[at];
}

void variant_finder_free(struct variant_finder *finder)
{
    map_free(&finder->members, NULL);
}

static size_t shared_folders_size(const struct variant_list *list)
{
    const char *const first = list->rows[0].name->bytes;
    size_t shared = 0;
    for (size_t at = 0; first[at]; at++) {
        for (size_t i = 1; i < list->count; i++) {
            if (list->rows[i].name->bytes[at] != first[at])
                return shared;
        }
        shared = first[at] == '/' ? at + 1 : shared;
    }
    return shared;
}

void variant_paths_shorten(struct variant_list *list)
{
    bool are_paths = list->count > 1 && !list->label_count;
    for (size_t i = 0; i < list->count; i++)
        are_paths &= list->rows[i].name != NULL;
    if (!are_paths)
        return;
    const size_t shared = shared_folders_size(list);
    const struct text *folders[REPORT_VARIANTS] = {0};
    bool folders_differ = true;
    for (size_t i = 0; i < list->count; i++) {
        const char *const rest = list->rows[i].name->bytes + shared, *const last =
                                                                         strrchr(rest, '/');
        list->rows[i].name = *rest ? text_of(rest) : list->rows[i].name;
        folders[i] = last && last > rest ? text_intern(rest, (size_t)(last - rest)) : NULL;
        folders_differ &= folders[i] != NULL;
        for (size_t earlier = 0; earlier < i; earlier++)
            folders_differ &= !text_equal(folders[earlier], folders[i]);
    }
    for (size_t i = 0; i < list->count && folders_differ; i++)
        list->rows[i].name = folders[i];
}
