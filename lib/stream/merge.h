/*
 * Turns kinds that each come in order into one sequence in time. Records wait in spools until
 * the caller, who knows the watermark, asks for them. On equal times, the kind that was
 * added first comes first; records without a time come before all others.
 * A zeroed merge is empty and ready.
 */
#ifndef STREAM_MERGE_H
#define STREAM_MERGE_H

#include "base/spool.h"
#include "stream/rows.h"

struct merge_queue {
    const struct kind *kind;
    int64_t head_ns; /* of the oldest record; INT64_MAX if there is none */
    struct spool records;
};

struct merge {
    struct merge_queue *queues;
    size_t queue_count;
    struct merge_queue *least; /* found by merge_peek() */
};

/* Fixes the kind's place among equal times. Kinds that were not added take the next place. */
void merge_add_kind(struct merge *merge, uint32_t kind);
bool merge_has_kind(const struct merge *merge, uint32_t kind);

/* The rows must be in order: see rows_in_order(). */
void merge_push(struct merge *merge, const struct rows *rows);
void merge_free(struct merge *merge);

/* The time of the next record, or INT64_MAX if there is none. */
static inline int64_t merge_next_time(struct merge *merge)
{
    if (!merge->least) {
        if (!merge->queue_count)
            return INT64_MAX;
        struct merge_queue *least = merge->queues;
        for (struct merge_queue *queue = least; queue < merge->queues + merge->queue_count; queue++)
            least = queue->head_ns < least->head_ns ? queue : least;
        merge->least = least;
    }
    return merge->least->head_ns;
}

/* The next record if it starts before `limit`, else null. Valid until it is popped. */
static inline const struct record *merge_peek(struct merge *merge, int64_t limit)
{
    return merge_next_time(merge) < limit ? spool_peek(&merge->least->records) : NULL;
}

static inline void merge_queue_refresh(struct merge_queue *queue)
{
    const struct record *const head = spool_peek(&queue->records);
    const int64_t start = head ? record_start(queue->kind, head) : INT64_MAX;
    queue->head_ns = head && start == INT64_MAX ? start - 1 : start;
}

/* Removes the record that was just peeked at. */
static inline void merge_pop(struct merge *merge)
{
    spool_pop(&merge->least->records);
    merge_queue_refresh(merge->least);
    merge->least = NULL;
}

#endif
