#include "derive/sort/ranking.h"

#include "base/memory.h"
#include "model/packed_values.h"

struct heap_entry {
    int64_t arrival;
    struct value values[]; /* and then the record */
};

static const struct record *record_of(const struct ranking *ranking, const struct heap_entry *item)
{
    return (const struct record *)(item->values + ranking->keys->count);
}

static size_t size_of(const struct ranking *ranking, const struct heap_entry *item)
{
    const struct record *const record = record_of(ranking, item);
    return (size_t)((const char *)record - (const char *)item) + record_size(record);
}

static int compare_values(const struct sort_keys *keys, const struct value *a,
                          const struct value *b)
{
    for (size_t i = 0; i < keys->count; i++) {
        const bool reversed = keys->items[i].descending && a[i].type && b[i].type;
        const int order = values_compare(reversed ? &b[i] : &a[i], reversed ? &a[i] : &b[i], 1);
        if (order)
            return order;
    }
    return 0;
}

static int compare(const void *first, const void *second, void *ranking)
{
    const struct heap_entry *const a = first, *const b = second;
    const int order = compare_values(((struct ranking *)ranking)->keys, a->values, b->values);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Room for any item, with its packed texts. */
static struct heap_entry *scratch_item(void)
{
    static int64_t room[(sizeof(struct heap_entry) + SORT_KEYS_MAX * sizeof(struct value) +
                         sizeof(struct wide_record) + TEXT_PACKING_ROOM) /
                        sizeof(int64_t)];
    return (struct heap_entry *)room;
}

/* The item must be the scratch item. */
static void push_to_sorter(struct ranking *ranking, struct heap_entry *item)
{
    const int64_t key = value_sort_key(item->values[0]);
    const bool reversed = ranking->keys->items[0].descending && item->values[0].type;
    ranking->sorter.compare = compare;
    ranking->sorter.context = ranking;
    struct text_packing packing = {.item = (char *)item, .size = size_of(ranking, item)};
    values_pack(&packing, item->values, ranking->keys->count);
    record_pack(&packing, (struct record *)record_of(ranking, item));
    sorter_push(&ranking->sorter, reversed ? -key : key, item, packing.size);
}

static void heap_add(struct ranking *ranking, struct heap_entry *item)
{
    APPEND(ranking->heap, ranking->heap_count);
    size_t at = ranking->heap_count - 1;
    for (; at && compare(ranking->heap[(at - 1) / 2], item, ranking) < 0; at = (at - 1) / 2)
        ranking->heap[at] = ranking->heap[(at - 1) / 2];
    ranking->heap[at] = item;
}

/* Its block is used again, because ascending input replaces the worst at every record. */
static void heap_replace_worst(struct ranking *ranking, const struct heap_entry *better)
{
    struct heap_entry **const heap = ranking->heap;
    const size_t size = size_of(ranking, better);
    struct heap_entry *const item = memcpy(xrealloc(heap[0], size), better, size);
    size_t at = 0;
    for (size_t child = 1; child < ranking->heap_count; at = child, child = 2 * at + 1) {
        if (child + 1 < ranking->heap_count && compare(heap[child], heap[child + 1], ranking) < 0)
            child++;
        if (compare(heap[child], item, ranking) < 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

void ranking_add(struct ranking *ranking, const struct value *values, const struct record *record)
{
    const int64_t wanted = add_clamped(ranking->offset, ranking->limit);
    const bool is_full = (int64_t)ranking->heap_count == wanted;
    if (is_full &&
        (!wanted || compare_values(ranking->keys, values, ranking->heap[0]->values) >= 0))
        return;

    struct heap_entry *const item = scratch_item();
    item->arrival = ranking->arrivals++;
    memcpy(item->values, values, ranking->keys->count * sizeof *values);
    memcpy(item->values + ranking->keys->count, record, record_size(record));
    if (wanted > RANKING_HEAP_MAX)
        push_to_sorter(ranking, item);
    else if (is_full)
        heap_replace_worst(ranking, item);
    else
        heap_add(ranking, xmemdup(item, size_of(ranking, item)));
}

void ranking_write(struct ranking *ranking, struct writer *writer)
{
    static struct wide_record reloaded;
    for (size_t i = 0; i < ranking->heap_count; i++)
        push_to_sorter(
            ranking, memcpy(scratch_item(), ranking->heap[i], size_of(ranking, ranking->heap[i])));
    const struct heap_entry *item = NULL;
    for (int64_t place = -ranking->offset;
         place < ranking->limit && !failed() && (item = sorter_peek(&ranking->sorter, NULL));
         place++) {
        if (place >= 0)
            writer_put(writer, record_reload(&reloaded, record_of(ranking, item)));
        sorter_pop(&ranking->sorter);
    }
    ranking_clear(ranking);
}

void ranking_clear(struct ranking *ranking)
{
    while (ranking->heap_count)
        free(ranking->heap[--ranking->heap_count]);
    free(ranking->heap);
    ranking->heap = NULL;
    sorter_free(&ranking->sorter);
}
