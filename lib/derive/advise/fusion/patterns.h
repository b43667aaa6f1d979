/* Matches the rows of fusions.def against a sequence of ops. */
#ifndef DERIVE_ADVISE_FUSION_PATTERNS_H
#define DERIVE_ADVISE_FUSION_PATTERNS_H

#include "model/ops/op_class.h"

enum { MATCH_OPS_MAX = 32, FUSIONS_MAX = 64, ELEMENTS_MAX = 16 };

enum fusion_type { FUSED, CONSTANT, ROUND_TRIP };

struct fusion {
    enum fusion_type type;
    const char *name, *replacement, *sequence;
};

/* For one op type: a bit for each element that it fits, by row; and the rows that it can start. */
struct type_fits {
    uint16_t elements[FUSIONS_MAX];
    uint64_t starts;
};

struct sequence_op {
    const struct text *type, *input_dtypes, *output_dtypes, *shapes;
    const struct type_fits *fits;
    enum op_category category;
    int64_t duration_ns, idle_before_ns;
};

struct fusion_match {
    const struct fusion *fusion;
    size_t count;   /* of ops */
    uint32_t stays; /* a bit for each of them that is not replaced */
};

/* The result is valid for the life of the process. */
const struct type_fits *type_fits_of(const struct text *type);

/*
 * Finds the row that matches from the first op on. Give 2 * MATCH_OPS_MAX ops, or all that are
 * left: a match is refused if an earlier row matches from one of its other ops.
 */
bool fusion_find(const struct sequence_op *ops, size_t count, struct fusion_match *match);

#endif
