/*
 * Queues the records of one device that name a task but have no time. They are roughly in the order
 * in which the tasks ended, so each task searches only the next few. A zeroed queue is empty and
 * ready to use.
 */
#ifndef DERIVE_HWTS_UNTIMED_H
#define DERIVE_HWTS_UNTIMED_H

#include "base/spill/spool.h"
#include "stream/record.h"

enum { UNTIMED_WINDOW = 256 };

struct untimed {
    struct spool waiting;
    struct untimed_entry *window[UNTIMED_WINDOW];
    size_t count;
};

void untimed_add(struct untimed *queue, int64_t stream, int64_t task, const struct record *record);

/* Each of these moves a record into `found`, or returns false. */

/* Takes the first record of that task. */
bool untimed_take(struct untimed *queue, int64_t stream, int64_t task, struct wide_record *found);

/* Takes a record whose task will not come, because many later records were already taken. */
bool untimed_take_stale(struct untimed *queue, struct wide_record *found);

/* Takes any record. When none is left, the queue holds no memory. */
bool untimed_take_rest(struct untimed *queue, struct wide_record *found);

#endif
