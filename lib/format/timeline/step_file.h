/* Writes msprof's step_trace_*.json: a separate copy of the Step Trace lanes of one capture. */
#ifndef FORMAT_TIMELINE_STEP_FILE_H
#define FORMAT_TIMELINE_STEP_FILE_H

#include "format/timeline/tracks/track.h"

/* Start with a zeroed struct. No file is created for a capture without iterations. */
struct step_file {
    struct output output;
    struct trace trace;
    bool is_open;
};

/* Draws the record as the track drew it on `timeline`, if the track is part of the Step Trace. */
void step_file_draw(struct step_file *file, const struct vendor_folders *folders,
                    const struct trace *timeline, const struct track *track,
                    const struct record *record);

void step_file_end_capture(struct step_file *file);

/* Gives the file its final name, and zeroes the struct. */
void step_file_close(struct step_file *file);

#endif
