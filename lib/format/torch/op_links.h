/*
 * What the PyTorch profiler's database links an op to: the node-level launches that it caused, and
 * its forward or backward op. Add all records first, in any order. Then take each op, and after it
 * its links. A zeroed struct is empty and ready.
 */
#ifndef FORMAT_TORCH_OP_LINKS_H
#define FORMAT_TORCH_OP_LINKS_H

#include "base/spill/sorter.h"
#include "stream/record.h"

struct op_link {
    bool is_launch;
    int64_t number; /* the call's connection, or the number of the pair, from 0 */
};

struct op_links {
    struct sorter events, passes, links;
    struct spool ops;
    struct spool tied; /* the links of all ops that start at `tied_ns` */
    int64_t tied_ns;
    size_t unchecked; /* of those, for the current op */
};

/* Ignores records that it does not need. */
void op_links_add(struct op_links *links, const struct record *record);

/* Ops come in order of start. */
bool op_links_take_op(struct op_links *links, struct torch_op *op);
bool op_links_take_link(struct op_links *links, const struct torch_op *op, struct op_link *link);

void op_links_free(struct op_links *links);

#endif
