/*
 * Finds which ops a run's steps contain, and how long the run took. prof-diff needs this when step
 * marks are missing. Steps found from the period of the ops are only a guess: the period may be one
 * layer in one run and a full step in the other.
 */
#ifndef DERIVE_DIFF_STEP_CONTENTS_H
#define DERIVE_DIFF_STEP_CONTENTS_H

#include "model/iteration.h"
#include "stream/stage.h"

/* A zeroed struct is ready for reading. Only the calls of compute ops count. */
struct step_contents {
    int64_t steps; /* over all devices */
    int64_t calls, calls_in_steps;
    struct map calls_by_name; /* of int64_t, in steps; the key is the name's hash */
    struct spool spans;       /* of int64_t: from each device's first op to the end of its last */

    /* private */
    struct counted_steps counted;
    struct map open_spans; /* of the current capture, by device */
};

/* Reads only the headers of frames. */
bool stream_has_steps(struct input *input);

bool step_contents_read(struct step_contents *work, struct input *input);
void step_contents_free(struct step_contents *work);

/* Returns whether the run has steps, and they contain at least half of its calls. */
bool step_contents_covers_run(const struct step_contents *work);

/* Returns whether the two mean steps share over 2/3 of the longer one's calls, by op name. */
bool step_contents_is_alike(const struct step_contents *a, const struct step_contents *b);

/*
 * Returns whether both runs have the same number of steps, with one call in each step. Such steps
 * add no information to the totals.
 */
bool step_contents_is_single_calls(const struct step_contents *a, const struct step_contents *b);

#endif
