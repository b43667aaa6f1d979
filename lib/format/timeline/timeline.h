/* Draws a stream as a timeline, with every track that it has records for. */
#ifndef FORMAT_TIMELINE_TIMELINE_H
#define FORMAT_TIMELINE_TIMELINE_H

#include "format/timeline/pieces.h"
#include "stream/row_set.h"
#include "stream/stage.h"

/* Chooses what is drawn. */
struct timeline_filter {
    void *state;
    void (*open)(void *state, const struct capture_context *context);
    void (*select)(void *state, struct batch *batch, struct row_set *row_set);
    void (*close)(void *state);
    bool (*finish)(void *state); /* after the last capture, before its files get their names */
};

struct timeline_options {
    bool epoch;                /* see trace.h */
    bool names_ranks;          /* the name of a process includes its rank and device */
    bool perfetto, compresses; /* write protobuf, and compress it */
    const char *path;          /* null is stdout */
    bool for_insight;          /* visualize_data.bin; see chart.h */
    bool torch_layout;         /* see trace.h */
    bool without_torch;        /* only what CANN recorded */
    bool vendor_layout; /* the path is a root, with a folder and msprof's name for each capture */

    /* All optional. */
    const struct split_plan *split; /* the path is a folder for the pieces */
    const struct text *tracks;      /* see track_switches.h */
    const struct timeline_filter *filter;
};

bool timeline_run(const struct timeline_options *options, struct words paths);

#endif
