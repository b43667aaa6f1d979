/*
 * The PyTorch ops or the Python calls that are open on one thread. Push them in order of start.
 * A zeroed stack is empty and ready.
 */
#ifndef MODEL_HOST_STACK_H
#define MODEL_HOST_STACK_H

#include "base/text.h"

/* Where in the user's program something happens, as in the fields of a task. */
struct code_place {
    const struct text *aten_op, *module, *source, *pass;
};

struct stacked_span {
    const struct text *name;
    int64_t start_ns, end_ns;
    const struct text *detail; /* the `module` of a call, or the `stack` of an op */
    int64_t sequence;
    bool is_backward;
    struct code_place place; /* for the user of the stack */
};

struct span_stack {
    struct stacked_span *spans; /* the innermost last */
    size_t depth, capacity;
    size_t placed; /* so many spans have their `place`; the stack only ever lowers this */
};

/* Closes the spans that ended before that time. */
static inline void span_stack_advance(struct span_stack *stack, int64_t time_ns)
{
    while (stack->depth && stack->spans[stack->depth - 1].end_ns < time_ns)
        stack->depth--;
    if (stack->placed > stack->depth)
        stack->placed = stack->depth;
}

/* At a depth of 256, the span replaces the innermost one. */
void span_stack_push(struct span_stack *stack, const struct stacked_span *span);

#endif
