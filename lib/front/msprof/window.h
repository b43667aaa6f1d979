/* The part of a capture that --model-id, --iteration-id and --iteration-count select. */
#ifndef FRONT_MSPROF_WINDOW_H
#define FRONT_MSPROF_WINDOW_H

#include "front/msprof/commands.h"

/* A zeroed window selects all of the capture. */
struct export_window {
    struct buffer condition; /* for prof-slice */
    int64_t from_ns, to_ns;
};

/* Fails if the capture lacks the model or an iteration. The message lists what the capture has. */
bool window_find(struct export_window *window, const struct capture_dir *capture_dir,
                 const struct request *request);

/* Starts a pipeline that yields the records in the window. */
struct pipeline window_pipeline(struct export_window *window,
                                const struct capture_dir *capture_dir);

void window_free(struct export_window *window);

#endif
