/*
 * Converts counter ticks to nanoseconds from the capture's origin. The arithmetic is exact, uses
 * integers, and rounds down. Every digit of a rate such as 49.999001 MHz is used.
 */
#ifndef DECODE_RAW_CLOCK_H
#define DECODE_RAW_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Corrupt timestamps are clamped to this, so that sums of a few times cannot overflow. */
#define TIME_LIMIT_NS (INT64_C(1) << 61)

struct clock {
    uint64_t anchor_ticks;
    int64_t anchor_ns;

    /* private: a tick is numerator / denominator ns, or whole + fraction / 2^64 */
    uint64_t numerator, denominator, whole, fraction;
    uint64_t quick_limit; /* the distances below which nothing overflows */
};

/* Returns false unless `mhz` is a rate between 0.001 and 100000. The anchor is left as it is. */
bool clock_set_rate(struct clock *clock, const char *mhz);

int64_t clock_ns_slowly(const struct clock *clock, uint64_t ticks);

static inline int64_t clock_ns(const struct clock *clock, uint64_t ticks)
{
    const uint64_t distance = ticks - clock->anchor_ticks;
    if (ticks < clock->anchor_ticks || distance >= clock->quick_limit)
        return clock_ns_slowly(clock, ticks);
    uint64_t ns =
        distance * clock->whole + (uint64_t)((__uint128_t)distance * clock->fraction >> 64);
    /* The reciprocal is rounded down, so the result may be too small by one. */
    ns += distance * clock->numerator - ns * clock->denominator >= clock->denominator;
    return clock->anchor_ns + (int64_t)ns;
}

/* Returns the duration of that number of ticks. */
int64_t clock_span_ns(const struct clock *clock, uint64_t ticks);

static inline int64_t clamp_time(__int128_t ns)
{
    if (ns > TIME_LIMIT_NS || ns < -TIME_LIMIT_NS)
        return ns > 0 ? TIME_LIMIT_NS : -TIME_LIMIT_NS;
    return (int64_t)ns;
}

#endif
