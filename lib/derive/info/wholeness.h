/* The rules by which a capture, and a job of many, is whole or not. */
#ifndef DERIVE_INFO_WHOLENESS_H
#define DERIVE_INFO_WHOLENESS_H

#include "model/overview.h"

/* What is known beside the overview. */
struct evidence {
    struct join join;
    int64_t nameless_ops;
    int64_t unlaunched_kernels; /* tasks that ran on a core, and that the host has no record of */
};

/* Notes of one code become one flaw. */
void wholeness_take_note(struct overview *overview, const struct note *note);

/* Adds the other flaws, and completes `health`, whose counts must be there. */
void wholeness_judge(struct overview *overview, const struct evidence *evidence);

/* The ranks that have been seen. A zeroed one is ready. */
struct roll_call {
    int64_t *ranks;
    size_t count;
    int64_t largest_group; /* of ranks that communicate */
};

void roll_call_add(struct roll_call *call, const struct overview *capture);

/* Adds flaws for ranks that are missing or repeated, and frees the roll call. */
void roll_call_finish(struct roll_call *call, struct overview *job);

#endif
