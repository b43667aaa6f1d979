/* The stretch of a capture that --model-id, --iteration-id and --iteration-count choose. */
#ifndef FRONT_MSPROF_WINDOW_H
#define FRONT_MSPROF_WINDOW_H

#include "front/msprof/commands.h"

/* A zeroed window is the whole capture. */
struct window {
    struct buffer condition; /* for prof-slice */
    int64_t from_ns, to_ns;
};

/* Fails, naming what there is, if the capture lacks the model or one of the iterations. */
bool window_find(struct window *window, const struct site *site, const struct request *request);

/* Adds the stage that cuts it out. */
void window_apply(struct window *window, struct pipeline *pipeline);

void window_free(struct window *window);

#endif
