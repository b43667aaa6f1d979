#include "decode/import/tables/split_ahead.h"

#include <stdatomic.h>

#include "base/io/thread.h"
#include "base/memory.h"

enum { BATCHES = 4, BATCH_SIZE = 128 << 10, BATCH_CELLS = 24 << 10 };

struct batch_of_rows {
    size_t cell_count; /* 0 ends the run */
    struct cell cells[BATCH_CELLS];
    char bytes[BATCH_SIZE];
};

/* A batch is the thread's from a post of `has_room` to one of `has_rows`. */
struct split_ahead {
    const struct cell *next, *end; /* the caller's place in its batch */
    size_t taken, column_count;
    struct batch_of_rows batches[BATCHES];
    struct node_reader file;
    struct row_form form;
    sem_t has_room, has_rows;
    atomic_bool must_stop;
    pthread_t thread;
};

static size_t fill(struct split_ahead *ahead, struct batch_of_rows *batch)
{
    const ssize_t count = node_try_read(&ahead->file, batch->bytes, BATCH_SIZE);
    size_t done = 0, cells = 0;
    for (; count > 0 && cells + CSV_COLUMNS_MAX <= BATCH_CELLS; cells += ahead->form.column_count) {
        char *const row = batch->bytes + done;
        const size_t size =
            clean_row_split(ahead->form, row, (size_t)count - done, row, batch->cells + cells);
        if (!size)
            break;
        done += size;
    }
    ahead->file.offset += (int64_t)done;
    return batch->cell_count = cells;
}

static void *keep_splitting(void *state)
{
    struct split_ahead *const ahead = state;
    for (size_t filled = 0, cells = 1; cells; filled++) {
        thread_await(&ahead->has_room);
        cells = ahead->must_stop ? 0 : fill(ahead, &ahead->batches[filled % BATCHES]);
        sem_post(&ahead->has_rows);
    }
    return NULL;
}

static void free_split_ahead(struct split_ahead *ahead)
{
    sem_destroy(&ahead->has_room);
    sem_destroy(&ahead->has_rows);
    free(ahead);
}

struct split_ahead *split_ahead_start(const struct node_reader *file, struct row_form form)
{
    struct split_ahead *const ahead = xmalloc(sizeof *ahead);
    ahead->next = ahead->end = NULL;
    ahead->taken = 0;
    ahead->column_count = form.column_count;
    ahead->file = *file;
    ahead->form = form;
    atomic_init(&ahead->must_stop, false);
    sem_init(&ahead->has_room, 0, BATCHES - 1); /* split_ahead_next() adds one */
    sem_init(&ahead->has_rows, 0, 0);
    if (thread_start(&ahead->thread, keep_splitting, ahead))
        return ahead;
    free_split_ahead(ahead);
    return NULL;
}

const struct cell *split_ahead_next(struct split_ahead *ahead)
{
    if (ahead->next == ahead->end) {
        sem_post(&ahead->has_room);
        thread_await(&ahead->has_rows);
        const struct batch_of_rows *const batch = &ahead->batches[ahead->taken++ % BATCHES];
        if (!batch->cell_count)
            return NULL;
        ahead->next = batch->cells;
        ahead->end = batch->cells + batch->cell_count;
    }
    ahead->next += ahead->column_count;
    return ahead->next - ahead->column_count;
}

int64_t split_ahead_finish(struct split_ahead *ahead)
{
    ahead->must_stop = true;
    sem_post(&ahead->has_room);
    pthread_join(ahead->thread, NULL);
    const int64_t offset = ahead->file.offset;
    free_split_ahead(ahead);
    return offset;
}
