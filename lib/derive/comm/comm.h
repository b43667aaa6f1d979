/*
 * Analyses communication: how each op spent its time, what data crossed each link, and the critical
 * path. Each capture is analysed alone. A merge only collects these results and computes the
 * cross-rank results again, so the order and grouping of the inputs do not matter.
 */
#ifndef DERIVE_COMM_COMM_H
#define DERIVE_COMM_COMM_H

#include "stream/stage.h"

/* Receives the records of each capture when there is no writer. */
struct comm_sink {
    void *state;
    void (*open)(void *state, const struct capture_context *context);
    void (*put)(void *state, const struct record *record);
    void (*close)(void *state);
};

struct comm_options {
    bool summary; /* keep only what is needed to compare ranks */
    bool merge, align, quiet;
    struct writer *writer;
    const struct comm_sink
        *sink; /* if there is no writer; it gets iterations, and results but no path */
};

bool comm_analyse(const struct comm_options *options, struct words paths);

#endif
