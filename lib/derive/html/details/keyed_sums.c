#include "derive/html/details/keyed_sums.h"

#include "base/memory.h"

enum { BUDGET_BYTES = 2 << 20 };

static void move_to_sorter(struct keyed_sums *sums)
{
    sums->parts.budget = BUDGET_BYTES;
    for (size_t i = 0; i < sums->table.capacity; i++) {
        const struct map_entry *const entry = &sums->table.entries[i];
        if (entry->value)
            sorter_push(&sums->parts, (int64_t)entry->key, entry->value, sums->item_size);
    }
    map_free(&sums->table, free);
}

void keyed_sums_add(struct keyed_sums *sums, uint64_t key, const void *item)
{
    if (sums->table.count * sums->item_size > BUDGET_BYTES)
        move_to_sorter(sums);
    /* The shift keeps key + 1 a positive int64_t. */
    sums->merge(map_obtain(&sums->table, key >> 2, sums->item_size), item);
}

void keyed_sums_drain(struct keyed_sums *sums, void (*take)(void *context, const void *sum),
                      void *context)
{
    move_to_sorter(sums);
    void *const sum = xmalloc(sums->item_size);
    for (int64_t key = 0; take && sorter_peek(&sums->parts, &key);) {
        memset(sum, 0, sums->item_size);
        for (const void *part; (part = sorter_peek_before(&sums->parts, key + 1));
             sorter_pop(&sums->parts))
            sums->merge(sum, part);
        take(context, sum);
    }
    free(sum);
    sorter_free(&sums->parts);
}
