/* op_summary, and kernel_details, the PyTorch profiler's copy: a row for each run of an op. */
#include "base/bytes.h"
#include "base/memory.h"
#include "format/msprof/tables/table.h"
#include "format/msprof/tables/task_cells.h"
#include "model/task.h"

#define TENSOR_HEADINGS                                                                            \
    "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats"

struct state {
    bool has_subtasks, has_steps, has_iterations, is_brief, has_tensors;
    struct map steps;     /* by device: the one that its marks have opened */
    struct map last_ends; /* by device */
    struct metric_columns metrics;
};

static void open_table(struct table_run *run)
{
    struct state *const state = run->state;
    const struct capture_context *const context = run->context;
    state->has_subtasks = !context->device_count || context->devices[0]->has_subtasks != false;
    if (state->has_subtasks)
        table_writer_word(run->table_writer, "Mix Block Num");
    table_writer_list(run->table_writer, "HF32 Eligible," TENSOR_HEADINGS);
    if (state->has_subtasks)
        table_writer_word(run->table_writer, "Context ID");
    metric_columns_open(&state->metrics, run, true);
    if (context->device_count && context->devices[0]->pmu_model && !context->metric_count)
        diag_note("%s: has counters but no metrics; add prof-pmu for those columns of op_summary",
                  text_or(context->capture->name, "input"));
}

static void open_op_summary(struct table_run *run)
{
    struct state *const state = run->state;
    state->has_iterations = run->by_iteration;
    table_writer_begin_headings(run->table_writer);
    table_writer_list(run->table_writer,
                      run->by_iteration ? "Device_id,Model Name,Model ID,Task ID,Stream ID,Infer ID"
                                        : "Device_id,Model ID,Task ID,Stream ID");
    table_writer_list(run->table_writer, "Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
                                         "Task Duration(us),Task Wait Time(us),Block Num");
    open_table(run);
    table_writer_end_headings(run->table_writer);
}

/* At level 0 the PyTorch profiler keeps only the first columns, and new releases the tensors. */
static void open_kernel_details(struct table_run *run)
{
    struct state *const state = run->state;
    const struct capture_context *const context = run->context;
    state->is_brief = context->capture->level == 0 && !context->metric_count;
    state->has_tensors = !context->capture->source;
    state->has_steps = !context->device_count && vendor_is_torch(context);
    for (size_t i = 0; i < context->device_count; i++)
        state->has_steps |= context->devices[i]->has_marks == true;
    table_writer_begin_headings(run->table_writer);
    table_writer_list(run->table_writer, state->has_steps ? "Step Id,Device_id" : "Device_id");
    table_writer_list(run->table_writer, state->is_brief
                                             ? "Name,Type"
                                             : "Model ID,Task ID,Stream ID,Name,Type,OP State");
    table_writer_list(run->table_writer,
                      "Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Num");
    if (!state->is_brief)
        open_table(run);
    else if (state->has_tensors)
        table_writer_list(run->table_writer, TENSOR_HEADINGS);
    table_writer_end_headings(run->table_writer);
}

static void follow_steps(struct state *state, const struct mark *mark)
{
    if (text_is(mark->point, "step_start"))
        store_i64(map_obtain(&state->steps, (uint64_t)mark->device, sizeof mark->index),
                  mark->index);
    else if (text_is(mark->point, "step_end"))
        free(map_remove(&state->steps, (uint64_t)mark->device));
}

/* The step that launched it; for an op that nothing launched, the step in which it ran. */
static int64_t step_of(const struct state *state, const struct task *task)
{
    const int64_t *const open = map_get(&state->steps, (uint64_t)task->device);
    return or_else(task->step, open ? *open : ABSENT);
}

static bool is_listed(const struct task *task)
{
    const struct text *const type = task->task_type;
    return task_is_op(task) && !text_is(type, "WRITE_BACK") && !text_is(type, "INVALID") &&
           (!task_has_comm_type(task) || task_is_aiv_comm(task));
}

/* Since the end of the device's previous row, whatever its stream. */
static void put_wait_time(struct table_run *run, const struct task *task)
{
    struct state *const state = run->state;
    int64_t *last_end_ns = map_get(&state->last_ends, (uint64_t)task->device);
    if (last_end_ns) {
        cell_us(run, MAX(subtract_clamped(task->start_ns, *last_end_ns), 0));
    } else {
        table_writer_word(run->table_writer, "0");
        last_end_ns = map_obtain(&state->last_ends, (uint64_t)task->device, sizeof *last_end_ns);
    }
    *last_end_ns = task_end(task);
}

static void put_tensors(struct table_run *run, const struct task *task)
{
    cell_shapes(run, task->input_shapes);
    cell_text(run, task->input_dtypes);
    cell_text(run, task->input_formats);
    cell_shapes(run, task->output_shapes);
    cell_text(run, task->output_dtypes);
    cell_text(run, task->output_formats);
}

static void put_details(struct table_run *run, const struct task *task)
{
    struct state *const state = run->state;
    const bool is_collective = task->task == ABSENT && text_is(task->task_type, "COMMUNICATION");
    if (state->has_subtasks)
        cell_int(run, is_collective ? ABSENT : or_else(task->mix_blocks, 0));
    cell_text(run, task->hf32 == ABSENT ? NULL : task->hf32 ? TEXT("YES") : TEXT("NO"));
    put_tensors(run, task);
    if (state->has_subtasks)
        cell_int(run, task->context);
    metric_columns_put(&state->metrics, run, &task->head);
}

/* `record` is the task, or the op that it stands for. */
static void put_row(struct table_run *run, const struct task *task, const struct record *record)
{
    const struct state *const state = run->state;
    if (!vendor_shows_task(run->context, task))
        return;
    if (state->has_steps)
        table_writer_int(run->table_writer, step_of(state, task), "");
    cell_int(run, task->device);
    if (state->has_iterations)
        cell_text(run, task->model_name);
    if (!state->is_brief) {
        cell_int(run, or_else(task->model, VENDOR_NONE));
        cell_int(run, task->task);
        cell_int(run, task->stream);
    }
    if (state->has_iterations) {
        const struct kind *const kind = kind_get(record->kind);
        table_writer_value(run->table_writer,
                           record_value(kind, record, kind_find_slot(kind, TEXT("iteration"))),
                           NOT_AVAILABLE);
    }
    cell_text(run, task->name);
    cell_text(run, task->op_type);
    if (!state->is_brief)
        cell_text(run, task->op_state);
    cell_text(run, task->task_type);
    cell_wall_time(run, task->start_ns);
    cell_us(run, task->duration_ns);
    put_wait_time(run, task);
    cell_int(run, or_else(task->blocks, 0));
    if (!state->is_brief)
        put_details(run, task);
    else if (state->has_tensors)
        put_tensors(run, task);
    table_writer_end_row(run->table_writer);
}

static void put_op(struct table_run *run, const struct record *record)
{
    if (record->kind == KIND_MARK) {
        follow_steps(run->state, as_mark(record));
        return;
    }
    if (record->kind == KIND_TASK) {
        if (is_listed(as_task(record)))
            put_row(run, as_task(record), record);
        return;
    }
    const struct comm_op *const op = as_comm_op(record);
    if (op->is_fused == true) /* its kernel has the row */
        return;
    struct task task = task_blank;
    task.start_ns = op->start_ns;
    task.duration_ns = op->duration_ns;
    task.name = op->name;
    task.op_type = op->op_type;
    task.task_type = TEXT("COMMUNICATION");
    task.device = op->device;
    task.model = op->model;
    task.step = op->step;
    put_row(run, &task, record);
}

static void close_table(struct table_run *run)
{
    struct state *const state = run->state;
    map_free(&state->last_ends, free);
    metric_columns_free(&state->metrics);
    map_free(&state->steps, free);
}

const struct table op_summary_table = {
    .name = "op_summary",
    .kinds = {KIND_TASK, KIND_COMM_OP},
    .needs = "prof-hwts",
    .interleaves = true,
    .state_size = sizeof(struct state),
    .open = open_op_summary,
    .record = put_op,
    .close = close_table,
};

const struct table kernel_details_table = {
    .name = "kernel_details",
    .kinds = {KIND_MARK, KIND_TASK, KIND_COMM_OP},
    .needs = "prof-hwts",
    .interleaves = true,
    .is_torch = true,
    .state_size = sizeof(struct state),
    .open = open_kernel_details,
    .record = put_op,
    .close = close_table,
};
