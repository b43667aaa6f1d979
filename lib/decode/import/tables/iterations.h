/*
 * The iterations that tables state: step_trace in full, and op_summary by the Infer ID of each op.
 * They are gathered in any order. The first leave as iteration records, the second as marks.
 */
#ifndef DECODE_IMPORT_TABLES_ITERATIONS_H
#define DECODE_IMPORT_TABLES_ITERATIONS_H

#include "base/spill/sorter.h"

enum { STATED_REDUCES_MAX = 256 };

/* Times are on the tables' clock. What a table does not say is ABSENT. */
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
    bool ops_report; /* in single-op mode all ops have one number, which says nothing */
};

struct import;

void iterations_add(struct stated_iterations *iterations, const struct stated_iteration *part);

/* Puts their records. If the ops state iterations, those without an op were not exported. */
void iterations_put(struct stated_iterations *iterations, struct import *import);

#endif
