/*
 * Most records come nearly in order and leave soon. Those are kept in a sorted array, so that a
 * frame can be made from them in place. When that needs too many moves or too much room, all of
 * them go to a sorter. So the records in the sorter came earlier, and win a tie.
 */
#include "stream/reorder.h"

#include "base/memory.h"
#include "stream/packed_record.h"

enum {
    STEP_RECORDS = 4 * ROWS_MAX,
    /* Each record may move REORDER_MOVES_PER_RECORD others on average, and a few many more. */
    MOVES_ALLOWED = 256,
};

static inline int64_t start_at(const struct reorder_queue *queue, size_t index)
{
    return record_start(queue->kind, rows_at(&queue->fresh, index));
}

static void give_up_on_fresh(struct reorder *reorder, struct reorder_queue *queue)
{
    struct rows *const fresh = &queue->fresh;
    for (uint32_t i = 0; i < fresh->count; i++)
        sorter_push_packed(&queue->backlog, start_at(queue, i), rows_at(fresh, i));
    reorder->fresh_bytes -= fresh->buffer.size;
    buffer_free(&fresh->buffer);
    rows_clear(fresh);
    queue->quick_size = 0;
    queue->move_debt = 0;
    queue->is_unsorted = true;
}

/*
 * Of the first `count` rows, moves those that start later up by one, and returns the gap; or
 * null, and moves nothing, if they are too many.
 */
ALWAYS_INLINE void *open_gap(struct reorder_queue *queue, size_t count, int64_t start_ns)
{
    const size_t size = record_size_for(queue->fresh.width);
    char *const first = queue->fresh.buffer.bytes, *const end = first + count * size;
    char *place = end;
    int64_t move_debt = MAX(queue->move_debt - REORDER_MOVES_PER_RECORD, 0);
    for (; place > first && record_start(queue->kind, (const void *)(place - size)) > start_ns;
         place -= size) {
        if (++move_debt > MOVES_ALLOWED)
            return NULL;
    }
    queue->move_debt = move_debt;
    memmove(place + size, place, (size_t)(end - place));
    return place;
}

void *reorder_open_place(struct reorder_queue *queue, int64_t start_ns)
{
    return open_gap(queue, queue->fresh.count, start_ns);
}

/* Moves the last row back to its place. Returns false if that is too far. */
static bool settle_last(struct reorder_queue *queue, int64_t start_ns)
{
    static struct wide_record moved;
    const size_t last = queue->fresh.count - 1;
    record_copy(&moved, rows_at(&queue->fresh, last));
    void *const place = open_gap(queue, last, start_ns);
    if (place)
        memcpy(place, &moved, record_size(&moved.head));
    return place != NULL;
}

void reorder_put_any(struct reorder *reorder, const struct record *record)
{
    struct reorder_queue *queue = reorder->queues[record->kind];
    if (!queue) {
        queue = reorder->queues[record->kind] = xcalloc(1, sizeof *queue);
        queue->kind = kind_get(record->kind);
    }
    const int64_t start_ns = record_start(queue->kind, record);
    if (queue->is_unsorted) {
        sorter_push_packed(&queue->backlog, start_ns, record);
        return;
    }
    const size_t size_before = queue->fresh.buffer.size;
    rows_add(&queue->fresh, record);
    reorder->fresh_bytes += queue->fresh.buffer.size - size_before;
    queue->quick_size = queue->kind->start_slot ? 0 : record_size_for(queue->fresh.width);
    const bool is_in_order = !size_before || start_ns >= queue->latest_ns;
    if (is_in_order) {
        queue->latest_ns = start_ns;
        queue->move_debt -= REORDER_MOVES_PER_RECORD;
    }
    if ((!is_in_order && !settle_last(queue, start_ns)) ||
        reorder->fresh_bytes > REORDER_FRESH_BYTES_MAX)
        give_up_on_fresh(reorder, queue);
}

int64_t reorder_earliest(struct reorder *reorder)
{
    int64_t earliest = INT64_MAX, key = 0;
    for (uint32_t kind = 0, kinds = kind_count(); kind < kinds; kind++) {
        struct reorder_queue *const queue = reorder->queues[kind];
        if (queue && sorter_peek(&queue->backlog, &key) && key != ABSENT)
            earliest = MIN(earliest, key);
        if (queue && queue->fresh.count && start_at(queue, 0) != ABSENT)
            earliest = MIN(earliest, start_at(queue, 0));
    }
    return earliest;
}

/* A record without a time is always due. */
static bool is_due(int64_t start_ns, int64_t limit)
{
    return start_ns < limit || limit == INT64_MAX || start_ns == ABSENT;
}

static uint32_t count_due(const struct reorder_queue *queue, int64_t limit)
{
    uint32_t low = 0, high = queue->fresh.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (is_due(start_at(queue, middle), limit))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void drop_fresh(struct reorder *reorder, struct reorder_queue *queue, uint32_t count)
{
    struct rows *const fresh = &queue->fresh;
    const size_t size = count * record_size_for(fresh->width);
    if (!size)
        return;
    fresh->count -= count;
    queue->quick_size = fresh->count ? queue->quick_size : 0;
    fresh->buffer.size -= size;
    reorder->fresh_bytes -= size;
    memmove(fresh->buffer.bytes, fresh->buffer.bytes + size, fresh->buffer.size);
}

/* Writes at most one step's worth, and returns the time before which nothing is left. */
static int64_t release_step(struct reorder *reorder, struct reorder_queue *queue,
                            struct writer *writer, int64_t limit, bool *more)
{
    uint32_t done = 0;
    int64_t key = 0;
    const void *old;
    for (size_t count = 0; (old = sorter_peek(&queue->backlog, &key)) && is_due(key, limit);
         count++) {
        if (count == STEP_RECORDS) {
            *more = true;
            limit = MIN(key, INT64_MAX - 1);
            break;
        }
        const uint32_t first = done;
        while (done < queue->fresh.count && start_at(queue, done) < key)
            done++;
        writer_put_each(writer, &queue->fresh, first, done - first);
        writer_put(writer, record_unpack(old, &reorder->scratch));
        sorter_pop(&queue->backlog);
    }
    const uint32_t due = limit == ABSENT ? done : MAX(count_due(queue, limit), done);
    writer_put_rows(writer, &queue->fresh, done, due - done);
    drop_fresh(reorder, queue, due);
    queue->is_unsorted = false;
    return limit;
}

void reorder_release(struct reorder *reorder, struct writer *writer, int64_t time_ns)
{
    for (bool more = true; more && !failed();) {
        more = false;
        int64_t reached = time_ns;
        for (uint32_t kind = 0, kinds = kind_count(); kind < kinds; kind++) {
            if (reorder->queues[kind])
                reached = release_step(reorder, reorder->queues[kind], writer, reached, &more);
        }
        writer_watermark(writer, reached);
    }
}

void reorder_free(struct reorder *reorder)
{
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        struct reorder_queue *const queue = reorder->queues[kind];
        if (queue) {
            sorter_free(&queue->backlog);
            buffer_free(&queue->fresh.buffer);
        }
        free(queue);
        reorder->queues[kind] = NULL;
    }
    reorder->fresh_bytes = 0;
}
