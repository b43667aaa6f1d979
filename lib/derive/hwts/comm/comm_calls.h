/*
 * The host's side of communication. A node call is the op; each communication call inside it
 * launches one task, or one FFTS+ task whose contexts are the tasks.
 */
#ifndef DERIVE_HWTS_COMM_COMM_CALLS_H
#define DERIVE_HWTS_COMM_COMM_CALLS_H

#include "derive/hwts/calls.h"

struct comm_call {
    struct comm_call *earlier;
    const struct text *item;
    bool is_master, has_contexts;
    struct context_run contexts;
    struct comm_info *infos;
    size_t info_count;
};

/* The extra data of a node that communicates. The node owns it. */
struct comm_node {
    struct comm_op_info info;
    struct comm_call *latest;
    int64_t launches; /* those that a run has to see end */
    int64_t index;    /* among the ops of its group; ABSENT until it runs */
    int64_t runs_begun;
    struct comm_run *runs; /* the open ones, newest first */
};

/* Takes any host record, after call_tree_add(). */
void comm_calls_add(struct call_tree *tree, const struct record *record);

/* Returns the node's communication data, and creates it if needed. */
struct comm_node *comm_node_of(struct op_node *node);
void comm_node_free(struct comm_node *comm);

/* Returns whether the call's launch covers the task of that context. */
bool comm_call_covers(const struct comm_call *call, int64_t context);

/* Returns the host's description of that task, or a blank record if there is none. */
const struct comm_info *comm_call_info(const struct comm_call *call, int64_t context);

#endif
