/*
 * Finds the aten op, module, source line and pass that a thread is in; profpipe-exports(5) has the
 * rules. Records and queries must come in time order. A zeroed struct is ready.
 */
#ifndef MODEL_HOST_PLACES_H
#define MODEL_HOST_PLACES_H

#include "base/map.h"
#include "model/host/stack.h"
#include "stream/record.h"

struct thread_stacks {
    struct span_stack ops, calls;
    bool is_autograd; /* its first op was of the backward pass, so all are */
};

/* All private. */
struct places {
    struct map threads;
    struct thread_stacks *forward_thread; /* of the latest forward op */
    struct forward_op *forward_ops;       /* by sequence number */
    const struct text *last_stack, *last_stack_source;
};

void places_add_op(struct places *places, const struct torch_op *op);
void places_add_call(struct places *places, const struct python_call *call);

/* Returns what is open at that time, or null for a thread that has had no record. */
struct thread_stacks *places_stacks(struct places *places, int64_t thread, int64_t time_ns);

/* `stacks` is what places_stacks() has just returned for that time. */
struct code_place places_find(struct places *places, struct thread_stacks *stacks, int64_t time_ns);

/* Leaves the struct empty and ready. */
void places_free(struct places *places);

#endif
