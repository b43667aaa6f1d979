#include "derive/hwts/batches.h"

enum { TASK_IDS = 65536, MARGIN = 4096 };

int64_t batch_of_task(struct batch_counter *counter, int64_t task)
{
    if (counter->is_off)
        return 0;
    if (counter->is_near_end && task < MARGIN) {
        counter->batch++;
        counter->flip_is_due = !counter->wrap_is_due;
        counter->wrap_is_due = false;
    }
    counter->flip_is_due &= task < TASK_IDS / 2;
    counter->is_near_end = task >= TASK_IDS - MARGIN && task < TASK_IDS;
    return counter->batch;
}

void batch_flip(struct batch_counter *counter, bool stream_is_destroyed)
{
    if (counter->is_off)
        return;
    if (stream_is_destroyed)
        *counter = (struct batch_counter){.batch = counter->batch + 1 + counter->wrap_is_due};
    else if (counter->flip_is_due)
        counter->flip_is_due = false;
    else if (counter->is_near_end)
        counter->wrap_is_due = true;
    else
        counter->batch++;
}
