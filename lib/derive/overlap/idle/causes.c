#include "derive/overlap/idle/causes.h"

enum {
    STALL_NS = 100000,        /* a device needs a few microseconds between two queued ops */
    BETWEEN_OPS_NS = 1000000, /* a program that only calls ops needs less between two of them */
    SLOW_OP_NS = 5000000,     /* a framework needs less to dispatch an op that it has compiled */
    PAUSE_NS = 50000000,      /* the least one-time pause without a record of what the host did */
    SEEN_OPS_MAX = 1 << 16,   /* past this, no launch counts as a first one */
};

static const struct idle_cause host_causes[HOST_OP] = {
    [HOST_GC] = {"late_host", "gc", false},
    [HOST_COMPILATION] = {"late_host", "compilation", true},
    [HOST_DATA_LOADER] = {"late_host", "data_loader", true},
    [HOST_SYNCHRONIZE] = {"synchronization", "synchronize", true},
    [HOST_BLOCKING_COPY] = {"synchronization", "blocking_copy", true},
    [HOST_ALLOCATION] = {"late_host", "allocation", false},
    [HOST_TASK_QUEUE] = {"late_host", "task_queue", false},
    [HOST_OPTIMIZER] = {"late_host", "optimizer", true},
};
static const struct idle_cause dispatch = {"late_host", "dispatch", false};
static const struct idle_cause slow_op = {"late_host", "slow_op", true};
static const struct idle_cause python = {"late_host", "python", true};
static const struct idle_cause untraced = {"late_host", "untraced", false};
static const struct idle_cause stream_wait = {"synchronization", "stream_wait", false};
static const struct idle_cause copy_task = {"copy", "copy_task", false};
static const struct idle_cause stall = {"device_stall", "stall", false};
static const struct idle_cause between_ops = {"device_stall", "between_ops", false};
static const struct idle_cause no_launch_time = {"unknown", "no_launch_time", false};

/* An idle interval, and the time of it that has no cause yet. */
struct division {
    struct idle_causes *causes;
    struct time_range idle;
    int64_t left_ns;
    bool is_first_launch, is_pause;
};

static int64_t idle_since(const struct idle_causes *causes)
{
    return causes->has_worked ? causes->busy_until_ns : INT64_MAX;
}

static uint64_t identity_of(const struct next_op *op)
{
    return hash_word(op->name->hash) + (op->kernel ? op->kernel->hash : 0);
}

static int64_t time_after(int64_t since_ns, const struct host_span *span)
{
    return time_until(MAX(since_ns, span->time_range.start_ns), span->time_range.end_ns);
}

static void assign(struct division *division, const struct idle_cause *cause,
                   const struct text *name, int64_t time_ns)
{
    time_ns = MIN(time_ns, division->left_ns);
    if (time_ns <= 0)
        return;
    division->left_ns -= time_ns;
    const struct next_op *const next = &division->causes->next;
    const struct idle_share share = {
        .cause = cause,
        .name = name,
        .next = next->name,
        .time_ns = time_ns,
        .at_ns = division->idle.start_ns,
        .latency_ns =
            next->launch.ns == ABSENT ? ABSENT : time_until(next->launch.ns, division->idle.end_ns),
        .may_be_one_time = division->is_pause,
    };
    idle_totals_add(&division->causes->totals, &share);
}

/*
 * Gives time in no activity to the Python functions that surely have most of it: a function may
 * also contain all the time of the activities.
 */
static void assign_untraced(struct division *division, int64_t time_ns)
{
    struct idle_causes *const causes = division->causes;
    int64_t taken_ns = cover_within(&causes->host[HOST_OP], division->idle), covered_ns = 0;
    for (const struct text *name;
         time_ns >= BETWEEN_OPS_NS &&
         (name = long_calls_find(&causes->python, division->idle,
                                 add_clamped(taken_ns, time_ns / 2), &covered_ns));) {
        const int64_t share_ns = MIN(time_ns, covered_ns - taken_ns);
        assign(division, &python, name, share_ns);
        taken_ns += share_ns;
        time_ns -= share_ns;
    }
    assign(division, &untraced, NULL, time_ns);
}

/*
 * A host that waited while the device still worked could have launched that much earlier. So the
 * wait also explains idle time after it.
 */
static int64_t lead_lost_by(const struct host_span *wait, struct time_range idle)
{
    return wait->name && wait->time_range.end_ns >= idle.start_ns
               ? time_until(wait->time_range.start_ns, idle.start_ns)
               : 0;
}

/*
 * Before the first launch of an op, a long time goes into compiling or loading it. Not all of that
 * is traced. Takes the pause out of `shares` and `unexplained_ns`, and returns the rest of the
 * latter.
 */
static int64_t assign_pause(struct division *division, int64_t *shares, int64_t unexplained_ns)
{
    const int64_t compiled_ns = shares[HOST_COMPILATION],
                  untraced_ns = unexplained_ns - shares[HOST_OP];
    const bool is_traced = compiled_ns > 0 && compiled_ns >= untraced_ns;
    /* After one long pause, the run is known to have had no warm-up. */
    division->causes->is_cold |= compiled_ns >= SLOW_OP_NS || untraced_ns >= PAUSE_NS;
    if (!division->causes->is_cold || compiled_ns + unexplained_ns < BETWEEN_OPS_NS)
        return unexplained_ns;
    division->is_pause = true;
    if (is_traced)
        assign(division, &host_causes[HOST_COMPILATION],
               division->causes->longest[HOST_COMPILATION].name, compiled_ns + unexplained_ns);
    else
        assign_untraced(division, compiled_ns + unexplained_ns);
    division->is_pause = false;
    shares[HOST_COMPILATION] = shares[HOST_OP] = 0;
    return 0;
}

static void divide_host_time(struct division *division)
{
    struct idle_causes *const causes = division->causes;
    int64_t shares[HOST_ACTIVITIES], covered_ns = 0, left_ns = division->left_ns;
    for (enum host_activity activity = 0; activity < HOST_ACTIVITIES; activity++) {
        const int64_t more_ns =
            time_until(covered_ns, cover_within(&causes->host[activity], division->idle));
        covered_ns += more_ns;
        shares[activity] = MIN(more_ns, left_ns);
        if (activity != HOST_OP)
            left_ns -= shares[activity];
    }
    if (division->is_first_launch)
        left_ns = assign_pause(division, shares, left_ns);
    for (enum host_activity wait = HOST_SYNCHRONIZE; wait <= HOST_BLOCKING_COPY; wait++) {
        const int64_t lost_ns = MIN(left_ns, lead_lost_by(&causes->longest[wait], division->idle));
        shares[wait] += lost_ns;
        left_ns -= lost_ns;
    }
    for (enum host_activity activity = 0; activity < HOST_OP; activity++)
        assign(division, &host_causes[activity], causes->longest[activity].name, shares[activity]);

    const struct host_span *const op = &causes->longest[HOST_OP];
    const struct text *const op_name = shares[HOST_OP] && op->is_torch_op ? op->name : NULL;
    if (time_after(division->idle.start_ns, op) >= SLOW_OP_NS && shares[HOST_OP] >= SLOW_OP_NS)
        assign(division, &slow_op, op->name, shares[HOST_OP]);
    else if (left_ns - shares[HOST_OP] < BETWEEN_OPS_NS)
        assign(division, &dispatch, op_name, left_ns);
    else
        assign(division, &dispatch, op_name, MIN(left_ns, shares[HOST_OP]));
    assign_untraced(division, MIN(left_ns, division->left_ns));
}

/* Whether the op was surely launched long before it started. */
static bool shows_stall(const struct division *division)
{
    const struct next_op *const next = &division->causes->next;
    const int64_t latency_ns = time_until(next->launch.ns, division->idle.end_ns);
    return !next->lacks_graph_launch && latency_ns - next->launch.drift_ns >=
                                            (next->launch.is_call_time ? SLOW_OP_NS : STALL_NS);
}

static void divide_device_time(struct division *division)
{
    struct idle_causes *const causes = division->causes;
    const struct next_op *const next = &causes->next;
    assign(division, &copy_task, NULL, cover_within(&causes->others.copies, division->idle));
    if (next->launch.ns == ABSENT || (division->left_ns >= STALL_NS && !shows_stall(division)))
        assign(division, &no_launch_time, NULL, division->left_ns);
    assign(division, &stream_wait, NULL,
           cover_within(map_get(&causes->others.waits, (uint64_t)next->stream), division->idle));
    assign(division, division->left_ns >= STALL_NS ? &stall : &between_ops, NULL,
           division->left_ns);
}

void idle_causes_explain(struct idle_causes *causes, struct time_range idle)
{
    const struct next_op *const next = &causes->next;
    const int64_t idle_ns = time_until(idle.start_ns, idle.end_ns);
    int64_t late_ns = MIN(time_until(idle.start_ns, next->launch.ns), idle_ns);
    if (is_launch_delay(late_ns, idle_ns - late_ns, next->launch.drift_ns))
        late_ns = idle_ns;
    struct division division = {causes, idle, late_ns, false, false};
    if (late_ns && next->name) {
        division.is_first_launch =
            causes->seen_ops.count < SEEN_OPS_MAX && !map_get(&causes->seen_ops, identity_of(next));
        if (!division.is_first_launch)
            idle_totals_note_delay(&causes->totals, next->name, late_ns);
    }
    if (late_ns)
        divide_host_time(&division);
    division.left_ns = idle_ns - late_ns;
    if (division.left_ns)
        divide_device_time(&division);
}

void idle_causes_begin_op(struct idle_causes *causes, const struct next_op *op)
{
    causes->next = *op;
}

void idle_causes_end_op(struct idle_causes *causes, struct time_range time_range)
{
    const int64_t end_ns = MAX(time_range.start_ns, time_range.end_ns);
    causes->busy_until_ns = causes->has_worked ? MAX(causes->busy_until_ns, end_ns) : end_ns;
    causes->has_worked = true;
    if (causes->next.name && causes->seen_ops.count < SEEN_OPS_MAX)
        map_put(&causes->seen_ops, identity_of(&causes->next), causes->next.name);
}

void idle_causes_add_other(struct idle_causes *causes, const struct task *task)
{
    task_covers_add(&causes->others, idle_since(causes), task);
}

void idle_causes_add_host(struct idle_causes *causes, const struct host_span *span,
                          int64_t offset_ns)
{
    struct host_span moved = *span;
    moved.time_range = (struct time_range){subtract_clamped(span->time_range.start_ns, offset_ns),
                                           subtract_clamped(span->time_range.end_ns, offset_ns)};
    const int64_t since_ns = idle_since(causes);
    if (span->activity == HOST_PYTHON) {
        long_calls_add(&causes->python, since_ns, &moved);
        return;
    }
    for (enum host_activity activity = span->activity; activity < HOST_ACTIVITIES; activity++)
        cover_add(&causes->host[activity], since_ns, moved.time_range);
    struct host_span *const longest = &causes->longest[span->activity];
    const int64_t kept_ns = time_after(since_ns, longest);
    if (time_after(since_ns, &moved) > kept_ns ||
        (!kept_ns && moved.time_range.end_ns > longest->time_range.end_ns))
        *longest = moved;
}

void idle_causes_finish(struct idle_causes *causes, struct writer *writer)
{
    idle_totals_finish(&causes->totals, writer);
    task_covers_free(&causes->others);
    long_calls_free(&causes->python);
    map_free(&causes->seen_ops, NULL);
}
