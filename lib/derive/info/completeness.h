/* The rules that decide whether a capture, or a job of many captures, is complete. */
#ifndef DERIVE_INFO_COMPLETENESS_H
#define DERIVE_INFO_COMPLETENESS_H

#include "model/overview.h"

/* Facts that the check needs in addition to the overview. */
struct evidence {
    struct join join;
    int64_t nameless_ops;
    int64_t unlaunched_kernels; /* tasks that ran on a core, and that the host has no record of */
};

/* All notes with the same code become one flaw. */
void completeness_take_note(struct overview *overview, const struct note *note);

/* Adds the other flaws and completes `health`. The counts in `health` must already be set. */
void completeness_check(struct overview *overview, const struct evidence *evidence);

/* The ranks that have been seen. A zeroed set is ready to use. */
struct rank_set {
    int64_t *ranks;
    size_t count;
    int64_t largest_group; /* of ranks that communicate */
};

void rank_set_add(struct rank_set *call, const struct overview *capture);

/* Adds flaws for ranks that are missing or repeated, and frees the set. */
void rank_set_finish(struct rank_set *call, struct overview *job);

#endif
