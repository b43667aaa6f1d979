/*
 * The join: the device's starts and ends become tasks, named by what the host said when it
 * launched them. It holds only what is in flight, and the tasks of graphs that may be replayed.
 */
#ifndef DERIVE_HWTS_JOIN_H
#define DERIVE_HWTS_JOIN_H

#include "stream/stage.h"

/* The stage's state is the caller's to free(). */
struct stage join_stage(struct writer *writer);

#endif
