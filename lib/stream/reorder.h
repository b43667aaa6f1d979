/*
 * Sorts the output of a stage that makes records out of order. The stage puts them here, and
 * releases them up to the watermark that it can promise. Waiting records may spill. Records that
 * start together keep their order. A zeroed struct is empty and ready.
 */
#ifndef STREAM_REORDER_H
#define STREAM_REORDER_H

#include "base/spill/sorter.h"
#include "stream/writer.h"

/* All private. */
struct reorder {
    struct reorder_queue {
        const struct kind *kind;
        struct rows fresh;
        int64_t latest_ns; /* of the fresh ones */
        size_t quick_size; /* of each fresh one, if there are any and they start with their time */
        int64_t move_debt;
        bool is_unsorted; /* since the last release; then records go straight to the sorter */
        struct sorter backlog;
    } * queues[KINDS_MAX];
    size_t fresh_bytes;
    struct wide_record scratch;
};

enum { REORDER_FRESH_BYTES_MAX = 4 << 20, REORDER_MOVES_PER_RECORD = 4 };

void reorder_put_any(struct reorder *reorder, const struct record *record);
void *reorder_open_place(struct reorder_queue *queue, int64_t start_ns);

/* Returns the place for a record like the previous one, or null if the slow path is needed. */
ALWAYS_INLINE void *reorder_quick_place(struct reorder *reorder, uint32_t kind, size_t size,
                                        int64_t start_ns)
{
    struct reorder_queue *const queue = reorder->queues[kind];
    if (RARELY(!queue || queue->quick_size != size ||
               queue->fresh.buffer.capacity - queue->fresh.buffer.size <= size ||
               reorder->fresh_bytes + size > REORDER_FRESH_BYTES_MAX))
        return NULL;
    void *place = queue->fresh.buffer.bytes + queue->fresh.buffer.size;
    if (start_ns >= queue->latest_ns) {
        queue->latest_ns = start_ns;
        queue->move_debt -= REORDER_MOVES_PER_RECORD;
    } else if (!(place = reorder_open_place(queue, start_ns))) {
        return NULL;
    }
    queue->fresh.buffer.size += size;
    queue->fresh.count++;
    reorder->fresh_bytes += size;
    return place;
}

/* The record is only ever copied here, so one just made from a blank can stay in registers. */
ALWAYS_INLINE void reorder_put(struct reorder *reorder, const struct record *record)
{
    const size_t size = record_size(record);
    void *const place = reorder_quick_place(reorder, record->kind, size, record_int(record, 0));
    int64_t *const words = place ? place : &reorder->scratch;
    if (__builtin_constant_p(size)) {
        FULLY_UNROLLED
        for (size_t i = 0; i < size / 8; i++)
            words[i] = ((const int64_t *)record)[i];
    } else {
        memcpy(words, record, size);
    }
    if (!place)
        reorder_put_any(reorder, &reorder->scratch.head);
}

/* Returns the earliest waiting time, or INT64_MAX. Kinds without a time do not count. */
int64_t reorder_earliest(struct reorder *reorder);

/*
 * Writes the records that start before `time_ns`, then the watermark. INT64_MAX writes everything.
 * A large backlog is written in parts, each with its own watermark, so that the next stage need not
 * hold it all again. All other records that start before `time_ns` must have been written already.
 */
void reorder_release(struct reorder *reorder, struct writer *writer, int64_t time_ns);

void reorder_free(struct reorder *reorder);

#endif
