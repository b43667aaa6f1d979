#include "stream/merge.h"

#include "base/memory.h"

static struct merge_queue *find_queue(const struct merge *merge, uint32_t kind)
{
    for (size_t i = 0; i < merge->queue_count; i++) {
        if (merge->queues[i].kind->id == kind)
            return &merge->queues[i];
    }
    return NULL;
}

static struct merge_queue *obtain_queue(struct merge *merge, uint32_t kind)
{
    merge->least = NULL;
    struct merge_queue *queue = find_queue(merge, kind);
    if (!queue) {
        queue = APPEND(merge->queues, merge->queue_count);
        *queue = (struct merge_queue){.kind = kind_get(kind), .head_ns = INT64_MAX};
    }
    return queue;
}

void merge_add_kind(struct merge *merge, uint32_t kind)
{
    obtain_queue(merge, kind);
}

bool merge_has_kind(const struct merge *merge, uint32_t kind)
{
    return find_queue(merge, kind) != NULL;
}

void merge_push(struct merge *merge, const struct rows *rows)
{
    if (!rows->count)
        return;
    struct merge_queue *const queue = obtain_queue(merge, rows->kind->id);
    const size_t size = record_size_for(rows->width);
    for (uint32_t i = 0; i < rows->count; i++)
        memcpy(spool_push(&queue->records, size), rows_at(rows, i), size);
    merge_queue_refresh(queue);
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->queue_count; i++)
        spool_free(&merge->queues[i].records);
    free(merge->queues);
    *merge = (struct merge){0};
}
