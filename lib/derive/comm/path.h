/*
 * Finds the critical path of one device. The path runs backward from the op that ends last. The
 * next op on the path is the previous op on the same stream, if that ended at most 1 us earlier.
 * Otherwise it is the op, on any stream, that ended last before this one started. The ops of an
 * iteration wait on a stack, which may spill to disk.
 */
#ifndef DERIVE_COMM_PATH_H
#define DERIVE_COMM_PATH_H

#include "base/spill/lifo.h"
#include "derive/comm/comm_output.h"

struct path_end {
    int64_t serial; /* counts an iteration's ops from 1; 0 is none */
    int64_t end_ns;
};

/* Zero the struct and set `output`. */
struct path {
    const struct comm_output *comm_output;

    /* private */
    int64_t model, iteration, serial, now_ns;
    struct sorter running;
    struct lifo ended;   /* an op lies above the one before it on its path */
    struct map alone_ns; /* by serial, of running communication ops */
    struct map streams;  /* the last op of each */
    struct path_end latest;
};

/* Adds an op, in order of start time. All fields but rank, gap_ns and serial_ns must be set. */
void path_add(struct path *path, const struct comm_path *op);
void path_finish(struct path *path);

#endif
