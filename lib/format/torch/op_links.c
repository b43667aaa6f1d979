#include "format/torch/op_links.h"

#include "base/memory.h"
#include "model/torch.h"

/* A link, and the op that has it. */
struct owned_link {
    const struct text *name;
    int64_t thread;
    struct op_link link;
};

/* An op that has a sequence number. */
struct pass_op {
    const struct text *name;
    int64_t thread, start_ns, end_ns;
    bool is_backward;
};

static void add_op(struct op_links *links, const struct torch_op *op)
{
    sorter_push(&links->events, op->start_ns, op, sizeof *op);
    if (op->sequence < 0 || op->start_ns == ABSENT)
        return;
    const struct pass_op pass = {op->name, op->thread, op->start_ns,
                                 add_clamped(op->start_ns, or_else(op->duration_ns, 0)),
                                 op->is_backward == true};
    sorter_push(&links->passes, op->sequence, &pass, sizeof pass);
}

/* At one time, an op comes before its queue entry, and that before its launch. */
static int by_kind(const void *left, const void *right, void *context)
{
    (void)context;
    const struct record *const a = left, *const b = right;
    return (b->kind == KIND_TORCH_OP) - (a->kind == KIND_TORCH_OP) + (a->kind == KIND_CALL) -
           (b->kind == KIND_CALL);
}

void op_links_add(struct op_links *links, const struct record *record)
{
    links->events.compare = by_kind;
    if (record->kind == KIND_TORCH_OP) {
        add_op(links, as_torch_op(record));
    } else if (record->kind == KIND_TORCH_QUEUE) {
        const struct torch_queue *const queue = as_torch_queue(record);
        sorter_push(&links->events, queue->start_ns, queue, sizeof *queue);
    } else if (record->kind == KIND_CALL) {
        const struct call *const call = as_call(record);
        if (call->connection >= 0 && text_is(call->name, "launch") && text_is(call->level, "node"))
            sorter_push(&links->events, call->start_ns, call, sizeof *call);
    }
}

/* Of the ops with one sequence number, the forward and the backward op that end last are a pair. */
static void link_passes(struct op_links *links)
{
    int64_t pairs = 0;
    for (int64_t sequence = 0, key = 0; sorter_peek(&links->passes, &sequence);) {
        struct pass_op last[2] = {{.end_ns = ABSENT}, {.end_ns = ABSENT}};
        for (const struct pass_op *op; (op = sorter_peek(&links->passes, &key)) && key == sequence;
             sorter_pop(&links->passes)) {
            if (op->end_ns > last[op->is_backward].end_ns)
                last[op->is_backward] = *op;
        }
        if (last[0].end_ns == ABSENT || last[1].end_ns == ABSENT)
            continue;
        for (size_t i = 0; i < COUNT_OF(last); i++) {
            const struct owned_link link = {last[i].name, last[i].thread, {false, pairs}};
            sorter_push(&links->links, last[i].start_ns, &link, sizeof link);
        }
        pairs++;
    }
}

static void link_launch(struct op_links *links, struct torch_sweep *sweep, const struct call *call)
{
    const struct torch_origin origin = torch_sweep_origin(sweep, call->thread, call->start_ns);
    const struct owned_link link = {origin.op, origin.thread, {true, call->connection}};
    if (origin.op)
        sorter_push(&links->links, origin.op_ns, &link, sizeof link);
}

static void link_launches(struct op_links *links)
{
    struct torch_sweep sweep = {0};
    links->ops.cold = true;
    for (const struct record *event; (event = sorter_peek(&links->events, NULL));
         sorter_pop(&links->events)) {
        if (event->kind == KIND_CALL)
            link_launch(links, &sweep, as_call(event));
        else
            torch_sweep_add(&sweep, event);
        if (event->kind == KIND_TORCH_OP)
            *(struct torch_op *)spool_push(&links->ops, sizeof(struct torch_op)) =
                *as_torch_op(event);
    }
    torch_sweep_free(&sweep);
}

static void push_tied(struct op_links *links, struct owned_link link)
{
    memcpy(spool_push(&links->tied, sizeof link), &link, sizeof link);
}

bool op_links_take_op(struct op_links *links, struct torch_op *op)
{
    if (links->events.count) {
        link_passes(links);
        link_launches(links);
    }
    if (!links->ops.count)
        return false;
    *op = *(const struct torch_op *)spool_peek(&links->ops);
    spool_pop(&links->ops);
    while (links->tied.count && links->tied_ns != op->start_ns)
        spool_pop(&links->tied);
    links->tied_ns = op->start_ns;
    int64_t key = 0;
    for (const struct owned_link *link;
         (link = sorter_peek(&links->links, &key)) && key <= op->start_ns;
         sorter_pop(&links->links))
        push_tied(links, *link);
    links->unchecked = links->tied.count;
    return true;
}

bool op_links_take_link(struct op_links *links, const struct torch_op *op, struct op_link *link)
{
    while (links->unchecked) {
        const struct owned_link next = *(const struct owned_link *)spool_peek(&links->tied);
        spool_pop(&links->tied);
        links->unchecked--;
        if (next.thread == op->thread && text_equal(next.name, op->name)) {
            *link = next.link;
            return true;
        }
        push_tied(links, next);
    }
    return false;
}

void op_links_free(struct op_links *links)
{
    sorter_free(&links->events);
    sorter_free(&links->passes);
    sorter_free(&links->links);
    spool_free(&links->ops);
    spool_free(&links->tied);
}
