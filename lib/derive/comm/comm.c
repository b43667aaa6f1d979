#include "derive/comm/comm.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/comm/ops.h"
#include "derive/comm/path.h"
#include "derive/comm/ranks.h"
#include "model/task.h"
#include "stream/merge.h"

struct comm {
    const struct comm_options *options;
    struct stage stage;
    bool holds_ranks;
    struct ranks ranks;

    /* These describe the current capture: */
    struct comm_output comm_output;
    bool is_analysed;
    struct order order;
    struct merge work;
    uint32_t task_iteration_slot, op_iteration_slot,
        traffic_iteration_slot; /* the slots of `iteration` */
    struct comm_ops ops;
    struct map paths;             /* by device */
    struct spool earlier_results; /* imported, for other steps, or without a capture record */
};

static bool is_result(uint32_t kind)
{
    return kind == KIND_COMM_TIME || kind == KIND_COMM_LINK || kind == KIND_COMM_SIZE ||
           kind == KIND_COMM_MATRIX || kind == KIND_COMM_PATH || kind == KIND_COMM_WAIT;
}

static bool is_summary_kind(const struct kind *kind)
{
    const uint32_t id = kind->id;
    return kind->traits & KIND_IS_NOTE || is_result(id) || id == KIND_ITERATION ||
           id == KIND_BREAKDOWN || id == KIND_STAT || id == KIND_ADVICE || id == KIND_COLLECTIVE ||
           id == KIND_CLOCK_OFFSET || id == KIND_ENV_VAR || id == KIND_IDLE_TIME ||
           id == KIND_LATENCY_OFFSET || id == KIND_BUDGET;
}

static bool is_detail(const struct record *record)
{
    switch (record->kind) {
    case KIND_COMM_LINK:
        return text_is(as_comm_link(record)->scope, "op");
    case KIND_COMM_SIZE:
        return !text_is(as_comm_size(record)->scope, "run");
    case KIND_COMM_MATRIX:
        return text_is(as_comm_matrix(record)->scope, "op");
    case KIND_COMM_PATH:
        return text_is(as_comm_path(record)->work, "compute");
    default:
        return false;
    }
}

static void put(void *state, const struct record *record)
{
    struct comm *const comm = state;
    const struct comm_options *const options = comm->options;
    if (options->summary && is_detail(record))
        return;
    if (options->sink)
        options->sink->put(options->sink->state, record);
    else if (comm->holds_ranks)
        ranks_add(&comm->ranks, record);
    else
        writer_put(options->writer, record);
}

static bool is_for_sink(uint32_t kind)
{
    return is_result(kind) || kind == KIND_ITERATION || kind == KIND_BREAKDOWN ||
           kind == KIND_TORCH_OP;
}

static void pass_on(struct comm *comm, struct batch *batch)
{
    const struct comm_options *const options = comm->options;
    if (options->sink ? !is_for_sink(batch->kind->id)
                      : options->summary && !is_summary_kind(batch->kind))
        return;
    if (!options->sink && !options->summary && !comm->holds_ranks) {
        writer_pass(options->writer, batch);
        return;
    }
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        put(comm, rows_at(rows, i));
}

static void on_open(void *state, const struct capture_context *context)
{
    struct comm *const comm = state;
    const struct comm_sink *const sink = comm->options->sink;
    comm->comm_output = (struct comm_output){context, put, comm};
    comm->is_analysed = stage_is_done(&comm->stage, context);
    comm->task_iteration_slot = kind_slot(kind_get(KIND_TASK), TEXT("iteration"), TYPE_INT);
    comm->op_iteration_slot = kind_slot(kind_get(KIND_COMM_OP), TEXT("iteration"), TYPE_INT);
    comm->traffic_iteration_slot =
        kind_slot(kind_get(KIND_COMM_TRAFFIC), TEXT("iteration"), TYPE_INT);
    comm->ops = (struct comm_ops){.comm_output = &comm->comm_output};
    comm_ops_open(&comm->ops);
    order_reset(&comm->order);
    merge_add_kind(&comm->work, KIND_COMM_OP);
    merge_add_kind(&comm->work, KIND_COMM_TASK);
    merge_add_kind(&comm->work, KIND_COMM_TRAFFIC);
    if (sink)
        sink->open(sink->state, context);
    else
        merge_add_kind(&comm->work, KIND_TASK);
    if (comm->holds_ranks)
        ranks_enter(&comm->ranks, context);
}

static void on_batch(void *state, struct batch *batch)
{
    struct comm *const comm = state;
    if (!comm->is_analysed && is_result(batch->kind->id)) {
        const struct rows *const rows = batch_rows(batch);
        const size_t size = record_size_for(rows->width);
        for (uint32_t i = 0; i < rows->count; i++)
            memcpy(spool_push(&comm->earlier_results, size), rows_at(rows, i), size);
        return;
    }
    if (!comm->is_analysed && merge_has_kind(&comm->work, batch->kind->id))
        merge_push(&comm->work, rows_in_order(&comm->order, batch));
    if (require_joined(batch))
        pass_on(comm, batch);
}

static void add_to_path(struct comm *comm, const struct comm_path *op)
{
    if (comm->paths.count > CAPTURE_CONTEXT_ITEMS_MAX)
        fatal("a capture is over the limit of %d devices", CAPTURE_CONTEXT_ITEMS_MAX);
    struct path *const path = map_obtain(&comm->paths, (uint64_t)op->device, sizeof *path);
    path->comm_output = &comm->comm_output;
    path_add(path, op);
}

static void add_op(struct comm *comm, const struct comm_op *op)
{
    struct comm_path step = comm_path_blank;
    step.iteration = record_int(&op->head, comm->op_iteration_slot);
    comm_ops_add_op(&comm->ops, op, step.iteration);
    step.device = op->device;
    step.model = op->model;
    step.begin_ns = op->start_ns;
    step.time_ns = op->duration_ns;
    step.work = TEXT("communication");
    step.name = op->name;
    step.op_type = op->op_type;
    step.op = op->op;
    if (!comm->options->sink && comm->comm_output.context->capture->lacks_tasks != true)
        add_to_path(comm, &step);
}

static void add_compute(struct comm *comm, const struct task *task)
{
    struct comm_path step = comm_path_blank;
    step.device = task->device;
    step.model = task->model;
    step.iteration = record_int(&task->head, comm->task_iteration_slot);
    step.begin_ns = task->start_ns;
    step.time_ns = task->duration_ns;
    step.work = TEXT("compute");
    step.name = task->name;
    step.op_type = task->op_type;
    step.stream = task->stream;
    add_to_path(comm, &step);
    comm_ops_add_compute(&comm->ops, task);
}

static void analyse_until(struct comm *comm, int64_t time_ns)
{
    for (const struct record *record; (record = merge_peek(&comm->work, time_ns));
         merge_pop(&comm->work)) {
        if (record->kind == KIND_COMM_TRAFFIC)
            comm_ops_add_traffic(&comm->ops, as_comm_traffic(record),
                                 record_int(record, comm->traffic_iteration_slot));
        else if (merge_next_time(&comm->work) == ABSENT)
            comm->ops.stray_tasks += record->kind == KIND_COMM_TASK;
        else if (record->kind == KIND_COMM_OP)
            add_op(comm, as_comm_op(record));
        else if (record->kind == KIND_COMM_TASK)
            comm_ops_add_task(&comm->ops, as_comm_task(record));
        else if (task_computes(as_task(record)))
            add_compute(comm, as_task(record));
    }
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct comm *const comm = state;
    comm->order.watermark = MAX(comm->order.watermark, time_ns);
    analyse_until(comm, comm->order.watermark);
    if (comm->options->summary || comm->options->sink)
        return;
    if (comm->holds_ranks)
        ranks_add(&comm->ranks, &(struct watermark){watermark_blank.head, time_ns}.head);
    else
        writer_watermark(comm->options->writer, time_ns);
}

static void report_gaps(const struct comm *comm)
{
    const struct comm_ops *const ops = &comm->ops;
    if (ops->undescribed)
        comm_output_note(&comm->comm_output, "no_comm_detail", ops->undescribed,
                         "%" PRId64
                         " communication op(s) have only a start and an end; wait, transit and "
                         "links need level 1; an export must also include its timeline or database",
                         ops->undescribed);
    if (ops->stray_tasks)
        comm_output_note(&comm->comm_output, "stray_comm_tasks", ops->stray_tasks,
                         "%" PRId64
                         " communication task(s) do not belong to any op, and are not counted",
                         ops->stray_tasks);
    if (!ops->measured && !ops->undescribed && !ops->stray_tasks && !comm->options->quiet)
        comm_output_note(&comm->comm_output, "no_communication", ABSENT, "has no communication");
}

static void on_close(void *state)
{
    struct comm *const comm = state;
    const struct comm_sink *const sink = comm->options->sink;
    analyse_until(comm, INT64_MAX);
    comm_ops_close(&comm->ops);
    struct path *path;
    MAP_EACH (path, &comm->paths)
        path_finish(path);
    struct spool *const earlier = &comm->earlier_results;
    if (!capture_has_stage(comm->comm_output.context, "prof-comm") && !earlier->count && !sink &&
        !failed())
        report_gaps(comm);
    const bool is_outdated = comm->ops.measured || comm->ops.undescribed;
    for (; earlier->count && !is_outdated; spool_pop(earlier)) {
        const struct record *const result = spool_peek(earlier);
        if (result->kind != KIND_COMM_PATH || !comm->paths.count)
            put(comm, result);
    }
    if (sink)
        sink->close(sink->state);
    spool_free(earlier);
    map_free(&comm->paths, free);
    merge_free(&comm->work);
}

/* Held captures take their context records from the capture context. */
static void ignore_context(void *state, const struct record *record)
{
    (void)state;
    (void)record;
}

bool comm_analyse(const struct comm_options *options, struct words paths)
{
    struct comm *const comm = xcalloc(1, sizeof *comm);
    comm->options = options;
    comm->holds_ranks = options->merge || options->align;
    comm->stage = (struct stage){.state = comm,
                                 .writer = options->writer,
                                 .once = "prof-comm",
                                 .reads_again = true,
                                 .open = on_open,
                                 .batch = on_batch,
                                 .watermark = on_watermark,
                                 .close = on_close,
                                 .context = comm->holds_ranks ? ignore_context : NULL};
    stage_run(&comm->stage, paths);
    ranks_finish(&comm->ranks, options->writer, options->align);
    free(comm);
    return !failed();
}
