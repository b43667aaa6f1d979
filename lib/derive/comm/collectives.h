/* Matches each op across the ranks that ran it. Its name and group are the same on all ranks. */
#ifndef DERIVE_COMM_COLLECTIVES_H
#define DERIVE_COMM_COLLECTIVES_H

#include "derive/comm/clocks.h"
#include "derive/comm/comm_output.h"
#include "derive/comm/ranks.h"

/* The capture must stay valid until collectives_match(), and its host must be set by then. */
void collectives_add(struct sorter *occurrences, const struct held_capture *capture,
                     const struct comm_time *op);

/*
 * Turns `sightings` into `collective` records in time order, and empties it. `clocks` may be null.
 */
void collectives_match(struct sorter *occurrences, struct sorter *collectives,
                       struct host_clocks *clocks);

#endif
