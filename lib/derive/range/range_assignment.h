/*
 * Implements prof-range: sets `range` on tasks and communication ops to where they were launched.
 */
#ifndef DERIVE_RANGE_RANGE_ASSIGNMENT_H
#define DERIVE_RANGE_RANGE_ASSIGNMENT_H

#include <regex.h>

#include "stream/stage.h"

struct range_assignment_options {
    const char *kind;     /* of the ranges: any with a name, a start and a duration */
    const regex_t *match; /* for their names; or null */
    bool wants_outermost;
};

/* Reads the files, or stdin. Fails if there is no such range in any capture. */
bool range_assignment_run(const struct range_assignment_options *options, struct words paths,
                          struct writer *writer);

#endif
