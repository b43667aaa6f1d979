/*
 * Merges kinds that are each in time order into one sequence. Records wait in spools until the
 * caller, who knows the watermark, asks for them. On equal times, the kind that was added first
 * comes first; records without a time come before all others. A zeroed merge is empty and ready.
 */
#ifndef STREAM_MERGE_H
#define STREAM_MERGE_H

#include "base/memory.h"
#include "base/spill/spool.h"
#include "stream/rows.h"

struct merge_queue {
    int64_t head_ns;        /* of the oldest record; INT64_MAX if there is none */
    const char *head, *end; /* that record, and the end of the run that it is in */
    const struct kind *kind;
    struct spool runs;
};

struct merge {
    struct merge_queue *queues; /* of the kinds that have had records, in the order of `kinds` */
    size_t queue_count;
    uint32_t *kinds;
    size_t kind_count;
    struct merge_queue *least; /* found by merge_next_time() */
    int64_t second_least_ns;   /* the least head of the other queues */
};

/* Sets the kind's priority among equal times. A kind that was not added gets the next priority. */
void merge_add_kind(struct merge *merge, uint32_t kind);
bool merge_has_kind(const struct merge *merge, uint32_t kind);

/* The rows must be in order: see rows_in_order(). */
void merge_push(struct merge *merge, const struct rows *rows);
void merge_free(struct merge *merge);

/* Returns the time of the next record, or INT64_MAX if there is none. */
static inline int64_t merge_next_time(struct merge *merge)
{
    if (!merge->least) {
        if (!merge->queue_count)
            return INT64_MAX;
        struct merge_queue *least = merge->queues;
        int64_t least_ns = least->head_ns, second_least_ns = INT64_MAX;
        for (struct merge_queue *queue = least + 1; queue < merge->queues + merge->queue_count;
             queue++) {
            second_least_ns = MIN(second_least_ns, MAX(least_ns, queue->head_ns));
            least = queue->head_ns < least_ns ? queue : least;
            least_ns = MIN(least_ns, queue->head_ns);
        }
        merge->least = least;
        merge->second_least_ns = second_least_ns;
    }
    return merge->least->head_ns;
}

/* Returns the next record if it starts before `limit`, or else null. It is valid until popped. */
static inline const struct record *merge_peek(struct merge *merge, int64_t limit)
{
    return merge_next_time(merge) < limit ? (const struct record *)merge->least->head : NULL;
}

static inline void merge_queue_read_head(struct merge_queue *queue)
{
    const int64_t start = record_start(queue->kind, (const struct record *)queue->head);
    queue->head_ns = start - (start == INT64_MAX);
}

void merge_queue_end_run(struct merge_queue *queue);

/* Removes the record that was just peeked at. */
static inline void merge_pop(struct merge *merge)
{
    struct merge_queue *const queue = merge->least;
    queue->head += record_size((const struct record *)queue->head);
    if (queue->head == queue->end)
        merge_queue_end_run(queue);
    else
        merge_queue_read_head(queue);
    if (queue->head_ns >= merge->second_least_ns)
        merge->least = NULL;
}

#endif
