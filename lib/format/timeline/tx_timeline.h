/* Writes msprof_tx.json: a separate small timeline with a copy of the program's own ranges. */
#ifndef FORMAT_TIMELINE_TX_TIMELINE_H
#define FORMAT_TIMELINE_TX_TIMELINE_H

#include "format/timeline/tracks/track.h"

/* A zeroed struct is ready to use. The file is created with the first range. */
struct tx_timeline {
    struct output output;
    struct trace trace;
    bool is_open;
    void *state;
};

/* Takes a user_range that was just drawn in `whole`, and follows its switches. */
void tx_timeline_draw(struct tx_timeline *tx, const struct trace *whole,
                      const struct vendor_folders *folders, const struct record *range);

/* Call this at the end of each capture. It zeroes the struct. */
void tx_timeline_close(struct tx_timeline *tx);

#endif
