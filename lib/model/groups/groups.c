#include "model/groups/groups.h"

#include "base/memory.h"
#include "model/packed_values.h"

enum { DEFAULT_BUDGET = 8 << 20, GROUP_OVERHEAD = 96, PART_BINS_MAX = 2048 };

/* Some of a group, as plain bytes for the sorter: its keys, `bin_count` bins, packed texts. */
struct part {
    struct figures figures;
    struct spread spread;
    size_t bin_count;
    struct value keys[];
};

static size_t keys_size(const struct groups *groups)
{
    return groups->key_count * sizeof(struct value);
}

static int compare_keys(const struct groups *groups, const struct value *a, const struct value *b)
{
    return values_compare(a, b, groups->key_count);
}

static int compare_parts(const void *a, const void *b, void *groups)
{
    return compare_keys(groups, ((const struct part *)a)->keys, ((const struct part *)b)->keys);
}

static uint64_t hash_keys(const struct groups *groups, const struct value *keys)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < groups->key_count; i++) {
        const struct value key = keys[i];
        hash = hash_word(hash) ^
               (type_is_text(key.type) ? key.as.text->hash : (uint64_t)key.as.integer);
    }
    return hash;
}

static void push_parts(struct groups *groups, const struct group *group, struct buffer *scratch)
{
    const int64_t key = groups->key_count ? value_sort_key(group->keys[0]) : 0;
    struct part part = {.figures = group->figures, .spread = group->spread};
    size_t done = 0;
    do {
        part.bin_count = MIN(group->sketch.bin_count - done, PART_BINS_MAX);
        scratch->size = 0;
        buffer_add(scratch, &part, sizeof part);
        buffer_add(scratch, group->keys, keys_size(groups));
        if (part.bin_count)
            buffer_add(scratch, group->sketch.bins + done,
                       part.bin_count * sizeof(struct sketch_bin));
        buffer_reserve(scratch, TEXT_PACKING_ROOM);
        struct text_packing packing = {.item = scratch->bytes, .size = scratch->size};
        values_pack(&packing, ((struct part *)packing.item)->keys, groups->key_count);
        sorter_push(&groups->parts, key, packing.item, packing.size);
        part.figures = (struct figures){0};
        part.spread = (struct spread){0};
        done += part.bin_count;
    } while (done < group->sketch.bin_count);
}

static void free_chain(void *first)
{
    for (struct group *group = first, *next; group; group = next) {
        next = group->same_hash;
        sketch_free(&group->sketch);
        free(group);
    }
}

static void empty_table(struct groups *groups)
{
    groups->parts.compare = compare_parts;
    groups->parts.context = groups;
    struct buffer scratch = {0};
    const struct group *first = NULL;
    MAP_EACH (first, &groups->table) {
        for (const struct group *group = first; group; group = group->same_hash)
            push_parts(groups, group, &scratch);
    }
    buffer_free(&scratch);
    map_free(&groups->table, free_chain);
    groups->bytes = 0;
    groups->last_returned = NULL;
}

static struct group *new_group(const struct groups *groups, const struct value *keys)
{
    struct group *const group = xcalloc(1, sizeof *group + keys_size(groups));
    values_unpack(group->keys, keys, groups->key_count);
    return group;
}

struct group *groups_obtain(struct groups *groups, const struct value *keys)
{
    if (groups->last_returned)
        groups->bytes += (groups->last_returned->sketch.capacity - groups->last_returned_capacity) *
                         sizeof(struct sketch_bin);
    if (groups->bytes > (groups->budget ? groups->budget : DEFAULT_BUDGET))
        empty_table(groups);

    const uint64_t hash = hash_keys(groups, keys);
    struct group *group = map_get(&groups->table, hash);
    while (group && compare_keys(groups, group->keys, keys) != 0)
        group = group->same_hash;
    if (!group) {
        group = new_group(groups, keys);
        group->same_hash = map_put(&groups->table, hash, group);
        groups->bytes += sizeof *group + keys_size(groups) + GROUP_OVERHEAD;
    }
    groups->last_returned_capacity = group->sketch.capacity;
    return groups->last_returned = group;
}

const struct group *groups_next(struct groups *groups)
{
    if (groups->table.count)
        empty_table(groups);
    free_chain(groups->drained);
    const struct part *part = sorter_peek(&groups->parts, NULL);
    struct group *const group = groups->drained = part ? new_group(groups, part->keys) : NULL;
    while (part && compare_keys(groups, part->keys, group->keys) == 0) {
        const struct sketch_bin *const bins = (const void *)(part->keys + groups->key_count);
        figures_merge(&group->figures, &part->figures);
        spread_merge(&group->spread, &part->spread);
        for (size_t i = 0; i < part->bin_count; i++)
            sketch_add_bin(&group->sketch, bins[i]);
        sorter_pop(&groups->parts);
        part = sorter_peek(&groups->parts, NULL);
    }
    return group;
}

void groups_free(struct groups *groups)
{
    map_free(&groups->table, free_chain);
    free_chain(groups->drained);
    sorter_free(&groups->parts);
    *groups = (struct groups){.key_count = groups->key_count, .budget = groups->budget};
}
