/*
 * Records of one device that name a task but carry no time. They lie in the order in which the
 * tasks ended, more or less, so each task looks for its own among the next few.
 * A zeroed queue is empty and ready.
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

/* The first record of that task. */
bool untimed_take(struct untimed *queue, int64_t stream, int64_t task, struct wide_record *found);

/* A record that so many later ones have overtaken that its task will not come. */
bool untimed_take_stale(struct untimed *queue, struct wide_record *found);

/* Any record; once there is none, the queue holds no memory. */
bool untimed_take_rest(struct untimed *queue, struct wide_record *found);

#endif
