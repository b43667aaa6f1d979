/*
 * Task ids have 16 bits and wrap around, so a task is identified by its id and its batch. The batch
 * is the number of wraps on the task's stream. Host and device count batches separately.
 *
 * A flip record announces a new batch, but it may come a few tasks late, or be lost. So wraps are
 * detected from the ids, and the matching flip is not counted again. A zeroed counter is at batch
 * 0.
 */
#ifndef DERIVE_HWTS_BATCHES_H
#define DERIVE_HWTS_BATCHES_H

#include <stdbool.h>
#include <stdint.h>

struct batch_counter {
    int64_t batch;
    bool is_off;      /* the ids never wrap */
    bool is_near_end; /* the last id was among the highest */
    bool wrap_is_due; /* its flip has come, and the ids have not yet wrapped */
    bool flip_is_due; /* the ids have wrapped, and its flip has not yet come */
};

/* Counts a task, and returns its batch. */
int64_t batch_of_task(struct batch_counter *counter, int64_t task);

void batch_flip(struct batch_counter *counter, bool stream_is_destroyed);

#endif
