/* Finds iterations, and sets the iteration number on every timed record. */
#ifndef DERIVE_ITER_ITER_H
#define DERIVE_ITER_ITER_H

#include <regex.h>

#include "stream/stage.h"

struct iter_options {
    int64_t model;        /* the only one whose marks count, STEP_MODEL, or ABSENT for all */
    const char *anchor;   /* in place of marks: an op, or op type, that opens each iteration */
    const regex_t *range; /* in place of marks: the names of the ranges that are steps */
    bool finds_period;    /* in place of marks: whatever repeats */
    bool falls_back;      /* where marks give no iteration: what repeats, if it looks like a step */
    bool quiet;           /* no note about a capture without marks, or the source of its steps */
};

/* The caller must free() the stage's state. */
struct stage iter_stage(struct writer *writer, const struct iter_options *options);

#endif
