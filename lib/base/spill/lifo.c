#include "base/spill/lifo.h"

void *lifo_push(struct lifo *lifo, size_t size)
{
    if (lifo->top.size + size > LIFO_BLOCK_SIZE) {
        sorter_push(&lifo->full_blocks, -(int64_t)lifo->full_blocks.count, lifo->top.bytes,
                    lifo->top.size);
        lifo->top.size = 0;
    }
    return buffer_extend(&lifo->top, size);
}

const void *lifo_pop(struct lifo *lifo, size_t size)
{
    if (!lifo->top.size) {
        const void *const block = sorter_peek(&lifo->full_blocks, NULL);
        if (!block)
            return NULL;
        buffer_add(&lifo->top, block, LIFO_BLOCK_SIZE / size * size);
        sorter_pop(&lifo->full_blocks);
    }
    lifo->top.size -= size;
    return lifo->top.bytes + lifo->top.size;
}

void lifo_free(struct lifo *lifo)
{
    buffer_free(&lifo->top);
    sorter_free(&lifo->full_blocks);
}
