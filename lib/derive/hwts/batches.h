/*
 * Task ids have 16 bits and start over, so a task is known by its id and its batch: how often
 * they have started over on its stream. Host and device each count for themselves.
 *
 * A flip announces a new batch, but may come a few tasks late, or be lost. So a wrap is read off
 * the ids themselves, and its flip is then not counted again. A zeroed counter is at batch 0.
 */
#ifndef DERIVE_HWTS_BATCHES_H
#define DERIVE_HWTS_BATCHES_H

#include <stdbool.h>
#include <stdint.h>

struct batch_counter {
    int64_t batch;
    bool is_off;      /* the ids never start over */
    bool is_near_end; /* the last id was among the highest */
    bool wrap_is_due; /* its flip has come, and the ids have not yet wrapped */
    bool flip_is_due; /* the ids have wrapped, and its flip has not yet come */
};

/* Counts a task, and returns its batch. */
int64_t batch_of_task(struct batch_counter *counter, int64_t task);

void batch_flip(struct batch_counter *counter, bool stream_is_destroyed);

#endif
