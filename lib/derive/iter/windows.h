/*
 * Which iteration a record belongs to. Iterations are added as they close, and records are
 * looked up in the order of time. A zeroed one is empty and ready.
 *
 * A record of a model belongs to that model's iteration around its start. Any other record of a
 * device belongs to the next iteration to close there, if that had opened. A host record belongs
 * to the next to close anywhere, opened or not, because the host launches work before it runs.
 * Steps enclose runs of models, so from the first step on only steps count.
 */
#ifndef DERIVE_ITER_WINDOWS_H
#define DERIVE_ITER_WINDOWS_H

#include "base/map.h"
#include "base/spool.h"
#include "stream/record.h"

/* The times that an iteration holds, both included. */
struct window {
    int64_t from_ns, to_ns;
    int64_t iteration, model;
};

struct windows {
    struct spool host;
    struct map devices, models; /* of struct scope */
    bool has_steps;
};

/* That model's marks begin at this time; with STEP_MODEL, those of steps. */
void windows_announce(struct windows *windows, int64_t device, int64_t model, int64_t time_ns);

void windows_add(struct windows *windows, int64_t device, struct window window);

/*
 * The first window that ends at or after `time_ns`, which may also begin after it; null if none
 * has closed yet. `device` is ABSENT for the host. Valid until the next call.
 */
const struct window *windows_next(struct windows *windows, int64_t device, int64_t model,
                                  int64_t time_ns);

/* Nothing before this time will be looked up. */
void windows_forget(struct windows *windows, int64_t time_ns);

void windows_free(struct windows *windows);

#endif
