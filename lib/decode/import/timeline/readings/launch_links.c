#include "decode/import/timeline/readings/launch_links.h"

#include "base/memory.h"
#include "decode/import/timeline/readings/readings.h"

/* Connections count up, and a device is never this many calls behind the host. */
enum { CALLS_KEPT = 1 << 17 };

/* The vendor's two writers round differently, and a table may have been saved again. */
#define SAME_TIME_NS NS_PER_US

/* The clocks disagree, so that a task may seem to start before its call. */
#define SKEW_NS (10 * NS_PER_MS)

/* The record follows. */
struct waiting_work {
    struct torch_origin host; /* the step that the host was in, for work whose call is not known */
    uint64_t target;          /* of its arrows */
};

struct known_call {
    bool is_used;
    const struct text *name;
    int64_t connection, start_ns, thread;
    struct torch_origin origin;
    int64_t duration_ns; /* 0 if it is not known */
};

/* Null if the connection is absent. */
static struct known_call *place_of_call(struct launch_links *launch_links, int64_t connection)
{
    if (connection < 0)
        return NULL;
    if (!launch_links->calls)
        launch_links->calls = xcalloc(CALLS_KEPT, sizeof *launch_links->calls);
    return &launch_links->calls[connection % CALLS_KEPT];
}

void launch_links_add_call(struct launch_links *launch_links, const struct call *call)
{
    struct known_call *const known = place_of_call(launch_links, call->connection);
    if (known &&
        (!launch_links->first_connection || call->connection < launch_links->first_connection))
        launch_links->first_connection = call->connection;
    if (known)
        *known = (struct known_call){
            true,
            call->name,
            call->connection,
            call->start_ns,
            call->thread,
            torch_sweep_origin(&launch_links->torch, call->thread, call->start_ns),
            or_else(call->duration_ns, 0)};
}

/* Work without a call has the host's step, unless it was launched before the trace began. */
static struct torch_origin origin_without_call(const struct launch_links *launch_links,
                                               int64_t connection, struct torch_origin host)
{
    if (launch_links->is_gpu && connection >= 0 && connection < launch_links->first_connection)
        host.step = host.step_end_ns = ABSENT;
    return host;
}

struct torch_origin launch_links_origin(struct launch_links *launch_links, int64_t connection,
                                        int64_t time_ns)
{
    const struct known_call *const known = place_of_call(launch_links, connection);
    return known && known->is_used && known->connection == connection
               ? known->origin
               : origin_without_call(launch_links, connection,
                                     torch_sweep_origin(&launch_links->torch, ABSENT, time_ns));
}

/*
 * The call with the work's connection. In a timeline without CANN's calls, the start of an arrow
 * stands in for it, also for later work of that connection. Sets `launch_ns` if an arrow starts
 * later than the call, as those of msprof's Python do.
 */
static struct known_call find_call(struct launch_links *launch_links, int64_t connection,
                                   const struct waiting_work *work, int64_t *launch_ns)
{
    struct known_call *const known = place_of_call(launch_links, connection);
    const bool is_known = known && known->is_used && known->connection == connection;
    const struct torch_origin host = origin_without_call(launch_links, connection, work->host);
    struct known_call call =
        is_known ? *known : (struct known_call){false, NULL, connection, ABSENT, ABSENT, host, 0};
    struct arrow_start from;
    if (arrows_take(&launch_links->arrows, work->target, FROM_CALL, &from)) {
        if (!call.name)
            call = (struct known_call){true,        NULL,        connection, from.time_ns,
                                       from.thread, from.origin, 0};
        else if (from.time_ns > call.start_ns)
            *launch_ns = from.time_ns;
    }
    if (arrows_take(&launch_links->arrows, work->target, FROM_TORCH_OP, &from)) {
        if (!call.is_used)
            call = (struct known_call){true,        NULL,        connection, from.time_ns,
                                       from.thread, from.origin, 0};
        else if (!call.origin.op)
            call.origin = from.origin;
    }
    if (known && !known->name && call.is_used && !call.name)
        *known = call;
    return call;
}

static int64_t start_of(const struct record *record)
{
    return record_start(kind_get(record->kind), record);
}

static void add_to_step(struct launch_links *launch_links, const struct record *work,
                        int64_t host_end_ns)
{
    const bool is_task = work->kind == KIND_TASK;
    const int64_t device = is_task ? as_task(work)->device : as_comm_op(work)->device;
    const int64_t step = is_task ? as_task(work)->step : as_comm_op(work)->step;
    steps_add(&launch_links->steps,
              (struct step_work){device, step, start_of(work),
                                 record_end(kind_get(work->kind), work), host_end_ns});
}

static struct record *remove_row(struct launch_links *launch_links, size_t at)
{
    struct record *const row = launch_links->near_rows[at];
    memmove(&launch_links->near_rows[at], &launch_links->near_rows[at + 1],
            (--launch_links->near_count - at) * sizeof(struct record *));
    return row;
}

static void put_oldest_row(struct launch_links *launch_links)
{
    struct record *const row = remove_row(launch_links, 0);
    int64_t *const device =
        row->kind == KIND_TASK ? &((struct task *)row)->device : &((struct comm_op *)row)->device;
    *device = or_else(*device, launch_links->table->device);
    add_to_step(launch_links, row, ABSENT);
    decoder_put(launch_links->reader->decoder, row);
    free(row);
}

/* A row of a side table. The timeline has nothing of its kind, so there is nothing to merge. */
static void put_side_row(struct launch_links *launch_links, struct record *row)
{
    const struct kind *const kind = kind_get(row->kind);
    if (row->kind != KIND_USER_RANGE) { /* a range without a device is on the host */
        int64_t *const device =
            &((union slot *)(row + 1))[kind_find_slot(kind, TEXT("device"))].integer;
        *device = or_else(*device, launch_links->table->device);
    }
    import_shift_inner_times(launch_links->table, launch_links->zero_ns, row);
    decoder_put(launch_links->reader->decoder, row);
    free(row);
}

/* Keeps the rows near that time in `near_rows`, and writes the earlier ones. */
static void move_to(struct launch_links *launch_links, int64_t time_ns)
{
    static struct wide_record room;
    const int64_t limit_ns = add_clamped(add_clamped(time_ns, SAME_TIME_NS), launch_links->zero_ns);
    for (const struct record *row;
         (row = import_take(launch_links->table, time_ns == INT64_MAX ? time_ns : limit_ns,
                            &room));) {
        if (launch_links->near_count == NEAR_ROWS_MAX)
            put_oldest_row(launch_links);
        struct record *const copy = xmemdup(row, record_size(row));
        ((union slot *)(copy + 1))[kind_get(row->kind)->start_slot].integer =
            subtract_clamped(start_of(row), launch_links->zero_ns);
        if (copy->kind == KIND_TASK || copy->kind == KIND_COMM_OP)
            launch_links->near_rows[launch_links->near_count++] = copy;
        else
            put_side_row(launch_links, copy);
    }
    while (launch_links->near_count &&
           (time_ns == INT64_MAX ||
            start_of(launch_links->near_rows[0]) < subtract_clamped(time_ns, SAME_TIME_NS)))
        put_oldest_row(launch_links);
}

static bool agree(int64_t a, int64_t b)
{
    return a == b || a == ABSENT || b == ABSENT;
}

static bool is_same_work(const struct record *row, const struct record *work)
{
    if (row->kind != work->kind)
        return false;
    if (row->kind == KIND_COMM_OP)
        return text_equal(as_comm_op(row)->name, as_comm_op(work)->name) &&
               agree(as_comm_op(row)->device, as_comm_op(work)->device);
    const struct task *const a = as_task(row), *const b = as_task(work);
    return agree(a->device, b->device) && agree(a->stream, b->stream) && agree(a->task, b->task) &&
           (a->task != ABSENT || text_equal(a->name, b->name));
}

/* The work's row if it has one, with what only the span knows; else the work as it is. */
static void *merge_with_row(struct launch_links *launch_links, const struct record *work)
{
    static struct wide_record merged;
    size_t at = 0;
    if (launch_links->table)
        move_to(launch_links, start_of(work));
    while (at < launch_links->near_count && !is_same_work(launch_links->near_rows[at], work))
        at++;
    if (at == launch_links->near_count) {
        launch_links->ops_without_row +=
            launch_links->table && work->kind == KIND_TASK && as_task(work)->is_op == true;
        return record_copy(&merged, work);
    }
    struct record *const row = remove_row(launch_links, at);
    record_copy(&merged, row);
    const struct field *const fields = kind_get(work->kind)->fields;
    for (uint32_t slot = 0; slot < work->width; slot++) {
        if (slot_is_absent(fields[slot].type, merged.slots[slot]))
            merged.slots[slot] = record_slots(work)[slot];
    }
    if (row->kind == KIND_TASK) /* at level 0 it has none, as with raw data */
        ((struct task *)&merged)->task_type = as_task(row)->task_type;
    free(row);
    return &merged;
}

void launch_links_add_work(struct launch_links *launch_links, const struct event *span,
                           const struct record *work)
{
    struct waiting_work *const waiting =
        spool_push(&launch_links->waiting, sizeof *waiting + record_size(work));
    waiting->host = torch_sweep_origin(&launch_links->torch, ABSENT, start_of(work));
    if (work->kind == KIND_COMM_OP && as_comm_op(work)->connection >= 0)
        launch_links->comm_connections[as_comm_op(work)->connection % COMM_CONNECTIONS_KEPT] =
            (uint64_t)as_comm_op(work)->connection + 1;
    waiting->target = arrow_target(span);
    memcpy(waiting + 1, work, record_size(work));
}

/* An AI CPU kernel that was launched by the same call as a communication op issues its tasks. */
static bool drives_comm(const struct launch_links *launch_links, const struct task *task)
{
    return text_is(task->task_type, "AI_CPU") && task->connection >= 0 &&
           launch_links->comm_connections[task->connection % COMM_CONNECTIONS_KEPT] ==
               (uint64_t)task->connection + 1;
}

static void put_range(struct launch_links *launch_links, const struct waiting_work *waiting)
{
    struct user_range range = *as_user_range((const struct record *)(waiting + 1));
    struct arrow_start from;
    if (arrows_take(&launch_links->arrows, waiting->target, FROM_RANGE, &from)) {
        range.type = from.range_type;
        range.domain = from.range_domain;
        range.host_thread = from.thread;
        range.host_start_ns = from.time_ns;
    }
    put_event_copy(launch_links->reader, &range.head);
}

static void put_work(struct launch_links *launch_links, const struct waiting_work *waiting)
{
    if (((const struct record *)(waiting + 1))->kind == KIND_USER_RANGE) {
        put_range(launch_links, waiting);
        return;
    }
    struct record *const whole = merge_with_row(launch_links, (const struct record *)(waiting + 1));
    struct known_call call;
    if (whole->kind == KIND_TASK) {
        struct task *const task = (struct task *)whole;
        call = find_call(launch_links, task->connection, waiting, &task->launch_ns);
        call.origin.step = or_else(task->step, call.origin.step);
        task_set_origin(task, &call.origin);
        if (drives_comm(launch_links, task))
            task->drives_comm = true;
        if (launch_links->is_gpu && call.name) /* a first launch may load code for seconds */
            task->launch_ns = MAX(
                call.start_ns, MIN(task->start_ns, add_clamped(call.start_ns, call.duration_ns)));
        task->call = call.name;
        task->call_ns = call.start_ns;
        task->thread = call.thread;
    } else {
        struct comm_op *const op = (struct comm_op *)whole;
        call = find_call(launch_links, op->connection, waiting, &(int64_t){ABSENT});
        op->step = or_else(op->step, call.origin.step);
        comm_op_set_origin(op, &call.origin);
        op->call_ns = call.start_ns;
        op->thread = call.thread;
    }
    add_to_step(launch_links, whole, call.origin.step_end_ns);
    put_event_copy(launch_links->reader, whole);
}

int64_t launch_links_advance(struct launch_links *launch_links, int64_t time_ns)
{
    const bool is_final = time_ns == INT64_MAX;
    time_ns = is_final ? time_ns : subtract_clamped(time_ns, SKEW_NS);
    for (const struct waiting_work *work;
         (work = spool_peek(&launch_links->waiting)) &&
         (is_final || start_of((const struct record *)(work + 1)) < time_ns);
         spool_pop(&launch_links->waiting))
        put_work(launch_links, work);
    if (launch_links->table)
        move_to(launch_links, time_ns);
    if (is_final) {
        free(launch_links->calls);
        arrows_free(&launch_links->arrows);
        spool_free(&launch_links->waiting);
        torch_sweep_free(&launch_links->torch);
    }
    return steps_release(&launch_links->steps,
                         is_final ? time_ns : subtract_clamped(time_ns, SAME_TIME_NS),
                         launch_links->reader->decoder->reorder);
}
