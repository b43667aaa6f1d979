#include "base/spill/spool.h"

#include "base/memory.h"
#include "base/spill/spill.h"
#include "base/spill/text_pool.h"

enum {
    /* With the zero that closes it. That is not spilled, so the file is written in whole pages. */
    BLOCK_BYTES = SPOOL_BLOCK_SIZE + 8,
    SPARE_MAX = 32,
    /* A queue that is merely busy keeps this many blocks, however many the others hold. */
    OWN_BLOCKS = 8,
};

struct spool_block {
    struct spool_block *next;
    char *bytes;    /* null while the block is on disk */
    int64_t offset; /* its place there */
};

/* All spools share one file and one budget. */
static struct {
    size_t resident, budget;
    char *spare[SPARE_MAX];
    size_t spare_count;
    int fd;
    int64_t file_size;
    struct spool_block *holes; /* places in the file that are free again */
} store = {.budget = (12 << 20) / SPOOL_BLOCK_SIZE, .fd = -1};

void spool_set_budget(size_t bytes)
{
    store.budget = bytes / SPOOL_BLOCK_SIZE;
}

static void take_memory(struct spool *spool, struct spool_block *block)
{
    block->bytes = store.spare_count ? store.spare[--store.spare_count] : xmalloc(BLOCK_BYTES);
    store.resident++;
    spool->resident_blocks++;
}

static void return_memory(struct spool *spool, struct spool_block *block)
{
    if (store.spare_count < SPARE_MAX)
        store.spare[store.spare_count++] = block->bytes;
    else
        free(block->bytes);
    block->bytes = NULL;
    store.resident--;
    spool->resident_blocks--;
}

static void write_out(struct spool *spool, struct spool_block *block)
{
    if (store.fd < 0)
        store.fd = spill_open();
    struct spool_block *const hole = store.holes;
    if (hole) {
        block->offset = hole->offset;
        store.holes = hole->next;
        free(hole);
    } else {
        block->offset = store.file_size;
        store.file_size += SPOOL_BLOCK_SIZE;
    }
    memset(spool->write_at, 0, (size_t)(block->bytes + BLOCK_BYTES - spool->write_at));
    spill_write(store.fd, block->bytes, SPOOL_BLOCK_SIZE, block->offset);
    return_memory(spool, block);
}

static void free_place(int64_t offset)
{
    const struct spool_block hole = {.next = store.holes, .offset = offset};
    store.holes = xmemdup(&hole, sizeof hole);
}

void spool_add_block(struct spool *spool, size_t item_size)
{
    if (item_size > SPOOL_ITEM_MAX)
        fatal("an item of %zu bytes is over a queue's limit of %d", item_size, SPOOL_ITEM_MAX);
    struct spool_block *const full = spool->newest;
    struct spool_block *const block = xcalloc(1, sizeof *block);
    if (full) {
        store_u64(spool->write_at, 0);
        full->next = block;
        const bool is_over_budget =
            store.resident >= store.budget && spool->resident_blocks > OWN_BLOCKS;
        if (full != spool->oldest && (spool->cold || is_over_budget))
            write_out(spool, full);
    }
    take_memory(spool, block);
    spool->newest = block;
    spool->write_at = block->bytes;
    spool->write_end = block->bytes + SPOOL_BLOCK_SIZE;
    if (!full) {
        spool->oldest = block;
        spool->read_at = block->bytes;
    }
}

void spool_seal(struct spool *spool)
{
    if (spool->newest != spool->oldest)
        write_out(spool, spool->newest);
}

void spool_drop_block(struct spool *spool)
{
    struct spool_block *const done = spool->oldest;
    struct spool_block *const next = done->next;
    if (!next) {
        spool->read_at = spool->write_at = done->bytes;
        return;
    }
    text_pool_limit_resident(); /* items that waited point to older texts */
    return_memory(spool, done);
    free(done);
    if (!next->bytes) {
        take_memory(spool, next);
        spill_read(store.fd, next->bytes, SPOOL_BLOCK_SIZE, next->offset);
        store_u64(next->bytes + SPOOL_BLOCK_SIZE, 0);
        free_place(next->offset);
    }
    spool->oldest = next;
    spool->read_at = next->bytes;
}

void spool_free(struct spool *spool)
{
    for (struct spool_block *block = spool->oldest, *next; block; block = next) {
        next = block->next;
        if (block->bytes)
            return_memory(spool, block);
        else
            free_place(block->offset);
        free(block);
    }
    *spool = (struct spool){0};
}
