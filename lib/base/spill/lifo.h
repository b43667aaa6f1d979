/*
 * A last-in first-out stack that spills. All items have the same size, and are plain bytes as in
 * spool.h. A zeroed stack is empty and ready.
 */
#ifndef BASE_SPILL_LIFO_H
#define BASE_SPILL_LIFO_H

#include "base/buffer.h"
#include "base/spill/sorter.h"

enum { LIFO_BLOCK_SIZE = 15 << 10 };

/* All private. */
struct lifo {
    struct buffer top;
    struct sorter full_blocks; /* the newest first */
};

/* Returns room for a new item, to fill before the next call. The size is at most a block. */
void *lifo_push(struct lifo *lifo, size_t size);

/* Removes the newest item and returns it, valid until the next call. Null if there is none. */
const void *lifo_pop(struct lifo *lifo, size_t size);

void lifo_free(struct lifo *lifo);

#endif
