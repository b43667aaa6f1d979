/* hiprof.sh's tables of ops and tasks. Times are microseconds, on the device's own clock. */
#include "base/memory.h"
#include "format/hiprof/clock.h"
#include "format/msprof/tables/duration_groups.h"
#include "format/msprof/tables/table.h"
#include "format/msprof/tables/task_cells.h"
#include "model/task.h"

static void cell_own_time(struct table_run *run, const struct task *task, int64_t ns)
{
    cell_us(run, own_clock_ns(run->context, task->device, ns));
}

static bool is_compute_op(const struct task *task)
{
    return task_computes(task) && task->start_ns != ABSENT && task->duration_ns != ABSENT;
}

static void put_task_info(struct table_run *run, const struct record *record)
{
    const struct task *const task = as_task(record);
    cell_text(run, task->kernel || !task_is_op(task) ? task->kernel : task->name);
    cell_text(run, task_best_type(task));
    cell_int(run, task->stream);
    cell_int(run, task->task);
    cell_us(run, task->duration_ns);
    cell_own_time(run, task, task->start_ns);
    cell_own_time(run, task, end_of(task->start_ns, task->duration_ns));
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_task_info_table = {
    .name = "hiprof_task_info",
    .only_by_name = true,
    .kinds = {KIND_TASK},
    .needs = "prof-hwts",
    .headings = "kernel_name,kernel_type,stream_id,task_id,task_time,task_start,task_stop",
    .record = put_task_info,
};

struct op_summary_state {
    struct metric_columns metrics;
    bool has_row;
    int64_t last_end_ns;
};

static void open_summary(struct table_run *run)
{
    metric_columns_open(&((struct op_summary_state *)run->state)->metrics, run, false);
}

static void close_summary(struct table_run *run)
{
    metric_columns_free(&((struct op_summary_state *)run->state)->metrics);
}

static void put_summary(struct table_run *run, const struct record *record)
{
    struct op_summary_state *const summary = run->state;
    const struct task *const task = as_task(record);
    if (!is_compute_op(task))
        return;
    table_writer_text(run->table_writer, task->model_name, "");
    cell_int(run, task->task);
    cell_int(run, task->stream);
    cell_int(run, hiprof_iteration(record));
    cell_text(run, task->name);
    cell_text(run, task->op_type);
    cell_text(run, task->task_type);
    cell_own_time(run, task, task->start_ns);
    cell_us(run, task->duration_ns);
    cell_us(run, summary->has_row ? MAX(time_between(summary->last_end_ns, task->start_ns), 0) : 0);
    summary->last_end_ns = task_end(task);
    summary->has_row = true;
    cell_int(run, task->blocks);
    cell_shapes(run, task->input_shapes);
    cell_text(run, task->input_dtypes);
    cell_text(run, task->input_formats);
    cell_shapes(run, task->output_shapes);
    cell_text(run, task->output_dtypes);
    cell_text(run, task->output_formats);
    metric_columns_put(&summary->metrics, run, record);
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_op_summary_table = {
    .name = "hiprof_op_summary",
    .only_by_name = true,
    .kinds = {KIND_TASK},
    .needs = "prof-hwts",
    .needs_order = true,
    .state_size = sizeof(struct op_summary_state),
    .headings = "Model Name,Task ID,Stream ID,Infer ID,Op Name,Op Type,Task Type,Task Start Time,"
                "Task Duration,Task Wait Time,Block Dim,Input Shapes,Input Data Types,"
                "Input Formats,Output Shapes,Output Data Types,Output Formats",
    .open = open_summary,
    .record = put_summary,
    .close = close_summary,
};

/* Sampled counters have a row for each core, the others one for each task. The sums come first. */
static void head_counters(struct table_run *run, const struct record *first)
{
    table_writer_begin_headings(run->table_writer);
    table_writer_list(run->table_writer,
                      first->kind == KIND_CORE_TOTAL ? "Core ID" : "Task ID,Stream ID,Op Name");
    open_summary(run);
    table_writer_end_headings(run->table_writer);
    ((struct op_summary_state *)run->state)->has_row = true;
}

static void put_counters(struct table_run *run, const struct record *record)
{
    struct op_summary_state *const summary = run->state;
    struct metric_columns *const metrics = &summary->metrics;
    if (!summary->has_row)
        head_counters(run, record);
    if (!metric_columns_are_filled(metrics, record))
        return;
    if (record->kind == KIND_CORE_TOTAL) {
        cell_int(run, as_core_total(record)->core);
    } else {
        cell_int(run, as_task(record)->task);
        cell_int(run, as_task(record)->stream);
        cell_text(run, as_task(record)->name);
    }
    metric_columns_put(metrics, run, record);
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_ai_core_table = {
    .name = "hiprof_ai_core",
    .only_by_name = true,
    .kinds = {KIND_TASK, KIND_CORE_TOTAL},
    .needs = "prof-pmu",
    .state_size = sizeof(struct op_summary_state),
    .record = put_counters,
    .close = close_summary,
};

struct model {
    const struct text *name;
    struct tally all;
};

struct counter {
    struct duration_groups groups;
    struct map models; /* by the number of their groups */
};

static void count_op(struct table_run *run, const struct record *record)
{
    struct counter *const counter = run->state;
    const struct task *const task = as_task(record);
    if (!is_compute_op(task))
        return;
    const uint64_t key = task->model_name ? task->model_name->hash : (uint64_t)task->model;
    struct model *const model = map_obtain(&counter->models, key, sizeof *model);
    model->name = task->model_name;
    tally_add(&model->all, task->duration_ns);
    duration_groups_add(&counter->groups, (int64_t)key, task->op_type, task->task_type,
                        task->duration_ns);
}

static void put_count(void *context, const struct duration_group *group)
{
    struct table_run *const run = context;
    const struct model *const model =
        map_get(&((struct counter *)run->state)->models, (uint64_t)group->number);
    const double total = (double)model->all.total;
    table_writer_text(run->table_writer, model->name, "");
    cell_text(run, group->name);
    cell_text(run, group->class);
    cell_int(run, group->durations.count);
    cell_us(run, group->durations.total);
    cell_us(run, tally_mean(&group->durations));
    cell_us(run, group->durations.min);
    cell_us(run, group->durations.max);
    cell_short(run, total > 0 ? 100 * (double)group->durations.total / total : 0, 6);
    table_writer_end_row(run->table_writer);
}

static void put_counts(struct table_run *run)
{
    struct counter *const counter = run->state;
    duration_groups_drain(&counter->groups, duration_groups_by_total, put_count, run);
    map_free(&counter->models, free);
}

const struct table hiprof_op_counter_table = {
    .name = "hiprof_op_counter",
    .only_by_name = true,
    .kinds = {KIND_TASK},
    .needs = "prof-hwts",
    .state_size = sizeof(struct counter),
    .headings = "Model Name,Op Type,Core Type,Count,Total Time,Avg Time,Min Time,Max Time,Ratio",
    .record = count_op,
    .close = put_counts,
};

static void put_l2_cache(struct table_run *run, const struct record *record)
{
    const struct l2_cache *const cache = as_l2_cache(record);
    const struct capture *const capture = run->context->capture;
    cell_text(run, capture->job ? capture->job : capture->name);
    cell_text(run, capture->address ? capture->address : capture->host);
    cell_int(run, cache->device);
    cell_int(run, cache->task_type);
    cell_int(run, cache->stream);
    cell_int(run, cache->task);
    cell_short(run, cache->hit_rate, 6);
    cell_short(run, cache->victim_rate, 6);
    cell_text(run, cache->name);
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_l2_cache_table = {
    .name = "hiprof_l2_cache",
    .only_by_name = true,
    .kinds = {KIND_L2_CACHE},
    .needs = "prof-pmu",
    .headings = "job_id,host_id,device_id,task_type,stream_id,task_id,hit_rate,victim_rate,op_name",
    .record = put_l2_cache,
};
