/* How each device spent its time: `interval` records of compute, communication and idle. */
#ifndef DERIVE_OVERLAP_H
#define DERIVE_OVERLAP_H

#include "stream/stage.h"

/* The stage's state is the caller's to free(). */
struct stage overlap_stage(struct writer *writer);

#endif
