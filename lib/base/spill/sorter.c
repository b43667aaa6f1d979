/*
 * An item joins the first lane, a sorted queue, that it can extend. If there is none it goes
 * into a heap, which is written out as a sorted run when it is full. Runs are merged level by
 * level to keep them few. The least item is at the head of a lane, a run or the heap.
 */
#include "base/spill/sorter.h"

#include "base/memory.h"

enum { LANES = 4, FAN_IN = 16, DEFAULT_BUDGET = 4 << 20, NODE_OVERHEAD = 40 };

struct sorter_run {
    struct spool entries;
    const struct sorter_entry *last; /* of a lane; the newest item of a spool stays in memory */
    uint32_t level;
};

struct sorter_node {
    int64_t key;
    struct sorter_entry *entry;
    size_t size;
};

static inline bool precedes(const struct sorter *sorter, const struct sorter_entry *a,
                            const struct sorter_entry *b)
{
    if (a->key != b->key)
        return a->key < b->key;
    const int order = sorter->compare ? sorter->compare(a->item, b->item, sorter->context) : 0;
    return order ? order < 0 : a->arrival < b->arrival;
}

static inline bool node_precedes(const struct sorter *sorter, const struct sorter_node *a,
                                 const struct sorter_node *b)
{
    return a->key != b->key ? a->key < b->key : precedes(sorter, a->entry, b->entry);
}

static void heap_push(struct sorter *sorter, struct sorter_node node)
{
    if (sorter->heap_count == sorter->heap_capacity) {
        sorter->heap_capacity = MAX(64, 2 * sorter->heap_capacity);
        sorter->heap = xrealloc(sorter->heap, sorter->heap_capacity * sizeof node);
    }
    size_t at = sorter->heap_count++;
    for (; at && node_precedes(sorter, &node, &sorter->heap[(at - 1) / 2]); at = (at - 1) / 2)
        sorter->heap[at] = sorter->heap[(at - 1) / 2];
    sorter->heap[at] = node;
    sorter->heap_bytes += node.size + NODE_OVERHEAD;
}

static void heap_pop(struct sorter *sorter)
{
    struct sorter_node *const heap = sorter->heap;
    const struct sorter_node top = heap[0];
    const size_t count = --sorter->heap_count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && node_precedes(sorter, &heap[child + 1], &heap[child]);
        if (!node_precedes(sorter, &heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    sorter->heap_bytes -= top.size + NODE_OVERHEAD;
    free(top.entry);
}

/* Of the runs from `first` on, the one with the least head, or null if all are empty. */
static inline struct spool *least_run(const struct sorter *sorter, size_t first)
{
    struct spool *least = NULL;
    for (size_t i = first; i < sorter->run_count; i++) {
        struct spool *const run = &sorter->runs[i].entries;
        if (run->count && (!least || precedes(sorter, spool_peek(run), spool_peek(least))))
            least = run;
    }
    return least;
}

static void merge_last_runs(struct sorter *sorter)
{
    const size_t first = sorter->run_count - FAN_IN;
    struct sorter_run merged = {.entries.cold = true, .level = sorter->runs[first].level + 1};
    for (struct spool *from; (from = least_run(sorter, first)); spool_pop(from)) {
        const size_t size = spool_peek_size(from);
        memcpy(spool_push(&merged.entries, size), spool_peek(from), size);
    }
    while (sorter->run_count > first)
        spool_free(&sorter->runs[--sorter->run_count].entries);
    sorter->runs[sorter->run_count++] = merged;
}

static void spill_heap(struct sorter *sorter)
{
    struct sorter_run *const run = APPEND(sorter->runs, sorter->run_count);
    run->entries.cold = true;
    for (; sorter->heap_count; heap_pop(sorter)) {
        const struct sorter_node *const top = sorter->heap;
        memcpy(spool_push(&run->entries, top->size), top->entry, top->size);
    }
    while (sorter->run_count >= LANES + FAN_IN && sorter->runs[sorter->run_count - FAN_IN].level ==
                                                      sorter->runs[sorter->run_count - 1].level)
        merge_last_runs(sorter);
}

static inline struct sorter_run *find_lane(struct sorter *sorter, int64_t key, const void *item)
{
    for (size_t i = 0; i < LANES; i++) {
        if (i == sorter->run_count)
            return APPEND(sorter->runs, sorter->run_count);
        struct sorter_run *const lane = &sorter->runs[i];
        if (!lane->entries.count || lane->last->key < key)
            return lane;
        if (lane->last->key == key &&
            (!sorter->compare || sorter->compare(lane->last->item, item, sorter->context) <= 0))
            return lane;
    }
    return NULL;
}

void sorter_push(struct sorter *sorter, int64_t key, const void *item, size_t size)
{
    const size_t whole = sizeof(struct sorter_entry) + size;
    struct sorter_run *const lane = find_lane(sorter, key, item);
    struct sorter_entry *const entry = lane ? spool_push(&lane->entries, whole) : xmalloc(whole);
    entry->key = key;
    entry->arrival = sorter->arrivals++;
    memcpy(entry->item, item, size);
    sorter->count++;
    sorter->least = NULL;
    if (lane) {
        lane->last = entry;
        return;
    }
    heap_push(sorter, (struct sorter_node){key, entry, whole});
    if (sorter->heap_bytes > (sorter->budget ? sorter->budget : DEFAULT_BUDGET))
        spill_heap(sorter);
}

void sorter_find_least(struct sorter *sorter)
{
    struct spool *run = least_run(sorter, 0);
    if (run && sorter->heap_count && precedes(sorter, sorter->heap->entry, spool_peek(run)))
        run = NULL;
    sorter->least_from = run;
    sorter->least = run ? spool_peek(run) : sorter->heap->entry;
}

void sorter_pop(struct sorter *sorter)
{
    if (sorter->least_from)
        spool_pop(sorter->least_from);
    else
        heap_pop(sorter);
    sorter->least = NULL;
    sorter->count--;
}

void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->run_count; i++)
        spool_free(&sorter->runs[i].entries);
    for (size_t i = 0; i < sorter->heap_count; i++)
        free(sorter->heap[i].entry);
    free(sorter->runs);
    free(sorter->heap);
    *sorter = (struct sorter){
        .compare = sorter->compare, .context = sorter->context, .budget = sorter->budget};
}
