/*
 * The analysis of communication: where each op's time went, what crossed which link, and the
 * critical path. Each capture is analysed alone; merging then only sets the results side by side,
 * and works out what spans ranks anew, so that neither order nor grouping matters.
 */
#ifndef DERIVE_COMM_COMM_H
#define DERIVE_COMM_COMM_H

#include "stream/stage.h"

/* Takes the records of each capture in place of a writer. */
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
    const struct comm_sink *sink; /* if there is no writer; it gets no path, and only results */
};

bool comm_analyse(const struct comm_options *options, struct words paths);

#endif
