/*
 * A first-in first-out queue of items that spills when the process holds too many.
 * A zeroed spool is empty and ready. Items are plain bytes, aligned to 8; pointers in them
 * survive a spill, because it never leaves the process.
 */
#ifndef BASE_SPILL_SPOOL_H
#define BASE_SPILL_SPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

enum { SPOOL_BLOCK_SIZE = 64 << 10, SPOOL_ITEM_MAX = SPOOL_BLOCK_SIZE - 8 };

struct spool {
    char *read_at; /* the oldest item, behind its size */
    char *write_at, *write_end;
    struct spool_block *oldest, *newest;
    size_t count;
    size_t resident_blocks;
    bool cold; /* set it if the items are not needed soon: they spill at once */
};

void spool_add_block(struct spool *spool, size_t item_size);
void spool_drop_block(struct spool *spool);
void spool_free(struct spool *spool);

/* For a cold spool that gets no more items: its last block spills too. */
void spool_seal(struct spool *spool);

/* Sets the number of bytes that all spools together may keep in memory; 12 MiB at first. */
void spool_set_budget(size_t bytes);

/*
 * Returns room for a new item, to fill before the next call. A size over SPOOL_ITEM_MAX is fatal().
 */
static inline void *spool_push(struct spool *spool, size_t size)
{
    const size_t step = 8 + ((size + 7) & ~(size_t)7);
    if (!spool->newest || (size_t)(spool->write_end - spool->write_at) < step)
        spool_add_block(spool, size);
    char *const item = spool->write_at;
    store_u64(item, step);
    spool->write_at += step;
    spool->count++;
    return item + 8;
}

/* Returns the oldest item, or null. It stays valid until it is popped. */
static inline void *spool_peek(const struct spool *spool)
{
    return spool->count ? spool->read_at + 8 : NULL;
}

/* The size of that item, rounded up to 8. */
static inline size_t spool_peek_size(const struct spool *spool)
{
    return load_u64(spool->read_at) - 8;
}

static inline void spool_pop(struct spool *spool)
{
    spool->read_at += load_u64(spool->read_at);
    if (--spool->count == 0 || load_u64(spool->read_at) == 0)
        spool_drop_block(spool);
}

#endif
