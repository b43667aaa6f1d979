/*
 * Holds captures until all are read, and then writes them in rank order. A final capture named
 * "cluster" has the cross-rank results. If the input has such a capture, it is dropped and computed
 * again.
 */
#ifndef DERIVE_COMM_RANKS_H
#define DERIVE_COMM_RANKS_H

#include "base/spill/sorter.h"
#include "model/iteration.h"
#include "stream/capture_context.h"
#include "stream/writer.h"

struct held_capture {
    struct capture *record;
    int64_t origin_ns, rank; /* without a rank, its first device's number */
    int64_t iterations, group_size;
    size_t host;    /* counted in the order of ranks */
    bool is_repeat; /* an earlier capture has the same rank */
};

/* A zeroed struct is empty and ready to use. */
struct ranks {
    struct held_capture **captures;
    size_t count;
    struct held_capture *current; /* null while a capture is being left out */
    struct counted_steps steps;   /* of the current one */
    struct map seen;
    struct sorter records, occurrences;
};

void ranks_enter(struct ranks *ranks, const struct capture_context *context);
void ranks_add(struct ranks *ranks, const struct record *record); /* watermarks too */

/* Writes everything, and frees it. */
void ranks_finish(struct ranks *ranks, struct writer *writer, bool align);

#endif
