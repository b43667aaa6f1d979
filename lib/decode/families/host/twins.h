/*
 * From CANN 9.2 on, the runtime writes some records twice: in the old layout, and with wider ids in
 * a family called _v2. Two such records are twins. A v2 record is decoded only if it has no twin in
 * the older family.
 */
#ifndef DECODE_FAMILIES_HOST_TWINS_H
#define DECODE_FAMILIES_HOST_TWINS_H

#include "base/spill/sorter.h"
#include "decode/families/host/host.h"

enum { TWIN_SIZE = 64 };

struct twin_format {
    const struct family *older;
    /* Twins have the same timestamp, and the same hash of their ids. */
    uint64_t (*hash_older)(const uint8_t *record);
    uint64_t (*hash_v2)(const uint8_t *record);
    void (*decode)(struct source *source, const uint8_t *record);
};

struct twin_state {
    struct sorter by_timestamp;
    uint64_t v2_timestamps[1 << 14]; /* a bit for each hash of a timestamp */
};

bool twins_start(struct source *source);
void twins_hold(struct source *source, const uint8_t *record);
void twins_finish(struct source *source);

/* Initializes a v2 family and its twin_format. It must be listed after the older family. */
#define V2_RECORDS(...)                                                                            \
    .sides = ON_HOST, .size = TWIN_SIZE, .magic = HOST_MAGIC,                                      \
    .state_size = sizeof(struct twin_state), .format = (&(const struct twin_format){__VA_ARGS__}), \
    .start = twins_start, .decode = twins_hold, .finish = twins_finish

#endif
