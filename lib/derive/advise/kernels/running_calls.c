#include "derive/advise/kernels/running_calls.h"

#include "base/memory.h"

/* Takes the time that `other` ran beside `one` out of the time that `one` ran alone. */
static void share_time(struct running_call *one, const struct kernel_call *other)
{
    const int64_t from = MAX(one->shared_until_ns, other->start_ns);
    const int64_t to = MIN(one->call.end_ns, other->end_ns);
    if (to <= from)
        return;
    one->call.alone_ns = fmax(one->call.alone_ns - ((double)to - (double)from), 0);
    one->shared_until_ns = to;
}

/* A stream runs one task at a time. Only the subtasks of one task may overlap. */
static bool overruns(const struct kernel_call *earlier, const struct kernel_call *later)
{
    return earlier->stream != ABSENT && earlier->stream == later->stream &&
           earlier->task != later->task && earlier->start_ns < later->start_ns &&
           later->end_ns < earlier->end_ns;
}

static void compare(struct running_call *earlier, struct running_call *later)
{
    struct kernel_call *const first = &earlier->call, *const second = &later->call;
    first->overruns |= overruns(first, second);
    if (first->overruns)
        return;
    if (first->is_on_ai_cpu != second->is_on_ai_cpu && first->op_name &&
        text_equal(first->op_name, second->op_name))
        first->has_partner = second->has_partner = true;
    /* The AI CPU leaves the cores free. Of two ops on it, the earlier keeps the common time. */
    if (!second->is_on_ai_cpu)
        share_time(earlier, second);
    if (!first->is_on_ai_cpu || second->is_on_ai_cpu)
        share_time(later, first);
}

/* With a gap that is shorter than the call itself. */
static bool repeats(const struct kernel_call *previous, const struct kernel_call *call)
{
    return text_equal(previous->name, call->name) && previous->end_ns <= call->start_ns &&
           (double)call->start_ns - (double)previous->end_ns < call->time_ns;
}

void running_calls_add(struct running_calls *running, const struct kernel_call *call,
                       kernel_call_sink *sink, void *state)
{
    struct running_call *const added = &running->items[running->count];
    added->call = *call;
    added->shared_until_ns = call->start_ns;
    added->call.repeats = running->count && repeats(&added[-1].call, call);
    size_t kept = 0;
    for (size_t i = 0; i < running->count; i++) {
        struct running_call *const one = &running->items[i];
        if (one->call.end_ns <= call->start_ns || one->call.start_ns > call->start_ns ||
            (i == 0 && running->count == RUNNING_CALLS_MAX)) {
            sink(state, &one->call);
        } else {
            compare(one, added);
            running->items[kept++] = *one;
        }
    }
    running->items[kept] = *added;
    running->count = kept + 1;
}

void running_calls_finish(struct running_calls *running, kernel_call_sink *sink, void *state)
{
    for (size_t i = 0; i < running->count; i++)
        sink(state, &running->items[i].call);
    running->count = 0;
}
