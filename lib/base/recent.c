#include "base/recent.h"

#include "base/memory.h"

void *recent_put(struct recent *recent, uint64_t key, const void *value, size_t size)
{
    void *const copy = xmemdup(value, size);
    recent_remove(recent, key);
    if (recent->young.count == RECENT_KEYS) {
        map_free(&recent->old, free);
        *recent = (struct recent){.old = recent->young};
    }
    map_put(&recent->young, key, copy);
    return copy;
}

void *recent_get(const struct recent *recent, uint64_t key)
{
    void *const value = map_get(&recent->young, key);
    return value ? value : map_get(&recent->old, key);
}

void recent_remove(struct recent *recent, uint64_t key)
{
    free(map_remove(&recent->young, key));
    free(map_remove(&recent->old, key));
}

void recent_free(struct recent *recent)
{
    map_free(&recent->young, free);
    map_free(&recent->old, free);
}
