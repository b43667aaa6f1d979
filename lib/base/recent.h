/*
 * A map that keeps at least its RECENT_KEYS newest keys, and at most twice as many. It is for
 * values that are needed soon after they are added, or never. It owns copies of its values. A
 * zeroed map is ready.
 */
#ifndef BASE_RECENT_H
#define BASE_RECENT_H

#include "base/map.h"

enum { RECENT_KEYS = 16 << 10 };

struct recent {
    struct map newer, old;
};

/* Returns the copy, which is valid until the next put. */
void *recent_put(struct recent *recent, uint64_t key, const void *value, size_t size);
void *recent_get(const struct recent *recent, uint64_t key);
void recent_remove(struct recent *recent, uint64_t key);
void recent_free(struct recent *recent);

#endif
