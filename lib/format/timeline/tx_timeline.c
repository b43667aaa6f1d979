#include "format/timeline/tx_timeline.h"

#include "base/memory.h"

void tx_timeline_draw(struct tx_timeline *tx, const struct trace *whole,
                      const struct vendor_folders *folders, const struct record *range)
{
    if (!tx->state) {
        char *const path = vendor_output_path(folders, "msprof_tx", "json");
        tx->is_open = output_open(&tx->output, path);
        free(path);
        tx->state = xcalloc(1, user_ranges_track.state_size);
        tx->trace = (struct trace){
            .output = &tx->output, .epoch = whole->epoch, .origin_ns = whole->origin_ns};
        trace_begin_capture(&tx->trace, whole->context, whole->tracks, whole->is_cut);
    }
    tx->trace.part = whole->part;
    user_ranges_track.draw(&tx->trace, tx->state, range);
}

void tx_timeline_close(struct tx_timeline *tx)
{
    if (!tx->state)
        return;
    trace_end_capture(&tx->trace);
    trace_close(&tx->trace);
    if (tx->is_open)
        output_close(&tx->output);
    buffer_free(&tx->output.buffer);
    free(tx->state);
    *tx = (struct tx_timeline){0};
}
