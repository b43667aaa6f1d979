#include "stream/merge.h"

#include "base/memory.h"
#include "base/spill/text_pool.h"

/* Small enough for several to fill a block of the spool, and large enough for any record. */
enum { RUN_BYTES_MAX = SPOOL_ITEM_MAX / 4 - 8 };

static size_t place_of(const struct merge *merge, uint32_t kind)
{
    size_t place = 0;
    while (place < merge->kind_count && merge->kinds[place] != kind)
        place++;
    return place;
}

bool merge_has_kind(const struct merge *merge, uint32_t kind)
{
    return place_of(merge, kind) < merge->kind_count;
}

void merge_add_kind(struct merge *merge, uint32_t kind)
{
    if (!merge_has_kind(merge, kind))
        *APPEND(merge->kinds, merge->kind_count) = kind;
}

static struct merge_queue *obtain_queue(struct merge *merge, const struct kind *kind)
{
    for (size_t i = 0; i < merge->queue_count; i++) {
        if (merge->queues[i].kind == kind)
            return &merge->queues[i];
    }
    merge_add_kind(merge, kind->id);
    struct merge_queue *queue = APPEND(merge->queues, merge->queue_count);
    for (; queue > merge->queues && place_of(merge, queue[-1].kind->id) > place_of(merge, kind->id);
         queue--)
        *queue = queue[-1];
    *queue = (struct merge_queue){.kind = kind, .head_ns = INT64_MAX};
    return queue;
}

static void begin_run(struct merge_queue *queue)
{
    queue->head = spool_peek(&queue->runs);
    queue->head_ns = INT64_MAX;
    if (queue->head) {
        queue->end = queue->head + spool_peek_size(&queue->runs);
        merge_queue_read_head(queue);
    }
}

void merge_queue_end_run(struct merge_queue *queue)
{
    text_pool_limit_resident();
    spool_pop(&queue->runs);
    begin_run(queue);
}

void merge_push(struct merge *merge, const struct rows *rows)
{
    if (!rows->count)
        return;
    struct merge_queue *const queue = obtain_queue(merge, rows->kind);
    const size_t size = record_size_for(rows->width), per_run = RUN_BYTES_MAX / size;
    for (size_t first = 0; first < rows->count; first += per_run) {
        const size_t bytes = size * MIN(per_run, rows->count - first);
        memcpy(spool_push(&queue->runs, bytes), rows_at(rows, first), bytes);
    }
    if (!queue->head)
        begin_run(queue);
    merge->least = NULL;
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->queue_count; i++)
        spool_free(&merge->queues[i].runs);
    free(merge->queues);
    free(merge->kinds);
    *merge = (struct merge){0};
}
