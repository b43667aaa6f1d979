/*
 * Writes integers as text, three digits at a time from a table. It is for writers that reserve room
 * once for several values. Each function needs DIGITS_ROOM bytes at `at`, and returns the end of
 * the number. number.h has the same functions for a buffer.
 */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include "base/bytes.h"
#include "base/hints.h"

enum { DIGITS_ROOM = 32 };

extern const struct digit_group {
    char digits[3];
    uint8_t leading_zeros; /* 2 for 000 */
} digit_groups[1000];

ALWAYS_INLINE char *write_first_group(char *at, uint64_t value)
{
    const uint32_t zeros = digit_groups[value].leading_zeros;
    store_u32(at, load_u32(&digit_groups[value]) >> 8 * zeros);
    return at + 3 - zeros;
}

ALWAYS_INLINE char *write_group(char *at, uint64_t value)
{
    memcpy(at, &digit_groups[value], sizeof *digit_groups);
    return at + 3;
}

char *write_several_groups(char *at, uint64_t value);

ALWAYS_INLINE char *write_uint(char *at, uint64_t value)
{
    return value < 1000 ? write_first_group(at, value) : write_several_groups(at, value);
}

/* Returns the magnitude. */
ALWAYS_INLINE uint64_t write_sign(char **at, int64_t value)
{
    if (!RARELY(value < 0))
        return (uint64_t)value;
    *(*at)++ = '-';
    return -(uint64_t)value;
}

ALWAYS_INLINE char *write_int(char *at, int64_t value)
{
    const uint64_t magnitude = write_sign(&at, value);
    return write_uint(at, magnitude);
}

/* Writes value / 1000 with exactly three decimals. */
ALWAYS_INLINE char *write_thousandths(char *at, int64_t value)
{
    const uint64_t magnitude = write_sign(&at, value), whole = magnitude / 1000;
    at = write_uint(at, whole);
    *at = '.';
    return write_group(at + 1, magnitude - 1000 * whole);
}

/* The same without trailing zeros, but with one decimal at least. */
ALWAYS_INLINE char *write_short_thousandths(char *at, int64_t value)
{
    return write_thousandths(at, value) - (value % 10 == 0) - (value % 100 == 0);
}

#endif
