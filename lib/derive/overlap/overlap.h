/* Reports how each device spent its time: `interval`, `gap`, `breakdown` and `idle_time`. */
#ifndef DERIVE_OVERLAP_OVERLAP_H
#define DERIVE_OVERLAP_OVERLAP_H

#include "stream/stage.h"

struct overlap_options {
    int64_t shortest_gap_ns;
    /* If either is set, the stage runs even on input that it has processed before. */
    bool has_shortest_gap; /* the user gave it */
    bool adds_latency;     /* to tasks */
};

/* The caller must free() the stage's state. */
struct stage overlap_stage(struct writer *writer, struct overlap_options options);

#endif
