/*
 * The way out for a stage that makes records in some other order than their kind's: it puts
 * them here, and releases them with the watermark that it can promise. What waits may spill.
 * Records that start together keep their order. A zeroed one is empty and ready.
 */
#ifndef STREAM_REORDER_H
#define STREAM_REORDER_H

#include "base/sorter.h"
#include "stream/writer.h"

struct reorder {
    struct reorder_queue *queues[KINDS_MAX];
    size_t fresh_bytes;
};

void reorder_put(struct reorder *reorder, const struct record *record);

/* The earliest time that waits, or INT64_MAX. Kinds without a time do not count. */
int64_t reorder_earliest(struct reorder *reorder);

/*
 * Writes what starts before `time_ns`, then the watermark. INT64_MAX writes everything.
 * A large backlog goes out in steps with watermarks of their own, so that the next stage need
 * not hold it all again. Whatever else starts before `time_ns` must have been written already.
 */
void reorder_release(struct reorder *reorder, struct writer *writer, int64_t time_ns);

void reorder_free(struct reorder *reorder);

#endif
