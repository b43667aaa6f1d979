#include "derive/hwts/comm/comm_calls.h"

enum { INFOS_MAX = 1 << 16 }; /* a context's number has 16 bits */

struct comm_node *comm_node_of(struct op_node *node)
{
    if (!node->comm) {
        node->comm = xmalloc(sizeof *node->comm);
        *node->comm = (struct comm_node){.info = comm_op_info_blank, .index = ABSENT};
    }
    return node->comm;
}

void comm_node_free(struct comm_node *comm)
{
    for (struct comm_call *call; comm && (call = comm->latest);) {
        comm->latest = call->earlier;
        free(call->infos);
        free(call);
    }
    free(comm);
}

static void open_call(struct call_tree *tree, const struct call *record)
{
    const struct thread_calls *const thread = call_tree_at(tree, record->thread, record->start_ns);
    if (!thread->node || thread->communication.start_ns != record->start_ns)
        return;
    struct comm_node *const comm = comm_node_of(thread->node);
    struct comm_call *const call = xmalloc(sizeof *call);
    *call = (struct comm_call){.earlier = comm->latest,
                               .item = record->name,
                               .is_master = text_is(record->category, "master")};
    comm->latest = call;
}

static struct comm_call *call_around(struct call_tree *tree, int64_t thread_id, int64_t time_ns)
{
    const struct thread_calls *const thread = call_tree_at(tree, thread_id, time_ns);
    if (!thread->node || !thread->node->comm || !call_is_around(&thread->communication, time_ns))
        return NULL;
    return thread->node->comm->latest;
}

static void add_contexts(struct call_tree *tree, const struct contexts *range)
{
    struct comm_call *const call = call_around(tree, range->thread, range->start_ns);
    if (!call)
        return;
    call->contexts.first =
        call->has_contexts ? MIN(call->contexts.first, range->first) : range->first;
    call->contexts.last = call->has_contexts ? MAX(call->contexts.last, range->last) : range->last;
    call->has_contexts = true;
}

static void add_task_info(struct call_tree *tree, const struct comm_info *info)
{
    struct comm_call *const call = call_around(tree, info->thread, info->start_ns);
    if (call && call->info_count < INFOS_MAX)
        *APPEND(call->infos, call->info_count) = *info;
}

static void add_op_info(struct call_tree *tree, const struct comm_op_info *info)
{
    struct op_node *const node = call_tree_at(tree, info->thread, info->start_ns)->node;
    if (node)
        comm_node_of(node)->info = *info;
}

void comm_calls_add(struct call_tree *tree, const struct record *record)
{
    if (record->kind == KIND_CALL && text_is(as_call(record)->level, "communication"))
        open_call(tree, as_call(record));
    else if (record->kind == KIND_CONTEXTS && text_is(as_contexts(record)->level, "communication"))
        add_contexts(tree, as_contexts(record));
    else if (record->kind == KIND_COMM_INFO && as_comm_info(record)->stream == ABSENT)
        add_task_info(tree, as_comm_info(record));
    else if (record->kind == KIND_COMM_OP_INFO)
        add_op_info(tree, as_comm_op_info(record));
}

const struct comm_info *comm_call_info(const struct comm_call *call, int64_t context)
{
    /* As a rule they come in the order of their contexts, from 0. */
    if ((uint64_t)context < call->info_count && call->infos[context].context == context)
        return &call->infos[context];
    for (size_t i = call->info_count; i-- > 0;) {
        if (call->infos[i].context == context)
            return &call->infos[i];
    }
    return &comm_info_blank;
}

bool comm_call_covers(const struct comm_call *call, int64_t context)
{
    if (call->has_contexts)
        return call->contexts.first <= context && context <= call->contexts.last;
    return call->info_count ? comm_call_info(call, context) != &comm_info_blank : context == ABSENT;
}
