/* Running statistics of integers. A zeroed tally is empty; two tallies merge exactly. */
#ifndef BASE_TALLY_H
#define BASE_TALLY_H

#include <stdint.h>

#include "base/number.h"

struct tally {
    int64_t count, total, min, max;
};

static inline void tally_merge(struct tally *tally, const struct tally *other)
{
    if (!other->count)
        return;
    if (!tally->count || other->min < tally->min)
        tally->min = other->min;
    if (!tally->count || other->max > tally->max)
        tally->max = other->max;
    tally->count = add_clamped(tally->count, other->count);
    tally->total = add_clamped(tally->total, other->total);
}

static inline void tally_add(struct tally *tally, int64_t value)
{
    tally_merge(tally, &(struct tally){1, value, value, value});
}

/* Rounded to the nearest integer. */
static inline int64_t tally_mean(const struct tally *tally)
{
    if (tally->count <= 0)
        return ABSENT;
    const int64_t half = tally->total < 0 ? -(tally->count / 2) : tally->count / 2;
    return add_clamped(tally->total, half) / tally->count;
}

#endif
