/* The context records of the capture that is being read. */
#ifndef STREAM_CAPTURE_CONTEXT_H
#define STREAM_CAPTURE_CONTEXT_H

#include "stream/capture_stages.h"

enum { CAPTURE_CONTEXT_ITEMS_MAX = 4096 }; /* devices, metrics and groups */

struct capture_context {
    bool has_capture;
    const struct capture *capture; /* never null; blank if the stream has none */
    int64_t origin_ns;             /* 0 if the capture states none */
    struct device **devices;
    size_t device_count;
    struct metric **metrics;
    size_t metric_count;
    struct parallel_group **groups;
    size_t group_count;
};

/* Clears everything. To initialize a context, zero it and call this. */
void capture_context_clear(struct capture_context *context);

/* Takes a copy of a context record. Returns null, or what is wrong with it. */
const char *capture_context_add(struct capture_context *context, const struct record *record);

/* Returns the device with that number, or a blank one if it was not announced. */
const struct device *capture_device(const struct capture_context *context, int64_t number);

/* The capture's time 0, on the clock that all captures share. */
static inline int64_t capture_zero_ns(const struct capture_context *context)
{
    return add_clamped(context->origin_ns, or_else(context->capture->offset_ns, 0));
}

/* The same, or earlier if some of its records are. */
static inline int64_t capture_first_ns(const struct capture_context *context)
{
    const int64_t first_ns = or_else(context->capture->first_ns, 0);
    return add_clamped(capture_zero_ns(context), first_ns < 0 ? first_ns : 0);
}

/* Whether it is the capture that holds results across ranks. It has no clock and no devices. */
static inline bool capture_is_cluster(const struct capture_context *context)
{
    return text_is(context->capture->name, "cluster") && !context->capture->origin &&
           !context->device_count;
}

/* Whether prof-iter has run after the tasks were made. */
static inline bool capture_has_iteration_numbers(const struct capture_context *context)
{
    return context->capture->iter_done == true;
}

/*
 * Whether the raw logs could not be put on the wall clock. Host times and device times cannot be
 * compared then.
 */
static inline bool capture_has_two_clocks(const struct capture_context *context)
{
    return text_is(context->capture->clock, "device") && context->capture->chip != ABSENT;
}

/* Whether that program has worked on the capture. It must have a row in capture_stages.c. */
static inline bool capture_has_stage(const struct capture_context *context, const char *program)
{
    return capture_stage_state(context->capture, program) != ABSENT;
}

#endif
