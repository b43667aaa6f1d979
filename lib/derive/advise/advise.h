/*
 * What to fix. Some rules look at one device, and need the bulk of a capture; their findings travel
 * on in summaries. The others compare the ranks of a job, need only what a summary holds, and are
 * worked out anew each time. All findings come last, worst first, whatever the order of the input.
 */
#ifndef DERIVE_ADVISE_ADVISE_H
#define DERIVE_ADVISE_ADVISE_H

#include "stream/stage.h"

/* Fractions; prof-advise(1) defines them. */
struct advise_limits {
    double wait_ratio, sync_ratio, utilization, large_ratio, slow_link, min_share;
};

struct advise_options {
    struct advise_limits limits;
    bool summary; /* the writer gets the advice, and not the input */
    struct writer *writer;
    void (*put)(void *state, const struct advice *advice); /* if there is no writer */
    void *state;
};

bool advise(const struct advise_options *options, struct words paths);

#endif
