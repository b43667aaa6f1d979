#include "derive/hwts/calls.h"

#include "derive/hwts/comm/comm_calls.h"

enum { NODE_DEPTH_MAX = 64, CONTEXT_RUNS_MAX = 4096, TENSOR_TEXT_MAX = 64 << 10 };

void call_tree_release(struct call_tree *tree, struct op_node *node)
{
    if (!node || --node->references)
        return;
    free(node->contexts);
    comm_node_free(node->comm);
    recycler_give(&tree->nodes, node);
}

static void close_node(struct call_tree *tree, struct thread_calls *thread)
{
    struct op_node *const node = thread->node;
    thread->node = node->outer;
    thread->node_depth--;
    call_tree_release(tree, node);
}

struct thread_calls *call_tree_at(struct call_tree *tree, int64_t thread_id, int64_t time_ns)
{
    if (!tree->last_thread || tree->last_thread_id != thread_id) {
        tree->last_thread =
            map_obtain(&tree->threads, (uint64_t)thread_id, sizeof(struct thread_calls));
        tree->last_thread_id = thread_id;
    }
    struct thread_calls *const thread = tree->last_thread;
    while (thread->node && thread->node->call.end_ns < time_ns)
        close_node(tree, thread);
    return thread;
}

static void open_node(struct call_tree *tree, struct thread_calls *thread,
                      const struct open_call *call)
{
    if (thread->node_depth == NODE_DEPTH_MAX)
        close_node(tree, thread);
    struct op_node *const node = recycler_take(&tree->nodes, sizeof *node);
    node->outer = thread->node;
    node->references = 1;
    node->call = *call;
    node->has_info = node->hides_lost_node = false;
    node->info = op_info_blank;
    node->tensors = tensors_blank;
    node->contexts = NULL;
    node->context_count = 0;
    node->comm = NULL;
    thread->node = node;
    thread->node_depth++;
}

/* Returns false if the call is inside another of its level. */
static bool open_outermost(struct open_call *open, const struct open_call *call)
{
    if (open->name && call->start_ns < open->end_ns)
        return false;
    *open = *call;
    return true;
}

static void add_call(struct call_tree *tree, const struct call *record)
{
    if (record->duration_ns <= 0 || !record->name)
        return;
    struct thread_calls *const thread = call_tree_at(tree, record->thread, record->start_ns);
    const struct open_call call = {record->start_ns,
                                   add_clamped(record->start_ns, record->duration_ns),
                                   record->connection, record->name, record->item};
    if (text_is(record->level, "acl"))
        open_outermost(&thread->acl, &call);
    else if (text_is(record->level, "node"))
        open_node(tree, thread, &call);
    else if (text_is(record->level, "communication"))
        open_outermost(&thread->communication, &call);
    else if (text_is(record->level, "model") && open_outermost(&thread->model, &call) &&
             !parse_int(text_or(record->item, ""), &thread->model_id))
        thread->model_id = ABSENT;
}

static void add_info(const struct call_tree *tree, struct op_node *node, const struct op_info *info)
{
    node->hides_lost_node |= tree->is_damaged && info->name && node->call.item &&
                             !text_equal(info->name, node->call.item);
    const struct text *const attributes =
        info->attributes ? info->attributes : node->info.attributes;
    if (info->task_type) {
        node->info = *info;
        node->has_info = true;
    }
    node->info.attributes = attributes;
}

static void append_tensors(const struct text **list, const struct text *more)
{
    static struct buffer joined;
    if (!*list || !more) {
        *list = *list ? *list : more;
    } else if ((*list)->size + more->size < TENSOR_TEXT_MAX) {
        joined.size = 0;
        buffer_add_text(&joined, *list);
        buffer_add_char(&joined, ';');
        buffer_add_text(&joined, more);
        *list = text_of_buffer(&joined);
    } else if (!text_ends_with(*list, ";...")) {
        *list = text_format("%.*s;...", TENSOR_TEXT_MAX, (*list)->bytes);
    }
}

static void add_tensors(struct op_node *node, const struct tensors *more)
{
    struct tensors *const all = &node->tensors;
    if (all->start_ns != more->start_ns) /* a new description, not the rest of a long one */
        *all = tensors_blank;
    all->start_ns = more->start_ns;
    append_tensors(&all->input_shapes, more->input_shapes);
    append_tensors(&all->input_dtypes, more->input_dtypes);
    append_tensors(&all->input_formats, more->input_formats);
    append_tensors(&all->output_shapes, more->output_shapes);
    append_tensors(&all->output_dtypes, more->output_dtypes);
    append_tensors(&all->output_formats, more->output_formats);
}

static void add_contexts(struct op_node *node, const struct contexts *run)
{
    if (text_is(run->level, "node") && node->context_count < CONTEXT_RUNS_MAX)
        *APPEND(node->contexts, node->context_count) = (struct context_run){run->first, run->last};
}

void call_tree_add(struct call_tree *tree, const struct record *record)
{
    struct op_node *node = NULL;
    switch (record->kind) {
    case KIND_CALL:
        add_call(tree, as_call(record));
        break;
    case KIND_OP_INFO:
        if ((node = call_tree_at(tree, as_op_info(record)->thread, as_op_info(record)->start_ns)
                        ->node))
            add_info(tree, node, as_op_info(record));
        break;
    case KIND_TENSORS:
        if ((node = call_tree_at(tree, as_tensors(record)->thread, as_tensors(record)->start_ns)
                        ->node))
            add_tensors(node, as_tensors(record));
        break;
    case KIND_CONTEXTS:
        if ((node = call_tree_at(tree, as_contexts(record)->thread, as_contexts(record)->start_ns)
                        ->node))
            add_contexts(node, as_contexts(record));
        break;
    case KIND_COPY_INFO:
        call_tree_at(tree, as_copy_info(record)->thread, as_copy_info(record)->start_ns)->copy =
            *as_copy_info(record);
        break;
    default:
        break;
    }
}

void call_tree_free(struct call_tree *tree)
{
    struct thread_calls *thread;
    MAP_EACH (thread, &tree->threads) {
        while (thread->node)
            close_node(tree, thread);
    }
    map_free(&tree->threads, free);
    recycler_free(&tree->nodes);
    *tree = (struct call_tree){0};
}

bool node_has_context(const struct op_node *node, int64_t context)
{
    for (size_t i = 0; i < node->context_count; i++) {
        if (node->contexts[i].first <= context && context <= node->contexts[i].last)
            return true;
    }
    return false;
}
