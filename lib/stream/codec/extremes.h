/* The range of every slot over some rows, as bare 64-bit integers: one pass, four slots at a time.
 */
#ifndef STREAM_CODEC_EXTREMES_H
#define STREAM_CODEC_EXTREMES_H

#include "stream/rows.h"

struct extremes {
    int64_t least, greatest; /* of those that are not ABSENT; else `greatest` is ABSENT */
    bool any_absent;
};

/* Fills one for each slot. There must be a row. */
void rows_extremes(const struct rows *rows, struct extremes *of_slots);

#endif
