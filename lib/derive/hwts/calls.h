/*
 * The open part of the host's call tree: the calls that each thread is currently in. The caller
 * must add records in time order. A zeroed tree is empty and ready to use.
 */
#ifndef DERIVE_HWTS_CALLS_H
#define DERIVE_HWTS_CALLS_H

#include "base/map.h"
#include "base/recycle.h"
#include "stream/record.h"

struct open_call {
    int64_t start_ns, end_ns, connection;
    const struct text *name, *item;
};

struct context_run {
    int64_t first, last;
};

/* A node call, and the records inside it that describe its op. Launches hold counted references. */
struct op_node {
    struct op_node *outer;
    uint32_t references;
    struct open_call call;
    bool has_info;
    bool hides_lost_node; /* another op was described in it, so a call inside it was lost */
    struct op_info info;
    struct tensors tensors;
    struct context_run *contexts;
    size_t context_count;
    struct comm_node *comm; /* null unless it communicates */
};

struct thread_calls {
    struct open_call acl, model, communication; /* the outermost of each level */
    int64_t model_id;
    struct op_node *node; /* the innermost */
    size_t node_depth;
    struct copy_info copy; /* what is left of the latest copy */
};

struct call_tree {
    struct map threads;
    struct thread_calls *last_thread;
    int64_t last_thread_id;
    struct recycler nodes;
    bool is_damaged;
};

static inline bool call_is_around(const struct open_call *call, int64_t time_ns)
{
    return call->name && time_ns <= call->end_ns;
}

/* Returns the thread's open calls at that time. Nodes that have ended are removed. */
struct thread_calls *call_tree_at(struct call_tree *tree, int64_t thread, int64_t time_ns);

/* Takes a call, op_info, tensors, contexts or copy_info record. */
void call_tree_add(struct call_tree *tree, const struct record *record);

void call_tree_release(struct call_tree *tree, struct op_node *node);
void call_tree_free(struct call_tree *tree);

bool node_has_context(const struct op_node *node, int64_t context);

#endif
