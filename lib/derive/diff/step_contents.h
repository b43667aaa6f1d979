/*
 * What prof-diff needs to know where marks are missing: which ops a run's steps hold, and how long
 * the run took. Steps from the period of the ops are only a guess: one run's period may be a layer
 * and the other's a whole step.
 */
#ifndef DERIVE_DIFF_STEP_CONTENTS_H
#define DERIVE_DIFF_STEP_CONTENTS_H

#include "model/iteration.h"
#include "stream/stage.h"

/* Zeroed, it is ready to read. The calls are those of compute ops. */
struct step_contents {
    int64_t steps; /* over all devices */
    int64_t calls, calls_in_steps;
    struct map calls_by_name; /* of int64_t, in steps; the key is the name's hash */
    struct spool spans;       /* of int64_t: from each device's first op to the end of its last */

    /* private */
    struct counted_steps counted;
    struct map open_spans; /* of the capture at hand, by device */
};

/* Reads only the headers of frames. */
bool stream_has_steps(struct input *input);

bool step_contents_read(struct step_contents *work, struct input *input);
void step_contents_free(struct step_contents *work);

/* It has steps, and they hold at least half of its calls. */
bool step_contents_covers_run(const struct step_contents *work);

/* The mean steps have over two thirds of the longer one's calls in common, by name. */
bool step_contents_is_alike(const struct step_contents *a, const struct step_contents *b);

/* Both have equally many steps of one call each, which tell no more than the totals. */
bool step_contents_is_single_calls(const struct step_contents *a, const struct step_contents *b);

#endif
