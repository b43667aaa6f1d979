/*
 * The critical path of one device. It runs back from the op that ends last: to the op before on
 * the same stream if that ended at most a microsecond earlier, else to the op anywhere that ended
 * last before this one started. An iteration's ops wait in a sorter, and so may spill.
 */
#ifndef DERIVE_COMM_PATH_H
#define DERIVE_COMM_PATH_H

#include "base/spill/sorter.h"
#include "derive/comm/comm_output.h"

struct path_end {
    int64_t serial; /* counts an iteration's ops from 1; 0 is none */
    int64_t end_ns;
};

/* Zeroed but for `output`. */
struct path {
    const struct comm_output *comm_output;

    /* private */
    int64_t model, iteration, serial, now_ns;
    struct sorter running, ended;
    struct map alone_ns; /* by serial, of running communication ops */
    struct map streams;  /* the last op of each */
    struct path_end latest;
};

/* Takes ops in the order of their starts, with all but rank, gap_ns and serial_ns filled in. */
void path_add(struct path *path, const struct comm_path *op);
void path_finish(struct path *path);

#endif
