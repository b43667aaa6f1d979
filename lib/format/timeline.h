/* Draws a stream as a timeline, with every track that it has records for. */
#ifndef FORMAT_TIMELINE_H
#define FORMAT_TIMELINE_H

#include "stream/stage.h"

struct timeline_options {
    bool epoch;         /* see trace.h */
    const char *path;   /* null is stdout */
    bool vendor_layout; /* the path is a root, with a folder and msprof's name for each capture */
};

bool timeline_run(const struct timeline_options *options, struct words paths);

#endif
