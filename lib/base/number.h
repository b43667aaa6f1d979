/*
 * Converts numbers to text and back, exactly and in any locale. Absent numbers have their own
 * value, so that they are never mistaken for 0.
 */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

#define ABSENT INT64_MIN
#define ABSENT_REAL ((double)NAN)

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t or_else(int64_t value, int64_t fallback)
{
    return value == ABSENT ? fallback : value;
}

/* Sums and differences of numbers from the input. They saturate instead of wrapping around. */
static inline int64_t add_clamped(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : -INT64_MAX;
    return RARELY(sum == ABSENT) ? -INT64_MAX : sum;
}

static inline int64_t subtract_clamped(int64_t a, int64_t b)
{
    int64_t difference;
    if (__builtin_sub_overflow(a, b, &difference))
        return b < 0 ? INT64_MAX : -INT64_MAX;
    return RARELY(difference == ABSENT) ? -INT64_MAX : difference;
}

static inline int64_t difference_or_absent(int64_t later, int64_t earlier)
{
    return later == ABSENT || earlier == ABSENT ? ABSENT : subtract_clamped(later, earlier);
}

/* Returns the nearest integer, or ABSENT for NaN and for values that do not fit. */
static inline int64_t round_to_int(double value)
{
    if (!(fabs(value) < 9e18))
        return ABSENT;
    /* Adding a half would itself round: just below 0.5, and for odd numbers above 2^52. */
    const int64_t whole = (int64_t)value;
    const double rest = value - (double)whole;
    return whole + (rest >= 0.5) - (rest <= -0.5);
}

void put_uint(struct buffer *out, uint64_t value);
void put_int(struct buffer *out, int64_t value);

/* Writes value / 1000 with exactly three decimals, such as nanoseconds as microseconds. */
void put_thousandths(struct buffer *out, int64_t value);

/* Writes the value rounded to `decimals` places, 0 to 9. The value must be finite. */
void put_fixed(struct buffer *out, double value, int decimals);

/* Writes enough digits to read the same double back, always with a point or an exponent. */
void put_real(struct buffer *out, double value);

/* Removes trailing zeros from the fraction just written, down to `keep` decimals (0: no point). */
void trim_fraction(struct buffer *out, size_t keep);

/*
 * Reads all of `text` as a decimal number, with optional sign, fraction and exponent, times
 * 10^scale. Returns false if it is not a number, or does not fit. Digits that remain after the
 * point are rounded. `exact`, unless null, is set to whether there were none.
 */
bool parse_decimal(const char *text, size_t size, int scale, int64_t *value, bool *exact);

bool parse_int(const char *text, int64_t *value);
bool parse_duration(const char *text, int64_t *ns); /* 250, 1.5us, 2ms, 3s, 1min; bare is ns */
bool parse_size(const char *text, int64_t *bytes);  /* 4096, 64K, 200M, 1.5GiB; powers of 1024 */

#endif
