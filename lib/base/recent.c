#include "base/recent.h"

#include "base/memory.h"

void *recent_put(struct recent *recent, uint64_t key, const void *value, size_t size)
{
    void *const copy = xmemdup(value, size);
    recent_remove(recent, key);
    if (recent->newer.count == RECENT_KEYS) {
        map_free(&recent->old, free);
        *recent = (struct recent){.old = recent->newer};
    }
    map_put(&recent->newer, key, copy);
    return copy;
}

void *recent_get(const struct recent *recent, uint64_t key)
{
    void *const value = map_get(&recent->newer, key);
    return value ? value : map_get(&recent->old, key);
}

void recent_remove(struct recent *recent, uint64_t key)
{
    free(map_remove(&recent->newer, key));
    free(map_remove(&recent->old, key));
}

void recent_free(struct recent *recent)
{
    map_free(&recent->newer, free);
    map_free(&recent->old, free);
}
