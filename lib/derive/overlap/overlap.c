#include "derive/overlap/overlap.h"

#include "base/memory.h"
#include "derive/overlap/breakdown.h"
#include "derive/overlap/gaps.h"
#include "derive/overlap/latency.h"
#include "derive/overlap/rounds.h"
#include "model/ops/op_class.h"
#include "stream/merge.h"
#include "stream/reorder.h"

struct overlap {
    struct writer *writer;
    struct overlap_options options;
    const struct capture_context *context;
    uint32_t task_iteration_slot, comm_op_iteration_slot; /* the slots of `iteration` */
    struct order order;
    struct merge work;
    struct map devices;
    struct map host_steps; /* when each ProfilerStep began, by its number */
    struct host_spans host;
    struct map passing_clocks; /* by device: tasks are passed on before the sweep reaches them */
    struct rounds rounds;
    bool has_work;
    struct spool earlier_totals; /* they stay if the ops are gone, as in a summary */
    struct reorder output;
};

struct device_sweep {
    struct sweep sweep;
    struct breakdown_builder breakdown_builder;
    struct gap_finder gaps;
    struct idle_causes idle;
    struct launch_clock clock;
    int64_t graph_launch_ns; /* of the latest task that runs a graph */
    struct overlap *overlap;
    int64_t device;
};

static void put_interval(void *context, enum activity activity, struct time_range time_range)
{
    const struct device_sweep *const device = context;
    const struct text *const states[] = {TEXT("compute"), TEXT("communication"),
                                         TEXT("exposed_comm"), TEXT("idle")};
    struct interval interval = interval_blank;
    interval.start_ns = time_range.start_ns;
    interval.duration_ns = subtract_clamped(time_range.end_ns, time_range.start_ns);
    interval.device = device->device;
    interval.state = states[activity];
    reorder_put(&device->overlap->output, &interval.head);
}

static struct device_sweep *device_of(struct overlap *overlap, int64_t number)
{
    struct device_sweep *const device =
        map_obtain(&overlap->devices, (uint64_t)number, sizeof *device);
    if (!device->overlap) {
        device->sweep = (struct sweep){.report = put_interval, .context = device};
        device->breakdown_builder =
            (struct breakdown_builder){.writer = overlap->writer,
                                       .rank = overlap->context->capture->rank,
                                       .device = number,
                                       .idle = &device->idle};
        device->graph_launch_ns = ABSENT;
        device->overlap = overlap;
        device->device = number;
    }
    return device;
}

static struct time_range time_range_of(const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    return (struct time_range){record_start(kind, record), record_end(kind, record)};
}

/*
 * The profiler's own tasks, and kernels that are not ops, do not show that the device was in use.
 */
static bool widens_span(const struct text *type)
{
    return !text_is(type, "KERNEL_AICORE") && !text_is(type, "KERNEL_AIVEC") &&
           !text_starts_with(type, "KERNEL_MIX_") && !text_is(type, "FFTS_PLUS") &&
           !text_is(type, "PROFILING_ENABLE") && !text_is(type, "PROFILING_DISABLE");
}

/* Returns when the host launched the task, on the device's clock, or ABSENT. */
static int64_t take_launch(struct device_sweep *device, const struct task *task)
{
    if (capture_has_two_clocks(device->overlap->context))
        return ABSENT;
    const int64_t latency_ns = launch_clock_add(&device->clock, task);
    return latency_ns == ABSENT ? ABSENT : subtract_clamped(task->start_ns, latency_ns);
}

/* Also completes the op's launch time. */
static void add_work(struct device_sweep *device, const struct work *work, struct next_op *op,
                     int64_t model)
{
    op->launch.drift_ns = launch_clock_drift(&device->clock, work->time_range.start_ns);
    if (model != ABSENT) { /* its own launch was when the graph was built */
        op->launch.ns = MAX(op->launch.ns, device->graph_launch_ns);
        op->lacks_graph_launch = device->graph_launch_ns == ABSENT;
    }
    sweep_add(&device->sweep, work->activity, work->time_range);
    idle_causes_begin_op(&device->idle, op);
    breakdown_builder_add_work(&device->breakdown_builder, work);
    idle_causes_end_op(&device->idle, work->time_range);
}

static void add_compute(struct overlap *overlap, const struct task *op)
{
    struct device_sweep *const device = device_of(overlap, op->device);
    const struct work work = {COMPUTE, time_range_of(&op->head),
                              record_int(&op->head, overlap->task_iteration_slot), false,
                              task_is_comm_kernel(op)};
    struct next_op next = {op->name,
                           op->kernel,
                           op->stream,
                           {take_launch(device, op), 0, op->launch_ns == ABSENT},
                           false};
    add_work(device, &work, &next, op->model);
    host_spans_note_launch(&overlap->host, op->thread, op->start_ns);
    struct gap gap;
    if (gaps_add_compute(&device->gaps, op, next.launch, overlap->options.shortest_gap_ns, &gap)) {
        gap.iteration = work.iteration;
        reorder_put(&overlap->output, &gap.head);
    }
}

static void add_communication(struct overlap *overlap, const struct comm_op *op)
{
    struct device_sweep *const device = device_of(overlap, op->device);
    const struct work work = {COMMUNICATION, time_range_of(&op->head),
                              record_int(&op->head, overlap->comm_op_iteration_slot),
                              text_starts_with(op->name, "hcom_receive"), false};
    struct next_op next = {op->name, NULL, ABSENT, {ABSENT, 0, true}, false};
    if (op->call_ns != ABSENT && !capture_has_two_clocks(overlap->context))
        next.launch.ns = subtract_clamped(op->call_ns, device->clock.offset_ns);
    add_work(device, &work, &next, op->model);
    gaps_add_communication(&device->gaps, work.time_range);
}

static void add_other(struct overlap *overlap, const struct task *task)
{
    struct device_sweep *const device = device_of(overlap, task->device);
    if (widens_span(task->runtime_type))
        sweep_add(&device->sweep, IDLE, time_range_of(&task->head));
    const int64_t launch_ns = take_launch(device, task);
    if (text_is(task_kind_of_work(task), "MODEL_EXECUTE"))
        device->graph_launch_ns = launch_ns;
    gaps_add_other(&device->gaps, task);
    idle_causes_add_other(&device->idle, task);
}

static void add_host_spans(struct overlap *overlap, int64_t before_ns)
{
    /* Spans wait for the first device, because one of them may last into its first idle time. */
    for (struct host_span span;
         overlap->devices.count && host_spans_next(&overlap->host, before_ns, &span);) {
        struct device_sweep *device;
        MAP_EACH (device, &overlap->devices)
            idle_causes_add_host(&device->idle, &span, device->clock.offset_ns);
    }
}

static void note_host_steps(struct overlap *overlap, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct torch_op *const op = as_torch_op(rows_at(rows, i));
        if (op->step != ABSENT)
            store_i64(map_obtain(&overlap->host_steps, (uint64_t)op->step, sizeof op->start_ns),
                      op->start_ns);
    }
}

/* A ProfilerStep opens on the host, some time before its first work reaches the device. */
static void add_step(struct overlap *overlap, const struct iteration *step)
{
    const int64_t *const host_ns = map_get(&overlap->host_steps, (uint64_t)step->iteration);
    const bool has_host = host_ns && *host_ns != ABSENT && text_is(step->source, "step");
    breakdown_builder_add_step(&device_of(overlap, step->device)->breakdown_builder, step,
                               has_host ? MIN(*host_ns, step->start_ns) : step->start_ns);
}

static void sweep_over(struct overlap *overlap, const struct record *record)
{
    if (record->kind == KIND_ITERATION) {
        add_step(overlap, as_iteration(record));
    } else if (record->kind == KIND_COMM_OP) {
        add_communication(overlap, as_comm_op(record));
    } else if (record->kind == KIND_OUTER_TASK) {
        const struct outer_task *const task = as_outer_task(record);
        if (widens_span(task->runtime_type))
            sweep_add(&device_of(overlap, task->device)->sweep, IDLE, time_range_of(record));
    } else if (task_computes(as_task(record))) {
        add_compute(overlap, as_task(record));
    } else {
        add_other(overlap, as_task(record));
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct overlap *const overlap = state;
    overlap->context = context;
    overlap->has_work = false;
    overlap->task_iteration_slot = kind_slot(kind_get(KIND_TASK), TEXT("iteration"), TYPE_INT);
    overlap->comm_op_iteration_slot =
        kind_slot(kind_get(KIND_COMM_OP), TEXT("iteration"), TYPE_INT);
    order_reset(&overlap->order);
    merge_add_kind(&overlap->work, KIND_ITERATION);
    merge_add_kind(&overlap->work, KIND_TASK);
    merge_add_kind(&overlap->work, KIND_COMM_OP);
    merge_add_kind(&overlap->work, KIND_OUTER_TASK);
}

static void put_with_latency(struct overlap *overlap, const struct rows *rows)
{
    const uint32_t slot = kind_slot(kind_get(KIND_TASK), TEXT("latency_ns"), TYPE_INT);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct task *const task = as_task(rows_at(rows, i));
        const int64_t latency_ns =
            launch_clock_add(map_obtain(&overlap->passing_clocks, (uint64_t)task->device,
                                        sizeof(struct launch_clock)),
                             task);
        writer_put_with(overlap->writer, &task->head, slot,
                        or_else(latency_ns, record_int(&task->head, slot)));
    }
}

static void hold_totals(struct overlap *overlap, const struct rows *rows)
{
    const size_t size = record_size_for(rows->width);
    for (uint32_t i = 0; i < rows->count; i++)
        memcpy(spool_push(&overlap->earlier_totals, size), rows_at(rows, i), size);
}

static void on_batch(void *state, struct batch *batch)
{
    struct overlap *const overlap = state;
    const uint32_t kind = batch->kind->id;
    const bool can_measure = overlap->context->capture->lacks_tasks != true;
    if (can_measure && merge_has_kind(&overlap->work, kind))
        merge_push(&overlap->work, rows_in_order(&overlap->order, batch));
    if (kind == KIND_EVENT)
        rounds_add(&overlap->rounds, batch_rows(batch));
    if (kind == KIND_TORCH_OP)
        note_host_steps(overlap, batch_rows(batch));
    if (host_spans_reads(kind) && !capture_has_two_clocks(overlap->context))
        host_spans_add(&overlap->host, batch_rows(batch));
    const bool is_total =
        kind == KIND_BREAKDOWN || kind == KIND_IDLE_TIME || kind == KIND_LATENCY_OFFSET;
    if (is_total)
        hold_totals(overlap, batch_rows(batch));
    overlap->has_work |= can_measure && (kind == KIND_TASK || kind == KIND_COMM_OP);
    /* Results of an earlier run are made anew. */
    if (!require_joined(batch) || kind == KIND_INTERVAL || kind == KIND_GAP || is_total ||
        kind == KIND_COMM_ROUND)
        return;
    if (kind == KIND_TASK && overlap->options.adds_latency &&
        !capture_has_two_clocks(overlap->context))
        put_with_latency(overlap, batch_rows(batch));
    else
        writer_pass(overlap->writer, batch);
}

static void on_watermark(void *state, int64_t time_ns)
{
    struct overlap *const overlap = state;
    overlap->order.watermark = time_ns = MAX(overlap->order.watermark, time_ns);
    for (const struct record *record; (record = merge_peek(&overlap->work, time_ns));
         merge_pop(&overlap->work)) {
        if (merge_next_time(&overlap->work) == ABSENT)
            continue;
        add_host_spans(overlap, merge_next_time(&overlap->work));
        sweep_over(overlap, record);
    }
    add_host_spans(overlap, time_ns);
    int64_t settled = MIN(time_ns, rounds_earliest(&overlap->rounds));
    struct device_sweep *device;
    MAP_EACH (device, &overlap->devices) {
        const int64_t earliest = sweep_advance(&device->sweep, time_ns);
        settled = MIN(settled, MIN(earliest, gaps_earliest(&device->gaps)));
    }
    reorder_release(&overlap->output, overlap->writer, settled);
}

static void on_close(void *state)
{
    struct overlap *const overlap = state;
    on_watermark(overlap, INT64_MAX);
    struct device_sweep *device;
    MAP_EACH (device, &overlap->devices) {
        sweep_finish(&device->sweep);
        breakdown_builder_finish(&device->breakdown_builder);
        idle_causes_finish(&device->idle, overlap->writer);
        launch_clock_report(&device->clock, overlap->writer, overlap->context->capture->rank,
                            device->device);
        gaps_free(&device->gaps);
    }
    struct spool *const earlier = &overlap->earlier_totals;
    if (earlier->count && !overlap->has_work && overlap->context->capture->lacks_tasks != true)
        diag_note(
            "%s: has no tasks left, so its earlier breakdowns are kept and no gaps are reported",
            text_or(overlap->context->capture->name, "input"));
    for (; earlier->count && !overlap->has_work; spool_pop(earlier))
        writer_put(overlap->writer, spool_peek(earlier));
    spool_free(earlier);
    rounds_finish(&overlap->rounds, &overlap->output);
    reorder_release(&overlap->output, overlap->writer, INT64_MAX);
    reorder_free(&overlap->output);
    map_free(&overlap->devices, free);
    map_free(&overlap->host_steps, free);
    map_free(&overlap->passing_clocks, free);
    host_spans_free(&overlap->host);
    merge_free(&overlap->work);
}

struct stage overlap_stage(struct writer *writer, struct overlap_options options)
{
    struct overlap *const state = xcalloc(1, sizeof *state);
    state->writer = writer;
    state->options = options;
    return (struct stage){.state = state,
                          .writer = writer,
                          .once = "prof-overlap",
                          .has_flags = options.adds_latency || options.has_shortest_gap,
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
