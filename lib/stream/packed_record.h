/*
 * Records in a sorter, without their absent fields. Most of a task's fields are absent, so this
 * spills a fraction of the bytes. A wide record is packed as its head, a bit for each slot, and the
 * slots whose bit is set.
 */
#ifndef STREAM_PACKED_RECORD_H
#define STREAM_PACKED_RECORD_H

#include "base/spill/sorter.h"
#include "stream/record.h"

void sorter_push_packed(struct sorter *sorter, int64_t key, const struct record *record);

/* Takes an item of such a sorter, and returns the record, which is in `room`. Null gives null. */
struct record *record_unpack(const void *packed, struct wide_record *room);

#endif
