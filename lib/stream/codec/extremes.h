/*
 * Finds the range of every slot in some rows, as 64-bit integers, in one pass, four slots at a
 * time.
 */
#ifndef STREAM_CODEC_EXTREMES_H
#define STREAM_CODEC_EXTREMES_H

#include "stream/rows.h"

struct extremes {
    int64_t least, greatest; /* of those that are not ABSENT; else `greatest` is ABSENT */
    bool any_absent;
};

/* Fills one result for each slot. There must be at least one row. */
void rows_extremes(const struct rows *rows, struct extremes *of_slots);

#endif
