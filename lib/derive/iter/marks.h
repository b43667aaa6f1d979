/* Builds iterations, with their reduces and GetNexts, from marks that come in time order. */
#ifndef DERIVE_ITER_MARKS_H
#define DERIVE_ITER_MARKS_H

#include "derive/iter/windows.h"
#include "stream/reorder.h"

/* Zero the struct, and set the first three members. */
struct marks {
    struct reorder *output;
    struct windows *windows;
    int64_t only_model; /* as in iter_options */

    int64_t iterations;
    int64_t unclosed; /* iterations that opened and lost their end */
    int64_t ignored;  /* marks past a limit */

    /* private */
    struct map lanes, last_closes;
};

void marks_add(struct marks *marks, const struct mark *mark);

bool mark_bounds_step(const struct mark *mark);

/* Such a mark belongs to the iteration that it closes, not to one that opens at its time. */
bool mark_closes(const struct mark *mark);

/* Returns the earliest start of an iteration that has not closed yet, or INT64_MAX. */
int64_t marks_earliest_open(const struct marks *marks);

/* Counts what is still open, and frees the private part. */
void marks_finish(struct marks *marks);

#endif
