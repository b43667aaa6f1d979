#include "derive/comm/clocks.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SAMPLES_MAX = 255, PAIRS_MAX = 32 << 10 };

struct clock_pair {
    size_t host, other, count;
    int64_t ahead_ns[SAMPLES_MAX];
};

void host_clocks_add(struct host_clocks *clocks, size_t host, size_t other, int64_t ahead_ns)
{
    const uint64_t key = map_pair((int64_t)host, (int64_t)other);
    if (clocks->count == PAIRS_MAX && !map_get(&clocks->by_hosts, key))
        return;
    struct clock_pair *const pair = map_obtain(&clocks->by_hosts, key, sizeof *pair);
    if (!pair->count)
        *APPEND(clocks->pairs, clocks->count) = pair;
    pair->host = host;
    pair->other = other;
    if (pair->count < SAMPLES_MAX)
        pair->ahead_ns[pair->count++] = ahead_ns;
}

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Returns whether it has carried a known offset over to the pair's other end. */
static bool carry_over(struct clock_offset *offsets, struct clock_pair *pair)
{
    struct clock_offset *const host = &offsets[pair->host], *const other = &offsets[pair->other];
    if ((host->offset_ns == ABSENT) == (other->offset_ns == ABSENT))
        return false;
    int64_t *const samples = pair->ahead_ns;
    qsort(samples, pair->count, sizeof *samples, by_value);
    const int64_t median = samples[pair->count / 2];
    struct clock_offset *const found = host->offset_ns == ABSENT ? host : other;
    found->offset_ns = found == host ? add_clamped(other->offset_ns, median)
                                     : subtract_clamped(host->offset_ns, median);
    found->collectives = (int64_t)pair->count;
    found->spread_ns = subtract_clamped(samples[pair->count * 3 / 4], samples[pair->count / 4]);
    return true;
}

struct clock_offset *host_clocks_solve(struct host_clocks *clocks, const struct text *const *names,
                                       size_t count)
{
    struct clock_offset *const offsets = xcalloc(count, sizeof *offsets);
    for (size_t i = 0; i < count; i++) {
        offsets[i] = clock_offset_blank;
        offsets[i].host = names[i];
        offsets[i].reference = names[0];
    }
    offsets[0].offset_ns = 0;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < clocks->count; i++)
            has_grown |= carry_over(offsets, clocks->pairs[i]);
    }
    map_free(&clocks->by_hosts, free);
    free((void *)clocks->pairs);
    *clocks = (struct host_clocks){0};
    return offsets;
}
