/*
 * Host and device records wait in a queue each. The device sets the pace. The host is read just
 * far enough ahead of it for a starting task to find its launch, whose node call has closed.
 */
#include "derive/hwts/join.h"

#include <inttypes.h>

#include "derive/hwts/comm/comm_aicpu.h"
#include "derive/hwts/graphs.h"
#include "derive/hwts/launches.h"
#include "derive/hwts/match_by_time.h"
#include "derive/hwts/tasks.h"
#include "derive/hwts/units.h"
#include "stream/merge.h"

/* The furthest that the host is read ahead in search of a launch. It allows for drifting clocks. */
#define SEARCH_NS (2 * NS_PER_S)
enum { SEARCH_LAUNCHES = 8 << 10 };

struct join_stage {
    struct writer *writer;
    struct order order;
    struct merge host, device;
    struct joining joining;
    struct spool launches_ahead; /* the times of those read beyond the device's present */
    bool has_raw_records;
};

static void on_open(void *state, const struct capture_context *context)
{
    /* On equal times a call opens before what it holds, and counters come before their end. */
    static const uint32_t host_kinds[] = {KIND_CALL,      KIND_OP_INFO,     KIND_TENSORS,
                                          KIND_CONTEXTS,  KIND_COPY_INFO,   KIND_GRAPH_STREAM,
                                          KIND_GRAPH_OP,  KIND_FUSION_OP,   KIND_COMM_OP_INFO,
                                          KIND_COMM_INFO, KIND_COMM_STREAM, KIND_LAUNCH};
    static const uint32_t device_kinds[] = {KIND_FREQUENCY, KIND_BLOCK_COUNT, KIND_COUNTERS,
                                            KIND_LOG,       KIND_AICPU,       KIND_COMM_EXPANSION,
                                            KIND_FLIP,      KIND_LOG_GAP};
    struct join_stage *const stage = state;
    *stage = (struct join_stage){.writer = stage->writer, .joining.context = context};
    order_reset(&stage->order);
    merge_add_kind(&stage->host, KIND_PYTHON_CALL);
    merge_add_kind(&stage->host, KIND_TORCH_OP);
    merge_add_kind(&stage->host, KIND_TORCH_QUEUE);
    merge_add_kind(&stage->host, KIND_TORCH_BLOCK);
    for (size_t i = 0; i < COUNT_OF(host_kinds); i++)
        merge_add_kind(&stage->host, host_kinds[i]);
    for (size_t i = 0; i < COUNT_OF(device_kinds); i++)
        merge_add_kind(&stage->device, device_kinds[i]);
    units_add_kinds(&stage->host, &stage->device);
    TAILQ_INIT(&stage->joining.pending.launches);
    TAILQ_INIT(&stage->joining.finished.launches);
    TAILQ_INIT(&stage->joining.running);
    comm_runs_open(&stage->joining.comm);
    stage->joining.counts = (struct join){.head = join_blank.head};
}

/* Takes l2_cache or tlb records, which begin alike. */
static void queue_cache_records(struct joining *joining, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct l2_cache *const cache = as_l2_cache(rows_at(rows, i));
        struct join_device *const device = joining_device(joining, cache->device);
        untimed_add(cache->head.kind == KIND_TLB ? &device->tlbs : &device->l2_caches,
                    cache->stream, cache->task, &cache->head);
    }
}

static void learn_tables(struct joining *joining, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct op_desc *const row = as_op_desc(rows_at(rows, i));
        task_tables_add(&joining_device(joining, row->device)->tables, row);
    }
}

/* The marks of ProfilerSteps will join these, so they have to wait their turn. */
static void queue_marks(struct joining *joining, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        reorder_put(&joining->output, rows_at(rows, i));
}

static void learn_graphs(struct joining *joining, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        graphs_learn(joining, rows_at(rows, i));
}

static void learn_damage(struct joining *joining, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        match_by_time_note_loss(joining, as_note(rows_at(rows, i)));
}

static void on_batch(void *state, struct batch *batch)
{
    struct join_stage *const stage = state;
    const uint32_t kind = batch->kind->id;
    if (kind == KIND_L2_CACHE || kind == KIND_TLB) {
        queue_cache_records(&stage->joining, batch_rows(batch));
        return;
    }
    if (kind == KIND_MARK && stage->joining.context->capture->framework) {
        queue_marks(&stage->joining, batch_rows(batch));
        return;
    }
    if (kind == KIND_NOTE)
        learn_damage(&stage->joining, batch_rows(batch));
    if (kind == KIND_OP_DESC)
        learn_tables(&stage->joining, batch_rows(batch));
    if (kind == KIND_GRAPH_ID || kind == KIND_STREAM_PART)
        learn_graphs(&stage->joining, batch_rows(batch));
    if (merge_has_kind(&stage->host, kind))
        merge_push(&stage->host, rows_in_order(&stage->order, batch));
    else if (merge_has_kind(&stage->device, kind))
        merge_push(&stage->device, rows_in_order(&stage->order, batch));
    if (batch->kind->traits & KIND_IS_RAW)
        stage->has_raw_records = true;
    else if (!units_rewrite(kind) && kind != KIND_FUSION_OP && kind != KIND_AICPU &&
             kind != KIND_TORCH_BLOCK)
        writer_pass(stage->writer, batch);
}

static void place_block(struct joining *joining, const struct record *block)
{
    static struct wide_record copy;
    torch_sweep_place_block(&joining->torch, record_copy(&copy, block));
    reorder_put(&joining->output, &copy.head);
}

static void take_from_host(struct join_stage *stage, const struct record *record, bool is_ahead)
{
    struct joining *const joining = &stage->joining;
    switch (record->kind) {
    case KIND_CALL:
    case KIND_CONTEXTS:
        call_tree_add(&joining->calls, record);
        comm_calls_add(&joining->calls, record);
        break;
    case KIND_OP_INFO:
    case KIND_TENSORS:
    case KIND_COPY_INFO:
        call_tree_add(&joining->calls, record);
        break;
    case KIND_COMM_INFO:
    case KIND_COMM_OP_INFO:
    case KIND_COMM_STREAM:
        comm_calls_add(&joining->calls, record);
        aicpu_add(joining, record);
        break;
    case KIND_LAUNCH:
        launches_add(joining, as_launch(record));
        if (is_ahead)
            store_i64(spool_push(&stage->launches_ahead, 8), as_launch(record)->start_ns);
        break;
    case KIND_PYTHON_CALL:
    case KIND_TORCH_OP:
    case KIND_TORCH_QUEUE:
        torch_sweep_add(&joining->torch, record);
        break;
    case KIND_TORCH_BLOCK:
        place_block(joining, record);
        break;
    case KIND_GRAPH_STREAM:
    case KIND_GRAPH_OP:
    case KIND_FUSION_OP:
        graphs_add(joining, record);
        break;
    default:
        units_take(joining, record);
    }
}

/* Takes the next host record if it comes before `limit`. */
ALWAYS_INLINE bool step_host(struct join_stage *stage, int64_t limit, bool is_ahead)
{
    const struct record *const record = merge_peek(&stage->host, limit);
    if (!record)
        return false;
    take_from_host(stage, record, is_ahead);
    merge_pop(&stage->host);
    return true;
}

static bool is_fully_known(struct join_stage *stage, const struct launched *launch, bool is_subtask)
{
    if (!launch || (launch->queue == QUEUE_FINISHED && !is_subtask))
        return false;
    return !launch->node ||
           launch->node->call.end_ns < MIN(merge_next_time(&stage->host), stage->order.watermark);
}

static struct launched *launch_of(struct joining *joining, struct task_stream *stream,
                                  const struct log *log)
{
    const struct running *const outer = tasks_outer(stream, log);
    return outer && outer->launch ? outer->launch
                                  : launches_find(joining, stream, log->task, log->start_ns);
}

/* Returns false if it has to wait for more of the host's records. */
static bool start_task(struct join_stage *stage, const struct log *log)
{
    struct joining *const joining = &stage->joining;
    struct task_stream *const stream = joining_stream(joining, log->device, log->stream);
    batch_of_task(&stream->device_batches, log->task);
    const int64_t horizon = add_clamped(log->start_ns, SEARCH_NS);
    struct spool *const ahead = &stage->launches_ahead;
    while (ahead->count && load_i64(spool_peek(ahead)) < log->start_ns)
        spool_pop(ahead);

    struct launched *launch = launch_of(joining, stream, log);
    /* Where tables name the tasks, no launch is worth waiting for. */
    while (!stream->device->tables.has_rows &&
           !is_fully_known(stage, launch, log->context != ABSENT) &&
           ahead->count < SEARCH_LAUNCHES) {
        if (step_host(stage, MIN(horizon, stage->order.watermark), true))
            launch = launch_of(joining, stream, log);
        else if (stage->order.watermark < horizon)
            return false;
        else
            break;
    }
    if (launch)
        match_by_time_note_run(stream, launch, log->start_ns);
    tasks_start(joining, stream, log, stream->device_batches.batch, launch);
    if (stream->id == ABSENT)
        units_see_start(joining, log, launch);
    return true;
}

static void flip_stream(struct joining *joining, const struct flip *flip)
{
    struct task_stream *const stream = joining_stream(joining, flip->device, flip->stream);
    if (stream->device->record->has_flips == false)
        return;
    batch_flip(&stream->device_batches, flip->destroyed == true);
    if (flip->destroyed == true)
        launches_drop_graphs(joining, stream, flip->start_ns);
}

static bool step_device(struct join_stage *stage, const struct record *record)
{
    struct joining *const joining = &stage->joining;
    if (record->kind == KIND_LOG && as_log(record)->is_end != true)
        return start_task(stage, as_log(record));
    if (record->kind == KIND_LOG)
        tasks_end(joining, as_log(record));
    else if (record->kind == KIND_COUNTERS)
        tasks_count(joining, as_counters(record));
    else if (record->kind == KIND_COMM_EXPANSION)
        aicpu_expand(joining, as_comm_expansion(record));
    else if (record->kind == KIND_BLOCK_COUNT)
        tasks_set_blocks(joining, as_block_count(record));
    else if (record->kind == KIND_AICPU)
        tasks_name_aicpu(joining, record);
    else if (record->kind == KIND_LOG_GAP)
        joining_device(joining, as_log_gap(record)->device)->gap_ns = as_log_gap(record)->start_ns;
    else if (record->kind == KIND_FLIP)
        flip_stream(joining, as_flip(record));
    else if (!units_take(joining, record))
        joining_device(joining, as_frequency(record)->device)->mhz = as_frequency(record)->mhz;
    return true;
}

static void release(struct join_stage *stage)
{
    const int64_t now = MIN(merge_next_time(&stage->device), stage->order.watermark);
    const int64_t first_task = tasks_earliest_open(&stage->joining, now);
    const int64_t first_comm = comm_earliest_open(&stage->joining, now);
    const int64_t first_unit = units_earliest_open(&stage->joining, now);
    const int64_t earliest = MIN(MIN(first_task, first_comm), first_unit);
    const int64_t settled =
        steps_release(&stage->joining.steps, MIN(now, earliest), &stage->joining.output);
    reorder_release(&stage->joining.output, stage->writer,
                    MIN(settled, merge_next_time(&stage->host)));
}

static void on_watermark(void *state, int64_t time_ns)
{
    enum { RELEASE_STEPS = 32 << 10 }; /* matters only where the input has few watermarks */
    struct join_stage *const stage = state;
    const int64_t limit = stage->order.watermark = MAX(stage->order.watermark, time_ns);
    for (size_t steps = 1; !failed(); steps++) {
        const int64_t lead = add_clamped(merge_next_time(&stage->device), CLOCK_ERROR_NS);
        while (step_host(stage, MIN(lead, limit), false))
            continue;
        const struct record *const record =
            lead <= limit ? merge_peek(&stage->device, limit) : NULL;
        if (!record || !step_device(stage, record))
            break;
        merge_pop(&stage->device);
        if (steps % RELEASE_STEPS == 0)
            release(stage);
    }
    release(stage);
}

static void report_unmatched(const struct joining *joining)
{
    const struct join *const counts = &joining->counts;
    const struct {
        int64_t count;
        const char *what;
    } parts[] = {{counts->tasks_without_launch, "task(s) without a launch on the host"},
                 {counts->starts_without_end, "start(s) without an end"},
                 {counts->ends_without_start, "end(s) without a start"},
                 {counts->launches_never_run, "launch(es) that never ran"},
                 {counts->counters_without_task, "counter record(s) without a task"},
                 {counts->dpu_tasks_unmatched, "DPU task(s) without their launch or NPU task"},
                 {counts->dpu_tasks_lost, "DPU launch(es) without a task"}};
    struct buffer line = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].count)
            buffer_format(&line, ", %" PRId64 " %s", parts[i].count, parts[i].what);
    }
    if (line.size)
        diag_note("%s: %" PRId64 " task(s)%s", text_or(joining->context->capture->name, "input"),
                  counts->tasks, buffer_string(&line));
    buffer_free(&line);
}

static void on_close(void *state)
{
    static struct wide_record unnamed;
    struct join_stage *const stage = state;
    struct joining *const joining = &stage->joining;
    on_watermark(stage, INT64_MAX);
    tasks_free(joining);
    comm_runs_close(joining);
    units_free(joining);
    launches_free(joining);
    steps_release(&joining->steps, INT64_MAX, &joining->output);
    torch_sweep_free(&joining->torch);
    graphs_free(joining);
    struct join_device *device;
    MAP_EACH (device, &joining->devices) {
        task_tables_free(&device->tables);
        while (untimed_take_rest(&device->l2_caches, &unnamed) ||
               untimed_take_rest(&device->tlbs, &unnamed))
            reorder_put(&joining->output, &unnamed.head);
    }
    reorder_release(&joining->output, stage->writer, INT64_MAX);
    if (stage->has_raw_records && !failed()) {
        writer_put(stage->writer, &joining->counts.head);
        report_unmatched(joining);
    }
    reorder_free(&joining->output);
    call_tree_free(&joining->calls);
    map_free(&joining->streams, free);
    map_free(&joining->devices, free);
    spool_free(&stage->launches_ahead);
    merge_free(&stage->host);
    merge_free(&stage->device);
}

struct stage join_stage(struct writer *writer)
{
    struct join_stage *const state = xcalloc(1, sizeof *state);
    state->writer = writer;
    return (struct stage){.state = state,
                          .writer = writer,
                          .once = "prof-hwts",
                          .open = on_open,
                          .batch = on_batch,
                          .watermark = on_watermark,
                          .close = on_close};
}
