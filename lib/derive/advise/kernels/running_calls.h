/* Holds the calls of one device until they end, to compare those that run at the same time. */
#ifndef DERIVE_ADVISE_KERNELS_RUNNING_CALLS_H
#define DERIVE_ADVISE_KERNELS_RUNNING_CALLS_H

#include "derive/advise/kernels/kernel_call.h"

enum { RUNNING_CALLS_MAX = 32 }; /* with more, the oldest is passed on early */

/* Starts zeroed. */
struct running_calls {
    size_t count;
    struct running_call {
        struct kernel_call call;
        int64_t shared_until_ns;
    } items[RUNNING_CALLS_MAX + 1]; /* with room for the one that is being added */
};

typedef void kernel_call_sink(void *state, const struct kernel_call *call);

/* Add calls in the order of their starts. Each reaches `sink` once, when it is complete. */
void running_calls_add(struct running_calls *running, const struct kernel_call *call,
                       kernel_call_sink *sink, void *state);
void running_calls_finish(struct running_calls *running, kernel_call_sink *sink, void *state);

#endif
