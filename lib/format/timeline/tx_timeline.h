/* msprof_tx.json: the program's own ranges once more, in a small timeline by themselves. */
#ifndef FORMAT_TIMELINE_TX_TIMELINE_H
#define FORMAT_TIMELINE_TX_TIMELINE_H

#include "format/timeline/tracks/track.h"

/* Zeroed is ready. The file is made with the first range. */
struct tx_timeline {
    struct output output;
    struct trace trace;
    bool is_open;
    void *state;
};

/* Takes a user_range that was just drawn in `whole`, and follows its switches. */
void tx_timeline_draw(struct tx_timeline *tx, const struct trace *whole,
                      const struct vendor_folders *folders, const struct record *range);

/* At the end of each capture. Leaves it zeroed. */
void tx_timeline_close(struct tx_timeline *tx);

#endif
