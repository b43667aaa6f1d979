#include "format/timeline/step_file.h"

#include <stdlib.h>

void step_file_draw(struct step_file *file, const struct vendor_folders *folders,
                    const struct trace *timeline, const struct track *track,
                    const struct record *record)
{
    if (track != &iterations_track && track != &reduces_track && track != &get_nexts_track)
        return;
    if (!file->trace.output) {
        char *const path = vendor_output_path(folders, "step_trace", "json");
        file->is_open = output_open(&file->output, path);
        free(path);
        file->trace =
            (struct trace){.output = &file->output, .epoch = timeline->epoch, .origin_ns = ABSENT};
        trace_begin_capture(&file->trace, timeline->context, NULL, false);
    }
    if (file->is_open)
        track->draw(&file->trace, NULL, record);
}

void step_file_end_capture(struct step_file *file)
{
    if (file->trace.output)
        trace_end_capture(&file->trace);
}

void step_file_close(struct step_file *file)
{
    if (file->trace.output)
        trace_close(&file->trace);
    if (file->is_open)
        output_close(&file->output);
    buffer_free(&file->output.buffer);
    *file = (struct step_file){0};
}
