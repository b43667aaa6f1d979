/*
 * The join turns the device's start and end records into tasks, and names them from the host's
 * launch records. It holds only unfinished tasks, and the tasks of graphs that may be replayed.
 */
#ifndef DERIVE_HWTS_JOIN_H
#define DERIVE_HWTS_JOIN_H

#include "stream/stage.h"

/* The caller must free() the stage's state. */
struct stage join_stage(struct writer *writer);

#endif
