/*
 * Measures how much of a period some intervals cover, without holding them. The caller adds the
 * intervals in order of start time. The period starts at `since_ns`, which may move to any time
 * after the start of all intervals so far. A zeroed struct is empty and ready to use.
 */
#ifndef DERIVE_OVERLAP_COVER_H
#define DERIVE_OVERLAP_COVER_H

#include "base/map.h"
#include "base/memory.h"
#include "derive/overlap/sweep.h"
#include "stream/record.h"

struct cover {
    bool is_used;
    int64_t since_ns, covered_ns, until_ns;
};

/* The tasks of a device that do not compute, and can delay an op. */
struct task_covers {
    struct cover copies;
    struct map waits; /* a cover for each stream */
};

static inline int64_t time_until(int64_t from, int64_t to)
{
    return to > from ? subtract_clamped(to, from) : 0;
}

void cover_add(struct cover *cover, int64_t since_ns, struct time_range time_range);

/* No interval may start after the period. A null cover gives 0. */
int64_t cover_within(struct cover *cover, struct time_range period);

/* Ignores a task that is neither a wait nor a copy. */
void task_covers_add(struct task_covers *covers, int64_t since_ns, const struct task *task);
void task_covers_free(struct task_covers *covers);

#endif
