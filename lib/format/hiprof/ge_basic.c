/* hiprof_ge_basic: a row for each op of a graph, from a job's own table or else from the tasks. */
#include "format/msprof/tables/table.h"
#include "format/msprof/tables/task_cells.h"
#include "model/task.h"

/* Tasks of a graph are listed once; past this many, their repeats are listed too. */
enum { REMEMBERED_MAX = 1 << 18 };

struct state {
    bool has_table;
    struct map listed;
};

static void put_tensors(struct table_run *run, const struct text *formats,
                        const struct text *shapes, const struct text *dtypes)
{
    int64_t count = dtypes != NULL;
    for (const char *c = text_or(dtypes, ""); *c; c++)
        count += *c == ';';
    cell_int(run, count);
    cell_text(run, formats);
    cell_shapes(run, shapes);
    cell_text(run, dtypes);
}

/* A task and an op_desc call these fields alike. */
#define PUT_OP(run, op)                                                                            \
    do {                                                                                           \
        table_writer_text((run)->table_writer, (op)->model_name, "");                              \
        cell_text(run, (op)->name);                                                                \
        cell_text(run, (op)->op_type);                                                             \
        cell_int(run, (op)->task);                                                                 \
        cell_int(run, (op)->blocks);                                                               \
        cell_int(run, (op)->stream);                                                               \
        put_tensors(run, (op)->input_formats, (op)->input_shapes, (op)->input_dtypes);             \
        put_tensors(run, (op)->output_formats, (op)->output_shapes, (op)->output_dtypes);          \
        table_writer_end_row((run)->table_writer);                                                 \
    } while (0)

static bool is_repeat(struct state *state, const struct task *task)
{
    if (task->model == ABSENT && !text_is(task->op_state, "static"))
        return false;
    const uint64_t key = hash_word(map_pair(task->stream, task->task)) ^
                         hash_word(map_pair(task->device, task->model) + 1) ^
                         (task->name ? task->name->hash : 0);
    if (state->listed.count == REMEMBERED_MAX)
        return map_get(&state->listed, key) != NULL;
    return map_put(&state->listed, key, state) != NULL;
}

static void put_row(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (record->kind == KIND_OP_DESC) {
        const struct op_desc *const op = as_op_desc(record);
        if (op->runtime_type || op->plane != ABSENT)
            return;
        state->has_table = true;
        PUT_OP(run, op);
    } else if (!state->has_table && task_is_op(as_task(record)) &&
               !is_repeat(state, as_task(record))) {
        PUT_OP(run, as_task(record));
    }
}

static void close_table(struct table_run *run)
{
    map_free(&((struct state *)run->state)->listed, NULL);
}

const struct table hiprof_ge_basic_table = {
    .name = "hiprof_ge_basic",
    .only_by_name = true,
    .kinds = {KIND_OP_DESC, KIND_TASK},
    .needs = "prof-hwts",
    .state_size = sizeof(struct state),
    .headings = "Model Name,Op Name,Op Type,Task ID,Block Dim,Stream ID,Input Count,Input Formats,"
                "Input Shapes,Input Data Types,Output Count,Output Formats,Output Shapes,"
                "Output Data Types",
    .record = put_row,
    .close = close_table,
};
