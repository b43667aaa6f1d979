/* The stretch of a capture that --model-id, --iteration-id and --iteration-count choose. */
#ifndef FRONT_MSPROF_WINDOW_H
#define FRONT_MSPROF_WINDOW_H

#include "front/msprof/commands.h"

/* A zeroed window is the whole capture. */
struct export_window {
    struct buffer condition; /* for prof-slice */
    int64_t from_ns, to_ns;
};

/* Fails, naming what there is, if the capture lacks the model or one of the iterations. */
bool window_find(struct export_window *window, const struct capture_dir *capture_dir,
                 const struct request *request);

/* A pipeline that so far yields the records in it. */
struct pipeline window_pipeline(struct export_window *window,
                                const struct capture_dir *capture_dir);

void window_free(struct export_window *window);

#endif
