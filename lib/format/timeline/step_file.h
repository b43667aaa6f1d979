/* msprof's step_trace_*.json: the Step Trace lanes of one capture, once more in a file of their
 * own. */
#ifndef FORMAT_TIMELINE_STEP_FILE_H
#define FORMAT_TIMELINE_STEP_FILE_H

#include "format/timeline/tracks/track.h"

/* Zeroed. No file is made for a capture without iterations. */
struct step_file {
    struct output output;
    struct trace trace;
    bool is_open;
};

/* Draws the record as the track did on `timeline`, if that is one of the Step Trace. */
void step_file_draw(struct step_file *file, const struct vendor_folders *folders,
                    const struct trace *timeline, const struct track *track,
                    const struct record *record);

void step_file_end_capture(struct step_file *file);

/* Gives the file its name, and leaves the struct zeroed. */
void step_file_close(struct step_file *file);

#endif
