/* A set of integers as users write it: 3, 5-8, 10-. A zeroed set is empty. */
#ifndef DERIVE_SLICE_RANGES_H
#define DERIVE_SLICE_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ranges {
    struct range {
        int64_t first, last;
        const char *text; /* not owned */
    } * items;
    size_t count;
};

/* Returns false unless `text` has the form N, N- or N-M with N <= M. */
bool ranges_add(struct ranges *ranges, const char *text);
void ranges_free(struct ranges *ranges);

static inline bool range_contains(const struct range *range, int64_t number)
{
    return number >= range->first && number <= range->last;
}

static inline bool ranges_contain(const struct ranges *ranges, int64_t number)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (range_contains(&ranges->items[i], number))
            return true;
    }
    return false;
}

#endif
