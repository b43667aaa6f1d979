/*
 * Sets a few fields of records that otherwise pass on unchanged. The records stay packed in their
 * frames, which costs much less than to keep them as rows and to pack them again.
 *
 * Hold each batch of one kind, then give the new values for each of its records, in order, now or
 * later. A batch is written when all its records have their values. Held batches may spill.
 */
#ifndef STREAM_AMENDER_H
#define STREAM_AMENDER_H

#include "base/spill/spool.h"
#include "stream/writer.h"

struct amender {
    struct writer *writer;
    uint32_t first_slot, slot_count; /* the fields: declared, side by side, and not `iteration` */

    /* private */
    struct spool pieces;  /* of the frames after the oldest */
    struct buffer oldest; /* a frame, or empty */
    struct rows values;   /* for the oldest frame, so far */
};

/* For the fields from `first` to `last` of a record's struct. */
#define AMENDER(to, type, first, last)                                                             \
    ((struct amender){                                                                             \
        .writer = (to),                                                                            \
        .first_slot = (offsetof(type, first) - sizeof(struct record)) / sizeof(union slot),        \
        .slot_count = (offsetof(type, last) - offsetof(type, first)) / sizeof(union slot) + 1})

void amender_hold(struct amender *amender, struct batch *batch);

/* Takes `slot_count` slots for the next record. That record must be held. */
void amender_put(struct amender *amender, const void *slots);

/* The earliest start of the records that are not written yet, or INT64_MAX. */
int64_t amender_earliest(const struct amender *amender);

void amender_free(struct amender *amender);

#endif
