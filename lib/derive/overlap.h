/* How each device spent its time: `interval`, `gap` and `breakdown` records. */
#ifndef DERIVE_OVERLAP_H
#define DERIVE_OVERLAP_H

#include "stream/stage.h"

/* The stage's state is the caller's to free(). */
struct stage overlap_stage(struct writer *writer, int64_t shortest_gap_ns);

#endif
