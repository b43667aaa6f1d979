/*
 * The iterations that tables state. step_trace gives them in full, and they are written as
 * iteration records. op_summary gives the Infer ID of each op, and those iterations are written as
 * marks. They may be added in any order.
 */
#ifndef DECODE_IMPORT_TABLES_ITERATIONS_H
#define DECODE_IMPORT_TABLES_ITERATIONS_H

#include "base/spill/sorter.h"

enum { STATED_REDUCES_MAX = 256 };

/* Times are on the tables' clock. Values that a table does not give are ABSENT. */
struct stated_iteration {
    int64_t device, model, number;
    int64_t start_ns, end_ns, forward_ns, backward_ns, data_aug_ns;
    bool is_one_op; /* the times are those of an op in it */
    uint32_t reduce_count;
    struct {
        int64_t start_ns, duration_ns;
    } reduces[STATED_REDUCES_MAX];
};

/* A zeroed one is empty and ready. */
struct stated_iterations {
    struct sorter parts;
    int64_t op_number; /* of the first op that has one */
    bool has_ops;
    bool ops_have_iterations; /* false in single-op mode: all ops have the same number */
};

struct import;

void iterations_add(struct stated_iterations *iterations, const struct stated_iteration *part);

/* Writes the records. If the ops state iterations, an iteration with no op was not exported. */
void iterations_put(struct stated_iterations *iterations, struct import *import);

#endif
