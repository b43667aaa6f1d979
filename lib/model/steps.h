/*
 * Writes step_start and step_end marks around the device work that each ProfilerStep launched. As
 * in the PyTorch profiler, a step begins with its first work and ends with its last. But if the
 * host was still in the step then, the wait for the next step's work belongs to the step too. A
 * zeroed struct is empty and ready.
 */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include "stream/reorder.h"

struct steps {
    struct map devices;
};

struct step_work {
    int64_t device, step;
    int64_t start_ns, end_ns;
    int64_t host_end_ns; /* of the step, or ABSENT */
};

/* Work may come in any order within a few steps. Work that belongs to no step is ignored. */
void steps_add(struct steps *steps, struct step_work work);

static inline bool steps_know_device(const struct steps *steps, int64_t device)
{
    return map_get(&steps->devices, (uint64_t)device) != NULL;
}

/*
 * Writes the marks that are certain. All work that starts before `settled_ns` must have been added.
 * Returns a time before which no more marks will follow. INT64_MAX writes all marks, and frees.
 */
int64_t steps_release(struct steps *steps, int64_t settled_ns, struct reorder *output);

#endif
