/* Most calls launch nothing, so a span gets its place only when a query needs it. */
#include "model/host/places.h"

#include "base/memory.h"
#include "model/host/frames.h"

enum { FORWARD_OPS_KEPT = 1 << 18, MODULE_PATH_MAX = 4096 };

#define FORWARD TEXT("forward")
#define BACKWARD TEXT("backward")
#define OPTIMIZER TEXT("optimizer")

struct forward_op {
    int64_t sequence;
    const struct text *module, *source;
};

static const struct text *either(const struct text *first, const struct text *second)
{
    return first ? first : second;
}

static struct code_place innermost_placed(const struct span_stack *stack)
{
    return stack->placed ? stack->spans[stack->placed - 1].place : (struct code_place){0};
}

static struct code_place place_of_calls(struct span_stack *calls)
{
    for (; calls->placed < calls->depth; calls->placed++) {
        struct stacked_span *const call = &calls->spans[calls->placed];
        struct code_place place = innermost_placed(calls);
        if (call->detail && !place.module)
            place.module = call->detail;
        else if (call->detail && place.module->size + call->detail->size < MODULE_PATH_MAX)
            place.module = text_format("%s/%s", place.module->bytes, call->detail->bytes);
        else if (call->name && frame_is_users(call->name->bytes))
            place.source = call->name;
        else if (frame_starts_backward(call->name))
            place.pass = BACKWARD;
        call->place = place;
    }
    return innermost_placed(calls);
}

static bool is_aten(const struct text *name)
{
    return text_starts_with(name, "aten::");
}

/* Such as npu::npu_rms_norm or c10d::allreduce_, but not torch::autograd::AccumulateGrad. */
static bool is_operator(const struct text *name)
{
    const char *const colon = name ? strpbrk(name->bytes, ":. ") : NULL;
    return colon && colon[0] == ':' && colon[1] == ':' && !strchr(colon + 2, ':');
}

static bool is_of_backward_pass(const struct stacked_span *op)
{
    return op->is_backward || text_starts_with(op->name, "autograd::engine::evaluate_function");
}

static const struct forward_op *find_forward_op(const struct places *places, int64_t sequence)
{
    if (sequence < 0 || !places->forward_ops)
        return NULL;
    const struct forward_op *const op = &places->forward_ops[sequence % FORWARD_OPS_KEPT];
    return op->sequence == sequence ? op : NULL;
}

/* Its module and source are those of the forward op, if one of the ops is a backward op. */
static struct code_place place_of_ops(const struct places *places, struct span_stack *ops)
{
    for (; ops->placed < ops->depth; ops->placed++) {
        struct stacked_span *const op = &ops->spans[ops->placed];
        struct code_place place = innermost_placed(ops);
        if (place.aten_op ? !is_aten(place.aten_op) && is_aten(op->name) : is_operator(op->name))
            place.aten_op = op->name;
        if (is_of_backward_pass(op))
            place.pass = BACKWARD;
        else if (text_starts_with(op->name, "Optimizer."))
            place.pass = OPTIMIZER;
        const struct forward_op *const forward =
            op->is_backward ? find_forward_op(places, op->sequence) : NULL;
        if (forward) {
            place.module = forward->module;
            place.source = forward->source;
        }
        op->place = place;
    }
    return innermost_placed(ops);
}

static const struct text *source_in_stack(struct places *places, const struct span_stack *ops)
{
    const struct text *const stack = ops->depth ? ops->spans[ops->depth - 1].detail : NULL;
    if (stack != places->last_stack) {
        places->last_stack = stack;
        places->last_stack_source = frame_of_user_in(stack);
    }
    return places->last_stack_source;
}

struct code_place places_find(struct places *places, struct thread_stacks *stacks, int64_t time_ns)
{
    if (!stacks || (!stacks->ops.depth && !stacks->calls.depth))
        return (struct code_place){0};
    const struct code_place python = place_of_calls(&stacks->calls);
    struct code_place place = place_of_ops(places, &stacks->ops);
    /* A module that runs inside a backward op is being recomputed. */
    place.source =
        python.module ? either(python.source, place.source) : either(place.source, python.source);
    place.module = either(python.module, place.module);
    place.pass = either(place.pass, either(python.pass, stacks->is_autograd ? BACKWARD : FORWARD));
    if (!place.source && place.pass == BACKWARD && places->forward_thread) {
        span_stack_advance(&places->forward_thread->calls, time_ns);
        place.source = place_of_calls(&places->forward_thread->calls).source;
    }
    if (!place.source && !stacks->calls.depth)
        place.source = source_in_stack(places, &stacks->ops);
    return place;
}

static void note_forward_op(struct places *places, struct thread_stacks *stacks,
                            const struct torch_op *op)
{
    span_stack_advance(&stacks->calls, op->start_ns);
    if (!stacks->calls.depth && !op->stack)
        return;
    const struct code_place place = places_find(places, stacks, op->start_ns);
    if (place.pass != BACKWARD)
        places->forward_thread = stacks;
    else if (!stacks->calls.depth)
        return;
    if (!places->forward_ops)
        places->forward_ops = xcalloc(FORWARD_OPS_KEPT, sizeof *places->forward_ops);
    places->forward_ops[op->sequence % FORWARD_OPS_KEPT] =
        (struct forward_op){op->sequence, place.module, place.source};
}

static struct thread_stacks *stacks_of(struct places *places, int64_t thread)
{
    return map_obtain(&places->threads, (uint64_t)thread, sizeof(struct thread_stacks));
}

void places_add_op(struct places *places, const struct torch_op *op)
{
    struct thread_stacks *const stacks = stacks_of(places, op->thread);
    const struct stacked_span span = {.name = op->name,
                                      .start_ns = op->start_ns,
                                      .end_ns =
                                          add_clamped(op->start_ns, or_else(op->duration_ns, 0)),
                                      .detail = op->stack,
                                      .sequence = op->sequence,
                                      .is_backward = op->is_backward == true};
    if (!stacks->ops.capacity && !stacks->calls.capacity)
        stacks->is_autograd = is_of_backward_pass(&span);
    span_stack_push(&stacks->ops, &span);
    if (op->sequence >= 0 && !span.is_backward)
        note_forward_op(places, stacks, op);
}

void places_add_call(struct places *places, const struct python_call *call)
{
    const struct stacked_span span = {
        .name = call->name,
        .start_ns = call->start_ns,
        .end_ns = add_clamped(call->start_ns, or_else(call->duration_ns, 0)),
        .detail = call->module};
    span_stack_push(&stacks_of(places, call->thread)->calls, &span);
}

struct thread_stacks *places_stacks(struct places *places, int64_t thread, int64_t time_ns)
{
    struct thread_stacks *const stacks = map_get(&places->threads, (uint64_t)thread);
    if (stacks) {
        span_stack_advance(&stacks->ops, time_ns);
        span_stack_advance(&stacks->calls, time_ns);
    }
    return stacks;
}

static void free_stacks(void *stacks)
{
    free(((struct thread_stacks *)stacks)->ops.spans);
    free(((struct thread_stacks *)stacks)->calls.spans);
    free(stacks);
}

void places_free(struct places *places)
{
    map_free(&places->threads, free_stacks);
    free(places->forward_ops);
    *places = (struct places){0};
}
