/* hiprof.sh gives most times on the device's own clock, in ticks of 10 ns or in us. */
#ifndef FORMAT_HIPROF_CLOCK_H
#define FORMAT_HIPROF_CLOCK_H

#include "stream/capture_context.h"

enum { NS_PER_TICK = 10 };

/* All of these return an absent value for an absent input. */
static inline int64_t own_clock_ns(const struct capture_context *context, int64_t device,
                                   int64_t ns)
{
    return ns == ABSENT
               ? ns
               : add_clamped(ns, or_else(capture_device(context, device)->own_clock_ns, 0));
}

static inline int64_t in_ticks(int64_t ns)
{
    return ns == ABSENT ? ns : ns / NS_PER_TICK;
}

static inline int64_t time_between(int64_t from_ns, int64_t to_ns)
{
    return difference_or_absent(to_ns, from_ns);
}

static inline int64_t end_of(int64_t start_ns, int64_t duration_ns)
{
    return start_ns == ABSENT || duration_ns == ABSENT ? ABSENT
                                                       : add_clamped(start_ns, duration_ns);
}

/* The iteration that prof-iter gave the record, counted from 0. */
static inline int64_t hiprof_iteration(const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    const struct value value = record_value(kind, record, kind_find_slot(kind, TEXT("iteration")));
    return value.type == TYPE_INT ? subtract_clamped(value.as.integer, 1) : ABSENT;
}

#endif
