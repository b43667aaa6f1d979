/*
 * Reuses blocks of one size that are needed for every record, to avoid calling malloc() each time.
 */
#ifndef BASE_RECYCLE_H
#define BASE_RECYCLE_H

#include "base/memory.h"

/* A zeroed one is empty and ready. */
struct recycler {
    void *spare;
};

/* The block's contents are undefined. `size` must always be the same, and must fit a pointer. */
static inline void *recycler_take(struct recycler *recycler, size_t size)
{
    void *const block = recycler->spare;
    if (!block)
        return xmalloc(size);
    recycler->spare = *(void **)block;
    return block;
}

static inline void recycler_give(struct recycler *recycler, void *block)
{
    *(void **)block = recycler->spare;
    recycler->spare = block;
}

/* Frees the blocks that were given back. */
static inline void recycler_free(struct recycler *recycler)
{
    while (recycler->spare)
        free(recycler_take(recycler, sizeof(void *)));
}

#endif
