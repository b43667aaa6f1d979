/*
 * Finds the iteration that a record belongs to. The caller adds iterations as they close, and looks
 * up records in time order. A zeroed struct is empty and ready to use.
 *
 * A record of a model belongs to the iteration of that model that contains its start. Any other
 * record of a device belongs to the next iteration to close on that device, if it had already
 * opened. Steps contain runs of models, so only steps count from the first step on.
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
    struct window passed; /* the latest that was removed */
};

struct windows {
    struct window_queue any_device;
    struct map devices, models; /* of struct window_queue */
    bool has_steps;
    int64_t first_step_ns;
};

/* Declares that the model's marks begin at this time. STEP_MODEL means the marks of steps. */
void windows_announce(struct windows *windows, int64_t device, int64_t model, int64_t time_ns);

void windows_add(struct windows *windows, int64_t device, struct window window);

/*
 * Returns the first window that ends after `time_ns`, or null if none has closed yet. The window
 * may also begin after `time_ns`. A `device` of ABSENT means any device. `time_ns` may go back by
 * 1, for a mark that closes a window. The result is valid until the next call.
 */
const struct window *windows_next(struct windows *windows, int64_t device, int64_t model,
                                  int64_t time_ns);

/* Declares that no time before this one will be looked up. */
void windows_forget(struct windows *windows, int64_t time_ns);

void windows_free(struct windows *windows);

#endif
