#include "decode/timeline/links.h"

#include "base/memory.h"
#include "stream/task.h"

/* Connections count up, and a device is never this many calls behind the host. */
enum { CALLS_KEPT = 1 << 17 };

/* The vendor's two writers round differently, and a table may have been saved again. */
#define SAME_TIME_NS NS_PER_US

struct known_call {
    const struct text *name; /* null in a free entry */
    int64_t connection, start_ns, thread;
    struct torch_origin origin;
};

void links_add_call(struct links *links, const struct call *call)
{
    if (call->connection < 0)
        return;
    if (!links->calls)
        links->calls = xcalloc(CALLS_KEPT, sizeof *links->calls);
    links->calls[call->connection % CALLS_KEPT] =
        (struct known_call){call->name, call->connection, call->start_ns, call->thread,
                            torch_sweep_origin(&links->torch, call->thread, call->start_ns)};
}

/* Work whose call is not known gets the step that the host is in. */
static struct known_call find_call(struct links *links, int64_t connection, int64_t time_ns)
{
    const struct known_call *const call =
        links->calls && connection >= 0 ? &links->calls[connection % CALLS_KEPT] : NULL;
    if (call && call->name && call->connection == connection)
        return *call;
    return (struct known_call){NULL, connection, ABSENT, ABSENT,
                               torch_sweep_origin(&links->torch, ABSENT, time_ns)};
}

static int64_t start_of(const struct record *record)
{
    return record_start(kind_get(record->kind), record);
}

static void add_to_step(struct links *links, const struct record *work, int64_t host_end_ns)
{
    const bool is_task = work->kind == KIND_TASK;
    const int64_t device = is_task ? as_task(work)->device : as_comm_op(work)->device;
    const int64_t step = is_task ? as_task(work)->step : as_comm_op(work)->step;
    steps_add(&links->steps,
              (struct step_work){device, step, start_of(work),
                                 record_end(kind_get(work->kind), work), host_end_ns});
}

static struct record *remove_row(struct links *links, size_t at)
{
    struct record *const row = links->near_rows[at];
    memmove(&links->near_rows[at], &links->near_rows[at + 1],
            (--links->near_count - at) * sizeof(struct record *));
    return row;
}

static void put_oldest_row(struct links *links)
{
    struct record *const row = remove_row(links, 0);
    int64_t *const device =
        row->kind == KIND_TASK ? &((struct task *)row)->device : &((struct comm_op *)row)->device;
    *device = or_else(*device, links->table->device);
    add_to_step(links, row, ABSENT);
    decoder_put(links->decoder, row);
    free(row);
}

/* Leaves the rows that are about that time among the near ones, and puts those before. */
static void move_to(struct links *links, int64_t time_ns)
{
    struct sorter *const rows = &links->table->staged;
    const int64_t limit_ns = add_clamped(add_clamped(time_ns, SAME_TIME_NS), links->zero_ns);
    for (const struct record *row;
         (row = sorter_peek_before(rows, time_ns == INT64_MAX ? time_ns : limit_ns));
         sorter_pop(rows)) {
        if (links->near_count == NEAR_ROWS_MAX)
            put_oldest_row(links);
        struct record *const copy = xmemdup(row, record_size(row));
        ((union slot *)(copy + 1))[kind_get(row->kind)->start_slot].integer =
            subtract_clamped(start_of(row), links->zero_ns);
        links->near_rows[links->near_count++] = copy;
    }
    while (links->near_count &&
           (time_ns == INT64_MAX ||
            start_of(links->near_rows[0]) < subtract_clamped(time_ns, SAME_TIME_NS)))
        put_oldest_row(links);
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

/* The work's row if it has one, with what only the slice knows; else the work as it is. */
static void *merge_with_row(struct links *links, const struct record *work)
{
    static struct wide_record merged;
    size_t at = 0;
    if (links->table)
        move_to(links, start_of(work));
    while (at < links->near_count && !is_same_work(links->near_rows[at], work))
        at++;
    if (at == links->near_count)
        return record_copy(&merged, work);
    struct record *const row = remove_row(links, at);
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

const struct task *links_complete_task(struct links *links, const struct task *task)
{
    struct task *const whole = merge_with_row(links, &task->head);
    struct known_call call = find_call(links, task->connection, task->start_ns);
    whole->call = call.name;
    whole->call_ns = call.start_ns;
    whole->thread = call.thread;
    call.origin.step = or_else(whole->step, call.origin.step);
    task_set_origin(whole, &call.origin);
    add_to_step(links, &whole->head, call.origin.step_end_ns);
    return whole;
}

const struct comm_op *links_complete_comm_op(struct links *links, const struct comm_op *op)
{
    struct comm_op *const whole = merge_with_row(links, &op->head);
    const struct known_call call = find_call(links, op->connection, op->start_ns);
    whole->call_ns = call.start_ns;
    whole->thread = call.thread;
    whole->step = or_else(whole->step, call.origin.step);
    add_to_step(links, &whole->head, call.origin.step_end_ns);
    return whole;
}

int64_t links_advance(struct links *links, int64_t time_ns)
{
    if (links->table)
        move_to(links, time_ns);
    if (time_ns == INT64_MAX) {
        free(links->calls);
        torch_sweep_free(&links->torch);
    } else {
        time_ns = subtract_clamped(time_ns, SAME_TIME_NS);
    }
    return steps_release(&links->steps, time_ns, links->decoder->reorder);
}
