/* op_summary, and kernel_details, the PyTorch profiler's copy: a row for each run of an op. */
#include "base/bytes.h"
#include "base/memory.h"
#include "format/msprof/tables/table.h"
#include "format/msprof/tables/task_cells.h"
#include "model/task.h"

struct state {
    bool has_subtasks, has_steps, has_iterations, is_brief;
    struct map steps;     /* by device: the one that its marks have opened */
    struct map last_ends; /* by device */
    struct metric_columns metrics;
};

static void open_table(struct table_run *run)
{
    struct state *const state = run->state;
    const struct scene *const scene = run->scene;
    state->has_subtasks = !scene->device_count || scene->devices[0]->has_subtasks != false;
    if (state->has_subtasks)
        sheet_word(run->sheet, "Mix Block Num");
    sheet_list(run->sheet, "HF32 Eligible,Input Shapes,Input Data Types,Input Formats,"
                           "Output Shapes,Output Data Types,Output Formats");
    if (state->has_subtasks)
        sheet_word(run->sheet, "Context ID");
    metric_columns_open(&state->metrics, run, true);
    if (scene->device_count && scene->devices[0]->pmu_model && !scene->metric_count)
        diag_note("%s: has counters but no metrics; add prof-pmu for those columns of op_summary",
                  text_or(scene->capture->name, "input"));
}

static void open_op_summary(struct table_run *run)
{
    struct state *const state = run->state;
    state->has_iterations = run->by_iteration;
    sheet_begin_headings(run->sheet);
    sheet_list(run->sheet, run->by_iteration
                               ? "Device_id,Model Name,Model ID,Task ID,Stream ID,Infer ID"
                               : "Device_id,Model ID,Task ID,Stream ID");
    sheet_list(run->sheet, "Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
                           "Task Duration(us),Task Wait Time(us),Block Num");
    open_table(run);
    sheet_end_headings(run->sheet);
}

/* At level 0 the PyTorch profiler keeps only the columns that have values. */
static void open_kernel_details(struct table_run *run)
{
    struct state *const state = run->state;
    const struct scene *const scene = run->scene;
    state->is_brief = scene->capture->level == 0 && !scene->metric_count;
    state->has_steps = !scene->device_count && vendor_is_torch(scene);
    for (size_t i = 0; i < scene->device_count; i++)
        state->has_steps |= scene->devices[i]->has_marks == true;
    sheet_begin_headings(run->sheet);
    sheet_list(run->sheet, state->has_steps ? "Step Id,Device_id" : "Device_id");
    sheet_list(run->sheet,
               state->is_brief ? "Name,Type" : "Model ID,Task ID,Stream ID,Name,Type,OP State");
    sheet_list(run->sheet, "Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Num");
    if (!state->is_brief)
        open_table(run);
    sheet_end_headings(run->sheet);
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
        sheet_word(run->sheet, "0");
        last_end_ns = map_obtain(&state->last_ends, (uint64_t)task->device, sizeof *last_end_ns);
    }
    *last_end_ns = task_end(task);
}

static void put_details(struct table_run *run, const struct task *task)
{
    struct state *const state = run->state;
    const bool is_collective = task->task == ABSENT && text_is(task->task_type, "COMMUNICATION");
    if (state->has_subtasks)
        cell_int(run, is_collective ? ABSENT : or_else(task->mix_blocks, 0));
    cell_text(run, task->hf32 == ABSENT ? NULL : task->hf32 ? TEXT("YES") : TEXT("NO"));
    cell_shapes(run, task->input_shapes);
    cell_text(run, task->input_dtypes);
    cell_text(run, task->input_formats);
    cell_shapes(run, task->output_shapes);
    cell_text(run, task->output_dtypes);
    cell_text(run, task->output_formats);
    if (state->has_subtasks)
        cell_int(run, task->context);
    metric_columns_put(&state->metrics, run, &task->head);
}

/* `record` is the task, or the op that it stands for. */
static void put_row(struct table_run *run, const struct task *task, const struct record *record)
{
    const struct state *const state = run->state;
    if (!vendor_shows_task(run->scene, task))
        return;
    if (state->has_steps)
        sheet_int(run->sheet, step_of(state, task), "");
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
        sheet_value(run->sheet, record_value(kind, record, kind_find_slot(kind, TEXT("iteration"))),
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
    sheet_end_row(run->sheet);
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
