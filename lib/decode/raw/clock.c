#include "decode/raw/clock.h"

#include <string.h>

#include "base/number.h"

enum { RATE_DECIMALS = 9 };

bool clock_set_rate(struct clock *clock, const char *mhz)
{
    int64_t millihertz = 0;
    if (!mhz || !parse_decimal(mhz, strlen(mhz), RATE_DECIMALS, &millihertz, NULL) ||
        millihertz < NS_PER_MS || millihertz > 100000 * NS_PER_S)
        return false;
    clock->numerator = 1000 * NS_PER_S;
    clock->denominator = (uint64_t)millihertz;
    clock->whole = clock->numerator / clock->denominator;
    clock->fraction = (uint64_t)(((__uint128_t)(clock->numerator % clock->denominator) << 64) /
                                 clock->denominator);
    clock->quick_limit = (uint64_t)TIME_LIMIT_NS / (clock->whole + 1);
    return true;
}

int64_t clock_ns_slowly(const struct clock *clock, uint64_t ticks)
{
    const __int128_t scaled = ((__int128_t)ticks - clock->anchor_ticks) * clock->numerator;
    const __int128_t floored = scaled / clock->denominator - (scaled % clock->denominator < 0);
    return clock->anchor_ns + clamp_time(floored);
}

int64_t clock_span_ns(const struct clock *clock, uint64_t ticks)
{
    return clamp_time((__int128_t)ticks * clock->numerator / clock->denominator);
}
