/*
 * Separates a capture's first steps from the rest, by the `iteration` field that prof-iter sets.
 * Steps do not have to count from 1: the lowest number seen so far is the first step.
 */
#ifndef DERIVE_COMMON_WARMUP_H
#define DERIVE_COMMON_WARMUP_H

#include "base/memory.h"
#include "stream/record.h"

struct warmup {
    int64_t steps; /* to drop; with 0 everything is kept */
    bool has_met_steps;

    /* private */
    int64_t first;
    uint32_t slot;
};

static inline void warmup_open_capture(struct warmup *warmup)
{
    warmup->first = INT64_MAX;
}

/* Call this once for each batch, after batch_rows(). */
static inline void warmup_bind(struct warmup *warmup, struct kind *kind)
{
    warmup->slot = kind_find_slot(kind, TEXT("iteration"));
    if (warmup->slot != NO_SLOT && kind->fields[warmup->slot].type != TYPE_INT)
        warmup->slot = NO_SLOT;
}

static inline int64_t warmup_step_of(const struct warmup *warmup, const struct record *record)
{
    return record_int(record, warmup->slot);
}

/* A record that is in no step is dropped together with the warm-up steps. */
static inline bool warmup_keeps(struct warmup *warmup, const struct record *record)
{
    const int64_t step = warmup_step_of(warmup, record);
    if (!warmup->steps || step == ABSENT)
        return !warmup->steps;
    warmup->has_met_steps = true;
    warmup->first = MIN(warmup->first, step);
    return subtract_clamped(step, warmup->first) >= warmup->steps;
}

#endif
