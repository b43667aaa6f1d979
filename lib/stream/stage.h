/*
 * The loop of every filter and sink. It reads streams, checks that they are complete, passes damage
 * and context records to the writer, and calls the stage:
 *
 *     ( open  ( batch | watermark )*  close )*
 *
 * This happens once for each capture. Records that come without a capture get a blank one. After a
 * failure, `close` is still called, so that the stage can free its state.
 */
#ifndef STREAM_STAGE_H
#define STREAM_STAGE_H

#include "base/words.h"
#include "stream/capture_context.h"
#include "stream/writer.h"

/* Only `batch` is required. Without `watermark`, watermarks go on to the writer. */
struct stage {
    void *state;
    struct writer *writer; /* null for a sink */
    /*
     * A program's name: captures that it has already worked on are passed on untouched. But it
     * works again if it `has_flags` that change its results, or if its results are outdated
     * (see capture_stages.h). It then moves to the end of the capture's stages.
     */
    const char *once;
    bool has_flags;
    bool reads_again;      /* it gets those captures too, and asks stage_is_done() */
    const char *done_note; /* printed for each capture that is passed on */

    void (*open)(void *state, const struct capture_context *context); /* valid until close */
    void (*batch)(void *state, struct batch *batch);
    void (*watermark)(void *state, int64_t time_ns);
    void (*close)(void *state);
    /* If set, gets the context records instead of the writer; they come before `open`. */
    void (*context)(void *state, const struct record *record);
};

/* Whether the capture has the results of `once`, and they are still valid. */
bool stage_is_done(const struct stage *stage, const struct capture_context *context);

/* Reads the files, or stdin if there are none. */
bool stage_run(const struct stage *stage, struct words paths);
bool stage_run_input(const struct stage *stage, struct input *input);

/*
 * For stages that need tasks. If the batch shows that prof-hwts has not run, it fails and says so.
 */
bool require_joined(const struct batch *batch);

/* For stages that rely on order. Start each capture with order_reset(). */
struct order {
    int64_t watermark;
    int64_t latest[KINDS_MAX];
};

void order_reset(struct order *order);

/*
 * Returns the batch's records. If they are out of order, it returns none and fails with a message
 * that names prof-sort.
 */
const struct rows *rows_in_order(struct order *order, struct batch *batch);

#endif
