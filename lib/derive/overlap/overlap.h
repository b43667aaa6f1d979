/* How each device spent its time: `interval`, `gap` and `breakdown` records. */
#ifndef DERIVE_OVERLAP_OVERLAP_H
#define DERIVE_OVERLAP_OVERLAP_H

#include "stream/stage.h"

struct overlap_options {
    int64_t shortest_gap_ns;
    /* With either, the stage runs even where it has run before. */
    bool has_shortest_gap; /* the user gave it */
    bool adds_latency;     /* to tasks */
};

/* The stage's state is the caller's to free(). */
struct stage overlap_stage(struct writer *writer, struct overlap_options options);

#endif
