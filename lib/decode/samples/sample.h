/*
 * Binary samples, described as data. A layout says where each field of a kind lies in the raw
 * record and how it is scaled; a family whose records have one layout needs no code:
 *
 *     static const struct sample_layout ub = {
 *         &ub_blank.head, {SAMPLE_US, U64(8)},
 *         .fields = {{SLOT(ub, port), U16(4)}, {SLOT(ub, rx_bytes_per_s), U64(16), .scale = MIB}}};
 *     const struct family ub_family = {.name = "ub", .files = "ub.data", SAMPLES(128, &ub)};
 *
 * The kind must begin with start_ns and device. Samples are decoded in file order, before
 * anything else, and wait in the decoder's queue, which spills.
 */
#ifndef DECODE_SAMPLES_SAMPLE_H
#define DECODE_SAMPLES_SAMPLE_H

#include "decode/families/device/device.h"

/* A description may omit the members that it does not need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define MIB 1048576.0

/* What a timestamp counts. */
enum sample_clock {
    SIDE_TICKS,   /* the side's own counter */
    HOST_TICKS,   /* the host's, even on a device */
    SAMPLE_US,    /* microseconds since the side's clock anchor */
    MONOTONIC_NS, /* the side's own monotonic clock */
    WALL_NS,      /* since 1970 */
};

int64_t sample_time(const struct source *source, enum sample_clock clock, uint64_t timestamp);

/* An unsigned number in a raw record. A zeroed one reads as 0. */
struct bits {
    uint16_t at;
    uint8_t shift, count;
};

// clang-format off
#define BITS(at, shift, count) {(at), (shift), (count)}
// clang-format on
#define U16(at) BITS(at, 0, 16)
#define U32(at) BITS(at, 0, 32)
#define U64(at) BITS(at, 0, 64)

uint64_t bits_load(struct bits bits, const uint8_t *raw);

struct timestamp {
    enum sample_clock clock;
    struct bits bits;
};

#define SLOT(kind, field)                                                                          \
    ((offsetof(struct kind, field) - sizeof(struct record)) / sizeof(union slot))

struct sample_field {
    uint32_t slot; /* 0 ends the list */
    struct bits bits;
    double scale;                    /* of a real field; 0 means 1 */
    bool per_second;                 /* the amount in the interval, to be converted to a rate */
    const struct number_name *names; /* of a string field */
};

enum { SAMPLE_FIELDS_MAX = 24 };

struct sample_layout {
    const struct record *blank;
    struct timestamp time;
    uint32_t interval_slot; /* of interval_ns; 0 if nothing is per second */
    struct bits series;     /* identifies each unit in the file; each has its own intervals */
    struct sample_field fields[SAMPLE_FIELDS_MAX];
    /* Optional. It completes the record, or returns false to skip it. */
    bool (*amend)(struct source *source, const uint8_t *raw, void *record);
};

/* It must be the first member in the state of a family that has layouts. */
struct sampler {
    struct map last_times;
};

/*
 * Returns the time since the series' last sample; ABSENT for the first, or if no time has passed.
 */
int64_t sampler_interval(struct sampler *sampler, uint64_t series, int64_t time_ns);

static inline double per_second(double amount, int64_t interval_ns)
{
    return interval_ns > 0 ? amount * (double)NS_PER_S / (double)interval_ns : ABSENT_REAL;
}

/* For a family's own `decode`, which chooses among layouts. */
void sample_put(struct source *source, const struct sample_layout *layout, const uint8_t *raw);

void sample_decode(struct source *source, const uint8_t *raw); /* by the family's `format` */
void sampler_finish(struct source *source);

/* Initializers for any family with a sampler, and for a family with a single layout. */
#define SAMPLER                                                                                    \
    .state_size = sizeof(struct sampler), .is_never_blank = true, .finish = sampler_finish
#define SAMPLES(record_size, layout)                                                               \
    .sides = ON_DEVICE, .size = (record_size), .format = (layout), .decode = sample_decode, SAMPLER

/* Whether info.json announces the second version of the HBM, LLC and memory records. */
bool has_second_format(const struct source *source);

#endif
