/*
 * PYTORCH_API, with PyTorch's ops, its task queue and Python's calls; the tables that its rows
 * refer to; STEP_TIME and GC_RECORD.
 */
#include "format/db/parts/db_part.h"
#include "format/torch/op_links.h"
#include "model/torch_database.h"

static const struct db_table api_table = {
    "PYTORCH_API", "startNs TEXT, endNs TEXT, globalTid INTEGER, connectionId INTEGER, "
                   "name INTEGER, sequenceNumber INTEGER, fwdThreadId INTEGER, "
                   "inputDtypes INTEGER, inputShapes INTEGER, callchainId INTEGER, type INTEGER"};
static const struct db_table connection_table = {"CONNECTION_IDS",
                                                 "id INTEGER, connectionId INTEGER"};
static const struct db_table chain_table = {"PYTORCH_CALLCHAINS",
                                            "id INTEGER, stack INTEGER, stackDepth INTEGER"};
static const struct db_table step_table = {"STEP_TIME",
                                           "id INTEGER, startNs INTEGER, endNs INTEGER"};
static const struct db_table gc_table = {"GC_RECORD",
                                         "startNs INTEGER, endNs INTEGER, globalTid INTEGER"};

enum { LISTS_KEPT = 4096, TIED_CALLS_MAX = 512 };

/* The id under which a list was written. */
struct recent_list {
    const struct text *list;
    struct value id;
};

struct state {
    struct op_links links;
    int64_t connection_count, chain_count, highest_correlation;
    struct recent_list inputs[LISTS_KEPT], stacks[LISTS_KEPT];
    struct python_call tied[TIED_CALLS_MAX]; /* they began at one time, the caller first */
    size_t tied_count;
    struct buffer scratch;
};

static const struct value null_value;

static void prepare(struct database *db)
{
    db_add_enum(db, "ENUM_API_TYPE", "50001=op,queue,trace,mstx");
}

/* A row's caller must come after it, as in the vendor's order of return. */
static void put_tied_calls(struct db_run *run)
{
    struct state *const state = run->state;
    while (state->tied_count) {
        const struct python_call *const call = &state->tied[--state->tied_count];
        DB_INSERT(run->db, &api_table, db_time(run, call->start_ns),
                  db_end_time(run, call->start_ns, call->duration_ns), db_thread(run, call->thread),
                  null_value, db_name(run->db, call->name), null_value, null_value, null_value,
                  null_value, null_value, int_value(TORCH_API_PYTHON_CALL));
    }
}

static void add_python_call(struct db_run *run, const struct python_call *call)
{
    struct state *const state = run->state;
    if (state->tied_count == TIED_CALLS_MAX || state->tied[0].start_ns != call->start_ns)
        put_tied_calls(run);
    state->tied[state->tied_count++] = *call;
}

static void put_queue(struct db_run *run, const struct torch_queue *queue)
{
    struct state *const state = run->state;
    struct value id = null_value;
    if (queue->correlation != ABSENT) {
        id = int_value(state->connection_count++);
        state->highest_correlation = MAX(state->highest_correlation, queue->correlation);
        DB_INSERT(run->db, &connection_table, id,
                  int_value(add_clamped(TORCH_FIRST_CONNECTION, queue->correlation)));
    }
    const struct text *const name =
        text_format("%s%s%.*s", queue->is_dequeue == true ? "Dequeue" : "Enqueue",
                    queue->name ? "@" : "", TEXT_MAX / 2, text_or(queue->name, ""));
    DB_INSERT(run->db, &api_table, db_time(run, queue->start_ns),
              db_end_time(run, queue->start_ns, queue->duration_ns), db_thread(run, queue->thread),
              id, db_name(run->db, name), null_value, null_value, null_value, null_value,
              null_value, int_value(TORCH_API_QUEUE));
}

static void put_gc_pause(struct db_run *run, const struct gc_pause *pause)
{
    const int64_t pid = or_else(pause->pid, 0);
    DB_INSERT(run->db, &gc_table, db_time(run, pause->start_ns),
              db_end_time(run, pause->start_ns, pause->duration_ns),
              int_value((int64_t)map_pair(pid, pid)));
}

static void take_record(struct db_run *run, const struct record *record)
{
    op_links_add(&((struct state *)run->state)->links, record);
    if (record->kind == KIND_PYTHON_CALL)
        add_python_call(run, as_python_call(record));
    else if (record->kind == KIND_TORCH_QUEUE)
        put_queue(run, as_torch_queue(record));
    else if (record->kind == KIND_GC_PAUSE)
        put_gc_pause(run, as_gc_pause(record));
}

/* The PyTorch profiler starts a new line after each semicolon. */
static struct value put_inputs(struct db_run *run, const struct text *list)
{
    struct buffer *const lines = &((struct state *)run->state)->scratch;
    lines->size = 0;
    for (size_t i = 0; i < list->size; i++) {
        buffer_add_char(lines, list->bytes[i]);
        if (list->bytes[i] == ';')
            buffer_add_string(lines, "\r\n");
    }
    return db_name(run->db, lines->size <= TEXT_MAX ? text_of_buffer(lines) : list);
}

static struct value put_stack(struct db_run *run, const struct text *stack)
{
    const struct value id = int_value(((struct state *)run->state)->chain_count++);
    int64_t depth = 0;
    for (size_t at = 0, size; at <= stack->size; at += size + 1) {
        size = strcspn(stack->bytes + at, ";");
        DB_INSERT(run->db, &chain_table, id, db_name(run->db, text_intern(stack->bytes + at, size)),
                  int_value(depth++));
    }
    return id;
}

static struct value list_id(struct db_run *run, struct recent_list *recent, const struct text *list,
                            struct value (*put)(struct db_run *, const struct text *))
{
    if (!list || !list->size)
        return null_value;
    struct recent_list *const entry = &recent[list->hash % LISTS_KEPT];
    if (!text_equal(entry->list, list))
        *entry = (struct recent_list){list, put(run, list)};
    return entry->id;
}

static struct value put_links(struct db_run *run, const struct torch_op *op)
{
    struct state *const state = run->state;
    const int64_t first_pair = add_clamped(TORCH_FIRST_CONNECTION + 1, state->highest_correlation);
    struct value id = null_value;
    for (struct op_link link; op_links_take_link(&state->links, op, &link);) {
        if (!id.type)
            id = int_value(state->connection_count++);
        DB_INSERT(run->db, &connection_table, id,
                  link.is_launch ? db_connection(run, link.number)
                                 : int_value(add_clamped(first_pair, link.number)));
    }
    return id;
}

static void put_op(struct db_run *run, const struct torch_op *op)
{
    struct state *const state = run->state;
    const struct value start = db_time(run, op->start_ns),
                       end = db_end_time(run, op->start_ns, op->duration_ns);
    const struct value connection = put_links(run, op), name = db_name(run->db, op->name);
    const struct value dtypes = list_id(run, state->inputs, op->input_dtypes, put_inputs);
    const struct value shapes = list_id(run, state->inputs, op->input_shapes, put_inputs);
    const struct value chain = list_id(run, state->stacks, op->stack, put_stack);
    DB_INSERT(run->db, &api_table, start, end, db_thread(run, op->thread), connection, name,
              int_value(or_else(op->sequence, -1)), int_value(op->forward_thread), dtypes, shapes,
              chain, int_value(TORCH_API_OP));
    if (op->step != ABSENT)
        DB_INSERT(run->db, &step_table, int_value(op->step), start, end);
}

static void close_part(struct db_run *run)
{
    struct state *const state = run->state;
    put_tied_calls(run);
    for (struct torch_op op; !failed() && op_links_take_op(&state->links, &op);)
        put_op(run, &op);
    op_links_free(&state->links);
    buffer_free(&state->scratch);
}

const struct db_part torch_calls_db_part = {
    .kinds = {KIND_TORCH_OP, KIND_TORCH_QUEUE, KIND_PYTHON_CALL, KIND_GC_PAUSE, KIND_CALL},
    .is_torch = true,
    .state_size = sizeof(struct state),
    .prepare = prepare,
    .record = take_record,
    .close = close_part,
};
