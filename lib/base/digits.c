#include "base/digits.h"

// clang-format off
#define ONE(a, b, c) {{'0' + (a), '0' + (b), '0' + (c)}, !(a) + (!(a) && !(b))}
#define TEN(a, b) ONE(a, b, 0), ONE(a, b, 1), ONE(a, b, 2), ONE(a, b, 3), ONE(a, b, 4), \
                  ONE(a, b, 5), ONE(a, b, 6), ONE(a, b, 7), ONE(a, b, 8), ONE(a, b, 9)
#define HUNDRED(a) TEN(a, 0), TEN(a, 1), TEN(a, 2), TEN(a, 3), TEN(a, 4), \
                   TEN(a, 5), TEN(a, 6), TEN(a, 7), TEN(a, 8), TEN(a, 9)
// clang-format on

const struct digit_group digit_groups[1000] = {HUNDRED(0), HUNDRED(1), HUNDRED(2), HUNDRED(3),
                                               HUNDRED(4), HUNDRED(5), HUNDRED(6), HUNDRED(7),
                                               HUNDRED(8), HUNDRED(9)};

enum { MILLION = 1000000, BILLION = 1000000000 };

ALWAYS_INLINE char *write_two_groups(char *at, uint32_t value)
{
    return write_group(write_group(at, value / 1000), value % 1000);
}

ALWAYS_INLINE char *write_three_groups(char *at, uint32_t value)
{
    return write_two_groups(write_group(at, value / MILLION), value % MILLION);
}

ALWAYS_INLINE char *write_below_billion(char *at, uint32_t value)
{
    if (value < 1000)
        return write_first_group(at, value);
    if (value < MILLION)
        return write_group(write_first_group(at, value / 1000), value % 1000);
    return write_two_groups(write_first_group(at, value / MILLION), value % MILLION);
}

/* Microseconds since 1970 have 16 digits, and the first 10, the seconds, seldom change. */
ALWAYS_INLINE char *write_sixteen_digits(char *at, uint64_t value)
{
    static _Thread_local struct {
        uint64_t seconds;
        char digits[16];
    } last;
    const uint64_t seconds = value / MILLION;
    if (RARELY(seconds != last.seconds)) {
        write_three_groups(write_first_group(last.digits, seconds / BILLION),
                           (uint32_t)(seconds % BILLION));
        last.seconds = seconds;
    }
    memcpy(at, last.digits, sizeof last.digits);
    return write_two_groups(at + 10, (uint32_t)(value % MILLION));
}

char *write_several_groups(char *at, uint64_t value)
{
    if (value < BILLION)
        return write_below_billion(at, (uint32_t)value);
    if (value >= (uint64_t)MILLION * BILLION && value < (uint64_t)10 * MILLION * BILLION)
        return write_sixteen_digits(at, value);
    const uint64_t high = value / BILLION;
    if (high < BILLION)
        at = write_below_billion(at, (uint32_t)high);
    else
        at = write_three_groups(write_first_group(at, high / BILLION), (uint32_t)(high % BILLION));
    return write_three_groups(at, (uint32_t)(value % BILLION));
}
