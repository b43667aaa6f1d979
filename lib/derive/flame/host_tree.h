/*
 * Nests the Python calls, PyTorch ops and CANN calls of each thread into frames. It takes the
 * records of one capture in any order, and they may spill. A zeroed struct is empty and ready.
 */
#ifndef DERIVE_FLAME_HOST_TREE_H
#define DERIVE_FLAME_HOST_TREE_H

#include "base/spill/sorter.h"
#include "model/flame_tree.h"
#include "stream/record.h"

/* All private. */
struct host_tree {
    struct sorter spans, work;
};

/* Takes a python_call, a torch_op or a call. */
void host_tree_add_span(struct host_tree *host, const struct record *record);

/* Adds a weight under the frames that are open on that thread at that time. */
void host_tree_add_work(struct host_tree *host, const struct text *name, int64_t thread,
                        int64_t time_ns, int64_t weight);

/* Adds the frames under `top`, and leaves the struct empty. */
void host_tree_finish(struct host_tree *host, struct flame_tree *tree, struct flame_frame *top,
                      bool weighs_host_time);

#endif
