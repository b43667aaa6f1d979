/* Finds each op on all the ranks that ran it: its name and its group are the same on each. */
#ifndef DERIVE_COMM_COLLECTIVES_H
#define DERIVE_COMM_COLLECTIVES_H

#include "derive/comm/clocks.h"
#include "derive/comm/comm_output.h"
#include "derive/comm/ranks.h"

/* The capture must last until the match, and have its host by then. */
void collectives_add(struct sorter *occurrences, const struct held_capture *capture,
                     const struct comm_time *op);

/* Empties `sightings` into `collective` records, in the order of time. `clocks` may be null. */
void collectives_match(struct sorter *occurrences, struct sorter *collectives,
                       struct host_clocks *clocks);

#endif
