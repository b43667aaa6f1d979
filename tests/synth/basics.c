/* Random numbers and clocks. */
#include "basics.h"

/* SplitMix64. */
uint64_t rng_next(struct rng *rng)
{
    uint64_t bits = rng->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

int64_t rng_between(struct rng *rng, int64_t low, int64_t high)
{
    return low + (int64_t)((__uint128_t)rng_next(rng) * (uint64_t)(high - low + 1) >> 64);
}

int64_t rng_around(struct rng *rng, int64_t value, int percent)
{
    const int64_t spread = value * percent / 100;
    return rng_between(rng, value - spread, value + spread);
}

static int64_t scale_floored(int64_t value, int64_t times, int64_t over)
{
    const __int128_t product = (__int128_t)value * times;
    return (int64_t)((product < 0 ? product - (over - 1) : product) / over);
}

static int64_t ticks_since_anchor(const struct counter *counter, int64_t ns)
{
    return scale_floored(ns - counter->anchor_ns, counter->hz, NS_PER_S);
}

uint64_t counter_ticks(const struct counter *counter, int64_t ns)
{
    return (uint64_t)(counter->anchor_ticks + ticks_since_anchor(counter, ns));
}

int64_t counter_reading(const struct counter *counter, int64_t ns)
{
    return counter->anchor_ns +
           scale_floored(ticks_since_anchor(counter, ns), NS_PER_S, counter->hz);
}
