/*
 * The way out for a stage that makes records in some other order than their kind's: it puts
 * them here, and releases them with the watermark that it can promise. What waits may spill.
 * A zeroed one is empty and ready.
 */
#ifndef STREAM_REORDER_H
#define STREAM_REORDER_H

#include "base/sorter.h"
#include "stream/writer.h"

struct reorder {
    struct sorter *sorters[KINDS_MAX];
    const struct kind *kinds[KINDS_MAX];
};

void reorder_add_kind(struct reorder *reorder, uint32_t kind);

static inline void reorder_put(struct reorder *reorder, const struct record *record)
{
    if (!reorder->sorters[record->kind])
        reorder_add_kind(reorder, record->kind);
    sorter_push(reorder->sorters[record->kind], record_start(reorder->kinds[record->kind], record),
                record, record_size(record));
}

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
