/*
 * An item joins the first lane, a sorted queue, that it can extend. If there is none it goes
 * into a heap, which is written out as a sorted run when it is full. Runs are merged level by
 * level to keep them few. The least item is at the head of a lane, a run or the heap.
 */
#include "base/spill/sorter.h"

#include "base/memory.h"

enum { LANES = 4, FAN_IN = 32, DEFAULT_BUDGET = 4 << 20, NODE_OVERHEAD = 40 };

struct sorter_lane {
    struct spool entries;
    const struct sorter_entry *last; /* the newest item of a spool stays in memory */
};

/* It is never empty, and keeps one block in memory. */
struct sorter_run {
    struct spool entries;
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

/* Puts the node into the free place `at`, or above it. */
static inline void heap_rise(struct sorter *sorter, size_t at, struct sorter_node node)
{
    for (; at && node_precedes(sorter, &node, &sorter->heap[(at - 1) / 2]); at = (at - 1) / 2)
        sorter->heap[at] = sorter->heap[(at - 1) / 2];
    sorter->heap[at] = node;
}

static void heap_push(struct sorter *sorter, struct sorter_node node)
{
    if (sorter->heap_count == sorter->heap_capacity) {
        sorter->heap_capacity = MAX(64, 2 * sorter->heap_capacity);
        sorter->heap = xrealloc(sorter->heap, sorter->heap_capacity * sizeof node);
    }
    heap_rise(sorter, sorter->heap_count++, node);
    sorter->heap_bytes += node.size + NODE_OVERHEAD;
}

/* The free place sinks to the bottom, where the last node belongs as a rule: half the compares. */
static void heap_pop(struct sorter *sorter)
{
    struct sorter_node *const heap = sorter->heap;
    const struct sorter_node top = heap[0];
    const size_t count = --sorter->heap_count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && node_precedes(sorter, &heap[child + 1], &heap[child]);
        heap[at] = heap[child];
    }
    heap_rise(sorter, at, heap[count]);
    sorter->heap_bytes -= top.size + NODE_OVERHEAD;
    free(top.entry);
}

/* Moves runs[at] to its place among those before it, which are in order. */
static void settle_run(const struct sorter *sorter, struct sorter_run **runs, size_t at)
{
    struct sorter_run *const run = runs[at];
    const struct sorter_entry *const head = spool_peek(&run->entries);
    size_t low = 0, high = at;
    /* The first try is the neighbour, because runs of nearly ordered input hardly overlap. */
    for (size_t middle = at - 1; low < high; middle = (low + high) / 2) {
        if (precedes(sorter, head, spool_peek(&runs[middle]->entries)))
            low = middle + 1;
        else
            high = middle;
    }
    memmove(runs + low + 1, runs + low, (at - low) * sizeof(struct sorter_run *));
    runs[low] = run;
}

static void free_run(struct sorter_run *run)
{
    spool_free(&run->entries);
    free(run);
}

/* Removes the least item of some runs. */
static void pop_runs(const struct sorter *sorter, struct sorter_run **runs, size_t *count)
{
    struct sorter_run *const run = runs[*count - 1];
    spool_pop(&run->entries);
    if (run->entries.count) {
        settle_run(sorter, runs, *count - 1);
    } else {
        free_run(run);
        --*count;
    }
}

static struct sorter_run *new_run(uint32_t level)
{
    return xmemdup(&(struct sorter_run){.entries.cold = true, .level = level},
                   sizeof(struct sorter_run));
}

static void add_run(struct sorter *sorter, struct sorter_run *run)
{
    spool_seal(&run->entries);
    sorter->runs = xrealloc(sorter->runs, (sorter->run_count + 1) * sizeof(struct sorter_run *));
    sorter->runs[sorter->run_count] = run;
    settle_run(sorter, sorter->runs, sorter->run_count++);
}

/* Returns false, and does nothing, unless the level is full. */
static bool merge_level(struct sorter *sorter, uint32_t level)
{
    struct sorter_run *merging[FAN_IN];
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < sorter->run_count; i++) {
        if (sorter->runs[i]->level == level)
            merging[count++] = sorter->runs[i];
    }
    if (count < FAN_IN)
        return false;
    for (size_t i = 0; i < sorter->run_count; i++) {
        if (sorter->runs[i]->level != level)
            sorter->runs[kept++] = sorter->runs[i];
    }
    sorter->run_count = kept;

    struct sorter_run *const merged = new_run(level + 1);
    for (; count; pop_runs(sorter, merging, &count)) {
        const struct spool *const from = &merging[count - 1]->entries;
        const size_t size = spool_peek_size(from);
        memcpy(spool_push(&merged->entries, size), spool_peek(from), size);
    }
    add_run(sorter, merged);
    return true;
}

/*
 * A long lane that took nothing while the heap filled is past its input, as when one table follows
 * another. It becomes a run, so that the new input finds a lane. Such a run may keep several blocks
 * in memory, so there are only a few.
 */
static void retire_idle_lanes(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->lane_count && sorter->run_count < 2 * (size_t)LANES; i++) {
        struct sorter_lane *const lane = &sorter->lanes[i];
        if (lane->entries.count < sorter->heap_count ||
            sorter->arrivals - lane->last->arrival < sorter->heap_count)
            continue;
        struct sorter_run *const run = new_run(0);
        run->entries = lane->entries;
        *lane = (struct sorter_lane){0};
        add_run(sorter, run);
    }
}

static void spill_heap(struct sorter *sorter)
{
    retire_idle_lanes(sorter);
    struct sorter_run *const run = new_run(0);
    for (; sorter->heap_count; heap_pop(sorter)) {
        const struct sorter_node *const top = sorter->heap;
        memcpy(spool_push(&run->entries, top->size), top->entry, top->size);
    }
    add_run(sorter, run);
    for (uint32_t level = 0; merge_level(sorter, level);)
        level++;
}

static inline struct sorter_lane *find_lane(struct sorter *sorter, int64_t key, const void *item)
{
    for (size_t i = 0; i < LANES; i++) {
        if (i == sorter->lane_count)
            return APPEND(sorter->lanes, sorter->lane_count);
        struct sorter_lane *const lane = &sorter->lanes[i];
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
    struct sorter_lane *const lane = find_lane(sorter, key, item);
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

static struct spool *least_run(const struct sorter *sorter)
{
    return sorter->run_count ? &sorter->runs[sorter->run_count - 1]->entries : NULL;
}

void sorter_find_least(struct sorter *sorter)
{
    struct spool *from = least_run(sorter);
    for (size_t i = 0; i < sorter->lane_count; i++) {
        struct spool *const lane = &sorter->lanes[i].entries;
        if (lane->count && (!from || precedes(sorter, spool_peek(lane), spool_peek(from))))
            from = lane;
    }
    if (from && sorter->heap_count && precedes(sorter, sorter->heap->entry, spool_peek(from)))
        from = NULL;
    sorter->least_from = from;
    sorter->least = from ? spool_peek(from) : sorter->heap->entry;
}

void sorter_pop(struct sorter *sorter)
{
    if (!sorter->least_from)
        heap_pop(sorter);
    else if (sorter->least_from == least_run(sorter))
        pop_runs(sorter, sorter->runs, &sorter->run_count);
    else
        spool_pop(sorter->least_from);
    sorter->least = NULL;
    sorter->count--;
}

void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->lane_count; i++)
        spool_free(&sorter->lanes[i].entries);
    for (size_t i = 0; i < sorter->run_count; i++)
        free_run(sorter->runs[i]);
    for (size_t i = 0; i < sorter->heap_count; i++)
        free(sorter->heap[i].entry);
    free(sorter->lanes);
    free(sorter->runs);
    free(sorter->heap);
    *sorter = (struct sorter){
        .compare = sorter->compare, .context = sorter->context, .budget = sorter->budget};
}
