#include "derive/overlap/idle/long_calls.h"

#include "derive/overlap/cover.h"
#include "model/host/frames.h"

static int64_t time_within(const struct host_span *call, struct time_range interval)
{
    return time_until(MAX(call->time_range.start_ns, interval.start_ns),
                      MIN(call->time_range.end_ns, interval.end_ns));
}

static int64_t length_of(const struct host_span *call)
{
    return time_until(call->time_range.start_ns, call->time_range.end_ns);
}

/* Drops the calls that are of no more use, or else the shortest. */
static void make_room(struct long_calls *calls, int64_t since_ns)
{
    size_t kept = 0, shortest = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->calls[i].time_range.end_ns <= since_ns)
            continue;
        calls->calls[kept] = calls->calls[i];
        if (length_of(&calls->calls[kept]) < length_of(&calls->calls[shortest]))
            shortest = kept;
        kept++;
    }
    if (kept == LONG_CALLS_MAX)
        calls->calls[shortest] = calls->calls[--kept];
    calls->count = kept;
}

void long_calls_add(struct long_calls *calls, int64_t since_ns, const struct host_span *call)
{
    if (!calls->calls)
        calls->calls = xmalloc(LONG_CALLS_MAX * sizeof *calls->calls);
    /* Before the first op, `since_ns` is not known. */
    make_room(calls, since_ns == INT64_MAX ? INT64_MIN : since_ns);
    calls->calls[calls->count++] = *call;
}

const struct text *long_calls_find(const struct long_calls *calls, struct time_range interval,
                                   int64_t least_ns, int64_t *covered_ns)
{
    const struct host_span *user = NULL, *callee = NULL;
    for (size_t i = 0; i < calls->count; i++) {
        const struct host_span *const call = &calls->calls[i];
        if (time_within(call, interval) >= least_ns &&
            (!user || length_of(call) <= length_of(user)) && frame_is_users(call->name->bytes))
            user = call;
    }
    if (!user)
        return NULL;
    for (size_t i = 0; i < calls->count; i++) {
        const struct host_span *const call = &calls->calls[i];
        if (call->thread == user->thread && time_within(call, interval) >= least_ns &&
            length_of(call) < length_of(user) && (!callee || length_of(call) > length_of(callee)))
            callee = call;
    }
    *covered_ns = time_within(callee ? callee : user, interval);
    return callee ? text_format("%.500s > %.500s", user->name->bytes,
                                frame_without_address(callee->name)->bytes)
                  : user->name;
}

void long_calls_free(struct long_calls *calls)
{
    free(calls->calls);
    *calls = (struct long_calls){0};
}
