/*
 * operator_details, of the PyTorch profiler: the host time and device time of each op. Work runs
 * any time after its op, so both wait for the end of the capture, and spill.
 */
#include "base/memory.h"
#include "base/spill/sorter.h"
#include "format/msprof/tables/table.h"
#include "model/task.h"

enum { DEPTH_MAX = 4096 };

struct device_time {
    int64_t all_ns, ai_core_ns;
};

struct row {
    const struct text *name, *shapes, *stack;
    int64_t start_ns, duration_ns, thread;
};

struct tree_node {
    struct row row;
    int64_t number, host_self_ns;
    struct device_time self, total;
};

struct launched_work {
    const struct text *op;
    int64_t thread;
    struct device_time time;
    enum { COLLECTIVE, KERNEL, OTHER_TASK } type;
    int64_t call_ns;
};

struct state {
    struct sorter ops, work; /* both by the start of the op */
    int64_t copy_call_ns;
    bool has_copy;
    struct launched_work collective; /* the latest that was given to an op */
    struct tree_node *open;          /* the vendor has one tree for all threads */
    size_t depth;
    struct sorter closed; /* by number */
    struct buffer list;
};

static bool is_raw(const struct table_run *run)
{
    return run->context->capture->chip != ABSENT;
}

/* The vendor counts the tasks that have an arrow from a call, and one copy for each call. */
static bool counts_task(struct table_run *run, const struct task *task)
{
    struct state *const state = run->state;
    if (task_is_op(task))
        return true;
    if (text_is(task->runtime_type, "MEMCPY_ASYNC")) {
        const bool is_first = !state->has_copy || task->call_ns != state->copy_call_ns;
        state->has_copy = task->call_ns != ABSENT;
        state->copy_call_ns = task->call_ns;
        return is_first;
    }
    return is_raw(run) && !vendor_is_python(run->context) &&
           (text_is(task->call, "aclrtRecordEvent") || text_is(task->call, "aclrtStreamWaitEvent"));
}

/* This is the Task Type in the timeline. Some releases write AI_CORE there for vector ops too. */
static bool is_on_ai_core(const struct table_run *run, const struct task *task)
{
    return text_is(task_best_type(task), "AI_CORE") ||
           (!is_raw(run) && text_is(task->device_type, "AI_CORE"));
}

/* The tasks of one call are side by side, after the collective that the call launched. */
static int by_call(const void *a, const void *b, void *context)
{
    (void)context;
    const struct launched_work *const x = a, *const y = b;
    return x->call_ns != y->call_ns ? (x->call_ns < y->call_ns ? -1 : 1)
                                    : (int)x->type - (int)y->type;
}

static void take(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    state->work.compare = by_call;
    if (record->kind == KIND_TORCH_OP) {
        const struct torch_op *const op = as_torch_op(record);
        const struct row row = {op->name,     op->input_shapes,        op->stack,
                                op->start_ns, MAX(op->duration_ns, 0), op->thread};
        sorter_push(&state->ops, op->start_ns, &row, sizeof row);
    } else if (record->kind == KIND_COMM_OP) {
        const struct comm_op *const op = as_comm_op(record);
        const struct launched_work work = {
            op->torch_op, op->torch_thread, {MAX(op->duration_ns, 0), 0}, COLLECTIVE, op->call_ns};
        if (op->torch_op)
            sorter_push(&state->work, op->torch_op_ns, &work, sizeof work);
    } else if (as_task(record)->torch_op && counts_task(run, as_task(record))) {
        const struct task *const task = as_task(record);
        const int64_t ns = MAX(task->duration_ns, 0);
        const struct launched_work work = {task->torch_op,
                                           task->torch_thread,
                                           {ns, is_on_ai_core(run, task) ? ns : 0},
                                           task_is_op(task) ? KERNEL : OTHER_TASK,
                                           task->call_ns};
        sorter_push(&state->work, task->torch_op_ns, &work, sizeof work);
    }
}

static void add_time(struct device_time *sum, struct device_time more)
{
    sum->all_ns = add_clamped(sum->all_ns, more.all_ns);
    sum->ai_core_ns = add_clamped(sum->ai_core_ns, more.ai_core_ns);
}

/* Such a copy runs during the collective, whose time already includes it. */
static bool is_part_of(const struct launched_work *work, const struct launched_work *collective)
{
    return work->type == OTHER_TASK && collective->op && work->call_ns != ABSENT &&
           work->call_ns == collective->call_ns && work->thread == collective->thread;
}

static void give_work_to_ops(struct state *state, int64_t before_ns)
{
    int64_t op_ns = 0;
    for (const struct launched_work *work;
         (work = sorter_peek(&state->work, &op_ns)) && op_ns < before_ns;
         sorter_pop(&state->work)) {
        if (work->type == COLLECTIVE)
            state->collective = *work;
        else if (is_part_of(work, &state->collective))
            continue;
        for (size_t i = state->depth; i-- && state->open[i].row.start_ns == op_ns;) {
            struct tree_node *const node = &state->open[i];
            if (node->row.thread == work->thread && text_equal(node->row.name, work->op)) {
                add_time(&node->self, work->time);
                add_time(&node->total, work->time);
                break;
            }
        }
    }
}

static void close_node(struct state *state)
{
    const struct tree_node *const node = &state->open[--state->depth];
    if (state->depth)
        add_time(&state->open[state->depth - 1].total, node->total);
    if (!strstr(text_or(node->row.name, ""), "ProfilerStep#"))
        sorter_push(&state->closed, node->number, node, sizeof *node);
}

/* The vendor breaks the line after each semicolon. */
static void cell_list(struct table_run *run, const struct text *text)
{
    struct buffer *const list = &((struct state *)run->state)->list;
    const char *at = text_or(text, "");
    if (run->table_writer->style != TABLE_STYLE_CSV || !strchr(at, ';')) {
        table_writer_text(run->table_writer, text, "");
        return;
    }
    list->size = 0;
    for (const char *mark; (mark = strchr(at, ';')); at = mark + 1) {
        buffer_add(list, at, (size_t)(mark - at));
        buffer_add_string(list, ";\r\n");
    }
    buffer_add_string(list, at);
    table_writer_bytes(run->table_writer, list->bytes, list->size);
}

static void cell_time(struct table_run *run, int64_t ns)
{
    char *const at = table_writer_cell_room(run->table_writer, DIGITS_ROOM);
    buffer_commit(run->table_writer->cells,
                  ns ? write_short_thousandths(at, ns) : write_string(at, "0"));
}

static void put_rows(struct table_run *run, int64_t before_number)
{
    struct sorter *const closed = &((struct state *)run->state)->closed;
    for (const struct tree_node *node; (node = sorter_peek_before(closed, before_number));
         sorter_pop(closed)) {
        table_writer_text(run->table_writer, node->row.name, "");
        cell_list(run, node->row.shapes);
        cell_list(run, node->row.stack);
        cell_time(run, node->host_self_ns);
        cell_time(run, node->row.duration_ns);
        cell_time(run, node->self.all_ns);
        cell_time(run, node->total.all_ns);
        cell_time(run, node->self.ai_core_ns);
        cell_time(run, node->total.ai_core_ns);
        table_writer_end_row(run->table_writer);
    }
}

static bool has_ended(const struct tree_node *node, int64_t time_ns)
{
    return add_clamped(node->row.start_ns, node->row.duration_ns) < time_ns;
}

static void close_table(struct table_run *run)
{
    struct state *const state = run->state;
    state->open = xmalloc(DEPTH_MAX * sizeof *state->open);
    int64_t number = 0;
    for (const struct row *row; (row = sorter_peek(&state->ops, NULL)); sorter_pop(&state->ops)) {
        give_work_to_ops(state, row->start_ns);
        while (state->depth == DEPTH_MAX ||
               (state->depth && has_ended(&state->open[state->depth - 1], row->start_ns)))
            close_node(state);
        if (state->depth) {
            int64_t *const self_ns = &state->open[state->depth - 1].host_self_ns;
            *self_ns = subtract_clamped(*self_ns, row->duration_ns);
        }
        /* A step has no row, so the rows in it need not wait for it. */
        if (!state->depth ||
            (state->depth == 1 && text_starts_with(state->open->row.name, "ProfilerStep#")))
            put_rows(run, number);
        state->open[state->depth++] =
            (struct tree_node){.row = *row, .number = number++, .host_self_ns = row->duration_ns};
    }
    give_work_to_ops(state, INT64_MAX);
    while (state->depth)
        close_node(state);
    put_rows(run, INT64_MAX);
    free(state->open);
    buffer_free(&state->list);
    sorter_free(&state->ops);
    sorter_free(&state->work);
    sorter_free(&state->closed);
}

const struct table operator_details_table = {
    .name = "operator_details",
    .kinds = {KIND_TORCH_OP, KIND_TASK, KIND_COMM_OP},
    .is_torch = true,
    .state_size = sizeof(struct state),
    .headings = "Name,Input Shapes,Call Stack,Host Self Duration(us),Host Total Duration(us),"
                "Device Self Duration(us),Device Total Duration(us),"
                "Device Self Duration With AICore(us),Device Total Duration With AICore(us)",
    .record = take,
    .close = close_table,
};
