/*
 * Which iteration a record belongs to. Iterations are added as they close, and records are
 * looked up in the order of time. A zeroed one is empty and ready.
 *
 * A record of a model belongs to that model's iteration around its start. Any other record of a
 * device belongs to the next iteration to close there, if that had opened.
 * Steps enclose runs of models, so from the first step on only steps count.
 */
#ifndef DERIVE_ITER_WINDOWS_H
#define DERIVE_ITER_WINDOWS_H

#include "base/map.h"
#include "base/spill/spool.h"
#include "stream/record.h"

/* An iteration holds the times with from_ns <= time < to_ns. */
struct window {
    int64_t from_ns, to_ns;
    int64_t iteration, model;
};

struct window_queue {
    int64_t since_ns;
    struct spool windows; /* by their end */
    bool has_passed;
    struct window passed; /* the latest that was taken off */
};

struct windows {
    struct window_queue any_device;
    struct map devices, models; /* of struct window_queue */
    bool has_steps;
    int64_t first_step_ns;
};

/* That model's marks begin at this time; with STEP_MODEL, those of steps. */
void windows_announce(struct windows *windows, int64_t device, int64_t model, int64_t time_ns);

void windows_add(struct windows *windows, int64_t device, struct window window);

/*
 * The first window that ends after `time_ns`, which may also begin after it; null if none has
 * closed yet. If `device` is ABSENT, that of any device. `time_ns` may go back by 1, for a mark
 * that closes a window. Valid until the next call.
 */
const struct window *windows_next(struct windows *windows, int64_t device, int64_t model,
                                  int64_t time_ns);

/* Nothing before this time will be looked up. */
void windows_forget(struct windows *windows, int64_t time_ns);

void windows_free(struct windows *windows);

#endif
