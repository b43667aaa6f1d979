/*
 * Finds the Python function that the host was in during an idle interval. The caller adds the long
 * calls in order of start time. A zeroed struct is empty and ready.
 */
#ifndef DERIVE_OVERLAP_IDLE_LONG_CALLS_H
#define DERIVE_OVERLAP_IDLE_LONG_CALLS_H

#include "derive/overlap/idle/host_spans.h"

enum { LONG_CALLS_MAX = 256 };

/* All private. */
struct long_calls {
    struct host_span *calls;
    size_t count;
};

/* Calls that end before `since_ns` are of no more use. */
void long_calls_add(struct long_calls *calls, int64_t since_ns, const struct host_span *call);

/*
 * Names the innermost function of the user that covers at least `least_ns` of the interval, and
 * its callee if that does too: "main.py(3): train > <built-in function sleep>". Sets `covered_ns`
 * to the time that they cover. Returns null if there is no such function.
 */
const struct text *long_calls_find(const struct long_calls *calls, struct time_range interval,
                                   int64_t least_ns, int64_t *covered_ns);

void long_calls_free(struct long_calls *calls);

#endif
