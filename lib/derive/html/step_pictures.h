/*
 * Makes the pictures of a typical and of the slowest step. Which steps these are is known only at
 * the end of a capture, so its events wait in a spool. A zeroed struct is empty and ready to use.
 */
#ifndef DERIVE_HTML_STEP_PICTURES_H
#define DERIVE_HTML_STEP_PICTURES_H

#include "base/spill/spool.h"
#include "model/report/step_picture.h"
#include "stream/record.h"

struct picture_events {
    struct spool events, steps;
    size_t phase_count;
    struct slowest_step {
        struct breakdown step;
        bool is_in_this_capture;
    } slowest[PICTURE_PHASES];
};

/* Takes a task, comm_op, gap, call, torch_op or breakdown. */
void picture_events_add(struct picture_events *events, const struct record *record);

/* Replaces the pictures of each phase whose slowest step is in this capture. Empties the spools. */
void picture_events_close_capture(struct picture_events *events, const struct capture *capture,
                                  struct phase_pictures pictures[PICTURE_PHASES]);

#endif
