/*
 * Implements prof-sort. Each kind of each capture is sorted and paged separately, because the
 * stream keeps no order between kinds, and times are comparable only within a capture.
 */
#ifndef DERIVE_SORT_SORTING_H
#define DERIVE_SORT_SORTING_H

#include "derive/sort/ranking.h"
#include "stream/stage.h"

struct sorting_options {
    struct sort_keys keys; /* none: the stream's own order, with new watermarks */
    struct words kinds;    /* none: all */
    int64_t offset, limit; /* INT64_MAX is no limit */
    bool across;           /* one order for all captures, whose name and rank go into the records */
};

/* Reads the files, or stdin. */
bool sorting_run(const struct sorting_options *options, struct words paths, struct writer *writer);

#endif
