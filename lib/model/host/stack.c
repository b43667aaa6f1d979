#include "model/host/stack.h"

#include "base/memory.h"

enum { DEPTH_MAX = 256 };

void span_stack_push(struct span_stack *stack, const struct stacked_span *span)
{
    span_stack_advance(stack, span->start_ns);
    /* A span that ends on the tick on which a longer one begins is not around that one. */
    while (stack->depth && stack->spans[stack->depth - 1].end_ns == span->start_ns &&
           stack->spans[stack->depth - 1].start_ns < span->start_ns &&
           span->end_ns > span->start_ns)
        stack->depth--;
    if (stack->depth == DEPTH_MAX)
        stack->depth--;
    if (stack->depth == stack->capacity) {
        stack->capacity = MAX(2 * stack->capacity, 4);
        stack->spans = xrealloc(stack->spans, stack->capacity * sizeof *stack->spans);
    }
    /* Of spans that begin on one tick, the longer is the outer, whichever came first. */
    struct stacked_span *const spans = stack->spans;
    size_t at = stack->depth++;
    for (; at && spans[at - 1].start_ns == span->start_ns && spans[at - 1].end_ns < span->end_ns;
         at--)
        spans[at] = spans[at - 1];
    spans[at] = *span;
    stack->placed = MIN(stack->placed, at);
}
