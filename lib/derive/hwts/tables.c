#include "derive/hwts/tables.h"

#include "base/memory.h"

enum { ROWS_HELD_MAX = 96 << 10, ANY_STREAM = -1 };

struct row {
    struct op_desc desc;
    bool has_run;
};

/* Ids have 16 bits on the device, however far the host has counted. */
static int64_t short_id(int64_t task)
{
    return task & UINT16_MAX;
}

static bool says_the_same(const struct op_desc *a, const struct op_desc *b)
{
    return text_equal(a->name, b->name) && text_equal(a->kernel, b->kernel) &&
           text_equal(a->runtime_type, b->runtime_type) &&
           text_equal(a->input_shapes, b->input_shapes);
}

void task_tables_add(struct task_tables *tables, const struct op_desc *desc)
{
    if (desc->task == ABSENT)
        return;
    struct task_table *const table = desc->runtime_type ? &tables->runtime : &tables->ops;
    const int64_t stream = desc->on_any_stream == true ? ANY_STREAM : desc->stream;
    const uint64_t key = map_pair(stream, short_id(desc->task));
    const struct row *const held = map_get(&table->rows, key);
    const bool is_static = !text_is(desc->op_state, "dynamic");
    tables->has_rows = true;
    if (is_static && !held && table->rows.count < ROWS_HELD_MAX)
        map_put(&table->rows, key, xmemdup(&(struct row){.desc = *desc}, sizeof(struct row)));
    else if (!is_static || !held || !says_the_same(&held->desc, desc))
        untimed_add(&table->later, stream, short_id(desc->task), &desc->head);
}

/* Valid until the next call. */
static const struct op_desc *look_up(struct task_table *table, int64_t stream, int64_t task)
{
    static struct wide_record found;
    struct row *const held = map_get(&table->rows, map_pair(stream, task));
    if (held && !held->has_run) {
        held->has_run = true;
        return &held->desc;
    }
    while (untimed_take_stale(&table->later, &found))
        continue;
    if (!untimed_take(&table->later, stream, task, &found))
        return held ? &held->desc : NULL;
    if (held)
        held->desc = *as_op_desc(&found.head);
    return as_op_desc(&found.head);
}

static const struct op_desc *find_row(struct task_table *table, const struct task *task)
{
    const struct op_desc *const row = look_up(table, task->stream, task->task);
    return row ? row : look_up(table, ANY_STREAM, task->task);
}

static void describe_op(struct task *task, const struct op_desc *op)
{
    task->is_op = !text_is(op->task_type, "COMMUNICATION");
    task->name = op->name;
    task->op_type = op->op_type;
    task->task_type = op->task_type;
    task->op_state = op->op_state;
    task->model = op->model;
    task->model_name = op->model_name;
    task->blocks = op->blocks;
    task->size_bytes = op->size_bytes;
    task->input_shapes = op->input_shapes;
    task->input_dtypes = op->input_dtypes;
    task->input_formats = op->input_formats;
    task->output_shapes = op->output_shapes;
    task->output_dtypes = op->output_dtypes;
    task->output_formats = op->output_formats;
}

static void put_comm_task(struct reorder *output, const struct task *task, const struct op_desc *op)
{
    struct comm_task step = comm_task_blank;
    step.start_ns = task->start_ns;
    step.duration_ns = task->duration_ns;
    step.name = op->name;
    step.device = task->device;
    step.plane = op->plane;
    step.stream = task->stream;
    step.task = task->task;
    step.size_bytes = op->size_bytes;
    step.stage = op->stage;
    step.step = op->step;
    reorder_put(output, &step.head);
}

bool task_tables_describe(struct task_tables *tables, struct task *task, struct reorder *output)
{
    const struct op_desc *const launch = find_row(&tables->runtime, task);
    if (launch) {
        task->runtime_type = launch->runtime_type;
        task->name = task->kernel = launch->kernel;
        task->is_op = launch->kernel && text_starts_with(launch->runtime_type, "KERNEL");
    }
    const struct op_desc *const op = find_row(&tables->ops, task);
    if (op)
        describe_op(task, op);
    if (op && op->plane != ABSENT)
        put_comm_task(output, task, op);
    return launch || op;
}

const struct text *task_tables_name(const struct task_tables *tables, int64_t stream, int64_t task)
{
    const struct row *row = map_get(&tables->ops.rows, map_pair(stream, task));
    row = row ? row : map_get(&tables->ops.rows, map_pair(ANY_STREAM, task));
    return row ? row->desc.name : NULL;
}

static void free_table(struct task_table *table)
{
    static struct wide_record unused;
    map_free(&table->rows, free);
    while (untimed_take_rest(&table->later, &unused))
        continue;
}

void task_tables_free(struct task_tables *tables)
{
    free_table(&tables->ops);
    free_table(&tables->runtime);
}
