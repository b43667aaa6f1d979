/*
 * Takes steps from named ranges. A step holds the device work that was launched in its range. Add
 * all ranges first, then all work in time order. Zero the struct, and set the first three members.
 */
#ifndef DERIVE_ITER_RANGES_H
#define DERIVE_ITER_RANGES_H

#include <regex.h>

#include "derive/iter/windows.h"
#include "stream/reorder.h"

struct range_steps {
    struct reorder *output;
    struct windows *windows;
    const regex_t *pattern;

    int64_t iterations;

    /* private */
    struct buffer on_host, on_device; /* the ranges that match, in time order */
    struct map open_steps;            /* by device */
};

/* Takes a user_range or a torch_op, in time order. One inside an earlier match is ignored. */
void range_steps_add_range(struct range_steps *steps, const struct record *record);

/* Takes a task or a communication op. */
void range_steps_add_work(struct range_steps *steps, const struct record *work);

/* Writes the last iterations. */
void range_steps_finish(struct range_steps *steps);

/* These return the number of a step, or ABSENT. */
int64_t range_steps_of_work(const struct range_steps *steps, const struct record *work);
int64_t range_steps_at_host_time(const struct range_steps *steps, int64_t time_ns);

void range_steps_free(struct range_steps *steps);

#endif
