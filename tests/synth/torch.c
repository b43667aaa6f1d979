/*
 * A *_ascend_pt folder around the capture. Each op gets a PyTorch op with a further one inside,
 * whose work reaches the launching thread through the task queue, after the op has returned.
 * With stacks, memory or ranks, the run also has autograd's thread and an optimizer.
 */
#include "torch.h"

#include <inttypes.h>

#include "base/text.h"
#include "parts.h"

#define WORLD_GROUP "hccl_world_group"
#define OPTIMIZER_RANGE "Optimizer.step#AdamW.step"
#define RANKS_BACKWARD_OP "MatMulV3" /* ranks launch all their ops from one thread */

enum { RANGE_RECORD = 1, MARK_RECORD = 2, FORWARD_THREAD = 100, BACKWARD_THREAD = 101 };
enum { ENQUEUE_START, ENQUEUE_END, DEQUEUE_START, DEQUEUE_END };
enum { NO_SEQUENCE = -1 };

static const char *release;
static bool has_no_queue, stamps_monotonic, has_stacks, has_memory, has_gc, has_passes;
static int64_t helper_calls, leak_bytes;

static struct run {
    struct torch_file ranges, marks, pauses;
    bool is_backward, is_in_model, is_in_collective;
    int64_t world_size; /* 0 unless all ranks are one group */
    int64_t step, step_start_ns, op_start_ns, optimizer_start_ns, correlation;
    int64_t first_sequence, next_sequence, backward_ops; /* of this step */
} run;

static void configure(struct settings *settings)
{
    const bool has_details = has_stacks || has_memory || has_gc;
    if (!release && has_details)
        usage_error("--stacks, --memory and --gc need --torch");
    if (release && strcmp(release, "2024") != 0 && strcmp(release, "2025") != 0)
        usage_error("--torch must be 2024 or 2025");
    if (helper_calls && !has_stacks)
        usage_error("--python-calls needs --stacks");
    if (leak_bytes && !has_memory)
        usage_error("--leak needs --memory");
    require_range("python-calls", helper_calls, 0, 1000000);
    require_range("leak", leak_bytes, 0, INT32_MAX);
    has_passes = has_details || settings->rank >= 0;
}

static void place(struct settings *settings)
{
    const bool is_rank = settings->rank >= 0;
    if (!release || (is_rank && text_ends_with(text_of(settings->folder), "_ascend_pt")))
        return;
    settings->folder =
        text_format("%s/%s_%" PRId64 "_ascend_pt", settings->folder, is_rank ? "rank" : "worker",
                    is_rank ? settings->rank : settings->seed)
            ->bytes;
}

static uint32_t torch_thread(const struct capture *capture)
{
    if (has_no_queue)
        return capture->thread;
    return capture->pid + (run.is_backward ? BACKWARD_THREAD : FORWARD_THREAD);
}

static void open_framework(struct capture *capture)
{
    if (!release)
        return;
    if (run.correlation && capture->settings.rank < 0)
        usage_error("--torch writes a single capture");
    const struct torch_file like = {.capture = capture,
                                    .is_old = strcmp(release, "2024") == 0,
                                    .stamps_monotonic = stamps_monotonic};
    run = (struct run){0};
    torch_file_open(&run.ranges, &like, "FRAMEWORK/torch.op_range");
    if (!has_no_queue)
        torch_file_open(&run.marks, &like, "FRAMEWORK/torch.op_mark");
    if (has_gc)
        torch_file_open(&run.pauses, &like, "FRAMEWORK/torch.gc_record");
    if (has_stacks)
        python_open(&like, torch_thread(capture));
    if (has_memory)
        memory_open(&like);
}

static void add_range(const char *prefix, const char *name, int64_t start_ns, int64_t end_ns,
                      int64_t sequence)
{
    struct torch_file *const file = &run.ranges;
    const bool is_node = run.is_backward && (!has_passes || sequence != NO_SEQUENCE);
    const size_t start = torch_begin_record(file, RANGE_RECORD);
    torch_add_time(file, start_ns);
    torch_add_time(file, end_ns);
    torch_add_u64(file, (uint64_t)sequence);
    torch_add_u64(file, file->capture->pid);
    torch_add_u64(file, torch_thread(file->capture));
    torch_add_u64(file, torch_thread(file->capture));
    torch_add_u64(file, is_node);
    if (!file->is_old)
        buffer_add_char(&file->output.buffer, (char)(has_passes && is_node)); /* the scope */
    buffer_add_char(&file->output.buffer, 0); /* it is not asynchronous */
    torch_add_text(file, 2 + file->is_old, prefix, name);
    torch_add_text(file, 3 + file->is_old, "", "float;float");
    torch_add_text(file, 4 + file->is_old, "", "4,8;8");
    if (!has_passes)
        torch_add_text(file, file->is_old ? 6 : 8, "", "train.py(7): step;model.py(21): forward");
    else if (has_stacks && !run.is_backward)
        torch_add_text(file, file->is_old ? 6 : 8, run.is_in_model ? "model.py(21): forward;" : "",
                       "train.py(7): step;train.py(40): <module>");
    torch_end_record(file, start);
}

static void add_mark(int category, const char *name, int64_t ns)
{
    struct torch_file *const file = &run.marks;
    const struct capture *const capture = file->capture;
    const size_t start = torch_begin_record(file, MARK_RECORD);
    torch_add_time(file, ns);
    torch_add_u64(file, (uint64_t)category);
    torch_add_u64(file, category % 2 ? (uint64_t)run.correlation : 0);
    torch_add_u64(file, category >= DEQUEUE_START ? capture->thread : torch_thread(capture));
    torch_add_u64(file, capture->pid);
    torch_add_text(file, 1 + file->is_old, "", name);
    torch_end_record(file, start);
}

static void leave_model(int64_t ns)
{
    if (has_stacks && run.is_in_model)
        python_return(ns);
    run.is_in_model = false;
}

/* The collector runs while the data loader does. */
static void begin_step(const struct capture *capture, int64_t step)
{
    run.step = step + 10; /* a schedule skips the first steps */
    run.step_start_ns = capture->now_ns - US(100);
    if (has_gc) {
        torch_add_u64(&run.pauses, capture->pid);
        torch_add_time(&run.pauses, run.step_start_ns - US(2100));
        torch_add_time(&run.pauses, run.step_start_ns - US(100));
        output_drain(&run.pauses.output);
    }
    if (has_stacks)
        python_call(run.step_start_ns + US(1), "train.py(7): step");
}

static void end_step(const struct capture *capture)
{
    while (has_memory && memory_release(capture->now_ns + 100, torch_thread(capture)))
        continue;
    if (leak_bytes)
        memory_leak(capture->now_ns + 200, torch_thread(capture), leak_bytes);
    if (has_stacks)
        python_return(capture->now_ns + 500);
    add_range("ProfilerStep#", text_format("%" PRId64, run.step)->bytes, run.step_start_ns,
              capture->now_ns + US(1), NO_SEQUENCE);
}

static void on_phase(struct device *device, int64_t step, enum phase phase)
{
    const struct capture *const capture = device->capture;
    if (!release)
        return;
    run.is_backward = phase == BACKWARD_LAYER_ENDS;
    if (phase == STEP_BEGINS && device == capture->devices)
        begin_step(capture, step);
    if (phase == FORWARD_BEGINS && has_passes) {
        run.first_sequence = run.next_sequence;
        run.backward_ops = 0;
        run.is_in_model = true;
        if (has_stacks)
            python_call_module(capture->now_ns, "Model", 0);
    }
    if (phase == BACKWARD_ENDS) {
        leave_model(capture->now_ns);
        run.optimizer_start_ns = capture->now_ns;
    }
    if (phase == STEP_ENDS && has_passes)
        add_range("", OPTIMIZER_RANGE, run.optimizer_start_ns, capture->now_ns + 50, NO_SEQUENCE);
    if (phase == STEP_ENDS && device == capture->devices + capture->settings.devices - 1)
        end_step(capture);
}

static void before_op(struct stream *stream, struct op *op)
{
    (void)op;
    run.op_start_ns = stream->device->capture->now_ns + US(1);
}

void torch_before_launch(struct capture *capture)
{
    if (!release || capture->settings.rank < 0)
        return;
    run.op_start_ns = capture->now_ns + US(1);
    capture_spend(capture, US(15));
}

static void tell(const struct task *task)
{
    if (!truth_begin("torch_origin"))
        return;
    char *const name = xformat("aten::%s", task->op->type);
    truth_int("start_ns", counter_reading(&task->stream->device->counter, task->work_start_ns));
    truth_string("torch_op", name);
    truth_int("step", run.step);
    truth_end();
    free(name);
}

/* The launch comes at least 15 us after the op has begun. */
static int64_t op_end_ns(const struct capture *capture)
{
    return has_no_queue ? capture->now_ns : run.op_start_ns + US(8);
}

static void pass_through_queue(const struct capture *capture, const char *name)
{
    run.correlation++;
    if (!has_no_queue) {
        add_mark(ENQUEUE_START, name, run.op_start_ns + US(4));
        add_mark(ENQUEUE_END, name, run.op_start_ns + US(5));
        add_mark(DEQUEUE_START, name, run.op_start_ns + US(10));
        add_mark(DEQUEUE_END, name, capture->now_ns - 100); /* the next call is not in it */
    }
    run.op_start_ns = 0;
}

/* Each forward op has a module of its own. */
static void add_frames(const char *type, int64_t start_ns, int64_t end_ns)
{
    if (run.is_in_model)
        python_call_module(start_ns - 800, type, run.next_sequence - run.first_sequence);
    python_call(start_ns - 700,
                run.is_in_model ? "model.py(21): forward" : "torch/optim/adamw.py(209): step");
    for (int64_t i = 0; i < helper_calls; i++) {
        python_call(start_ns - 600 + 400 * i / helper_calls, "<built-in function isinstance>");
        python_return(start_ns - 600 + 400 * (i + 1) / helper_calls);
    }
    python_return(end_ns);
    if (run.is_in_model)
        python_return(end_ns);
}

/* The backward pass takes the forward ops in reverse, and releases what they allocated. */
static void add_op_of_pass(const struct capture *capture, const struct op *op)
{
    const int64_t start_ns = run.op_start_ns, end_ns = op_end_ns(capture);
    run.is_backward = capture->thread != capture->pid || strcmp(op->type, RANKS_BACKWARD_OP) == 0;
    if (run.is_backward)
        leave_model(start_ns - 900);
    const int64_t sequence = run.is_in_model ? run.next_sequence++ : NO_SEQUENCE;
    add_range("aten::", "empty", start_ns + US(2), start_ns + US(3), NO_SEQUENCE);
    add_range("aten::", op->type, start_ns + US(1), end_ns - 100, sequence);
    run.backward_ops += run.is_backward;
    if (run.is_backward)
        add_range(op->type, "Backward0", start_ns, end_ns,
                  MAX(run.next_sequence - run.backward_ops, run.first_sequence));
    else if (has_stacks)
        add_frames(op->type, start_ns, end_ns);
    if (has_memory && run.is_in_model)
        memory_allocate(start_ns + 3500, torch_thread(capture),
                        (op->duration_ns / US(1) + 1) << 14);
    else if (has_memory && run.is_backward)
        memory_release(start_ns + US(6), torch_thread(capture));
    if (has_memory && op->core == CORE_CUBE)
        memory_use_workspace(start_ns + US(11), capture->thread);
}

static void after_task(const struct task *task)
{
    const struct capture *const capture = task->stream->device->capture;
    const int64_t start_ns = run.op_start_ns, end_ns = op_end_ns(capture);
    if (!release || !task->op || !start_ns || run.is_in_collective)
        return;
    if (has_passes) {
        add_op_of_pass(capture, task->op);
    } else {
        add_range("aten::", "empty", start_ns + US(2), start_ns + US(3), NO_SEQUENCE);
        add_range("aten::", task->op->type, start_ns + US(1), end_ns - 100, NO_SEQUENCE);
        add_range("Module::", task->op->type, start_ns, end_ns, NO_SEQUENCE);
    }
    pass_through_queue(capture, task->op->type);
    tell(task);
}

void torch_before_collective(struct capture *capture)
{
    torch_before_launch(capture);
    run.is_in_collective = true;
}

void torch_after_collective(const struct capture *capture, const struct collective *op)
{
    if (strcmp(op->group, WORLD_GROUP) == 0)
        run.world_size = op->ranks;
    run.is_in_collective = false;
    if (!release || !run.op_start_ns)
        return;
    const char *const name = strstr(op->type, "SendRecv") ? "HcclBatchSendRecv" : "HcclAllreduce";
    add_range("", name, run.op_start_ns + US(1), op_end_ns(capture), NO_SEQUENCE);
    pass_through_queue(capture, name);
}

static const char *json_bool(bool value)
{
    return value ? "true" : "false";
}

static void write_info(const struct capture *capture)
{
    const struct settings *const settings = &capture->settings;
    const char *const rank = text_format("%" PRId64, settings->rank)->bytes;
    struct torch_file info;
    torch_file_open(&info, &run.ranges,
                    settings->rank < 0 ? "profiler_info.json"
                                       : text_format("profiler_info_%s.json", rank)->bytes);
    buffer_format(&info.output.buffer,
                  "{\"config\": {\"common_config\": {\"activities\": [\"ProfilerActivity.CPU\", "
                  "\"ProfilerActivity.NPU\"], \"profile_memory\": %s, \"with_stack\": %s}, "
                  "\"experimental_config\": {\"_profiler_level\": \"Level%" PRId64
                  "\", \"_export_type\": [\"text\"], \"_gc_detect_threshold\": %s}}, "
                  "\"start_info\": {\"syscnt_enable\": %s, \"freq\": "
                  "%" PRId64 ", \"start_cnt\": %" PRIu64 ", \"start_monotonic\": %" PRId64
                  "}, \"end_info\": {\"collectionTimeEnd\": %" PRId64
                  ", \"MonotonicTimeEnd\": %" PRId64 "}%s%s}\n",
                  json_bool(has_memory), json_bool(has_stacks), settings->level,
                  has_gc ? "1" : "null", json_bool(!stamps_monotonic),
                  capture->counter.hz / 1000000, counter_ticks(&capture->counter, 0),
                  monotonic_ns(0), US(settings->origin_us) + capture->now_ns,
                  monotonic_ns(capture->now_ns),
                  settings->rank < 0 ? "" : ", \"rank_id\": ", settings->rank < 0 ? "" : rank);
    output_close(&info.output);
}

/* A job with pipeline stages writes its own. */
static void write_metadata(const struct settings *settings)
{
    struct torch_file file;
    torch_file_open(&file, &run.ranges, "profiler_metadata.json");
    struct buffer *const out = &file.output.buffer;
    buffer_format(out,
                  "{\"ENV_VARIABLES\": {\"ASCEND_GLOBAL_LOG_LEVEL\": \"3\", \"HCCL_ALGO\": \"\"}, "
                  "\"parallel_group_info\": {\"" WORLD_GROUP "\": {\"group_name\": "
                  "\"default_group\", \"group_rank\": %" PRId64 ", \"global_ranks\": [0",
                  settings->rank);
    for (int64_t rank = 1; rank < run.world_size; rank++)
        buffer_format(out, ", %" PRId64, rank);
    buffer_add_string(out, "]}}}\n");
    output_close(&file.output);
}

static void close_framework(struct capture *capture)
{
    if (!release)
        return;
    write_info(capture);
    if (run.world_size)
        write_metadata(&capture->settings);
    output_close(&run.ranges.output);
    if (!has_no_queue)
        output_close(&run.marks.output);
    if (has_gc)
        output_close(&run.pauses.output);
    if (has_stacks)
        python_close();
    if (has_memory)
        memory_close();
}

static const struct flag flags[] = {
    {0, "torch", "YEAR", "write *_ascend_pt folders, as PyTorch did in 2024 or 2025",
     .text = &release},
    {0, "no-task-queue", NULL, "PyTorch's ops launch their own kernels", .on = &has_no_queue},
    {0, "torch-monotonic", NULL, "PyTorch's times are in nanoseconds, not in clock ticks",
     .on = &stamps_monotonic},
    {0, "stacks", NULL, "PyTorch records Python calls and modules", .on = &has_stacks},
    {0, "python-calls", "N", "with --stacks, N more calls for each op that Python runs",
     .integer = &helper_calls},
    {0, "memory", NULL, "PyTorch records its allocators", .on = &has_memory},
    {0, "leak", "BYTES", "with --memory, each step keeps a block of this size",
     .integer = &leak_bytes},
    {0, "gc", NULL, "Python collects garbage for 2 ms before each step", .on = &has_gc},
    {0},
};

const struct part torch_part = {.flags = flags,
                                .configure = configure,
                                .place = place,
                                .open = open_framework,
                                .close = close_framework,
                                .phase = on_phase,
                                .before_op = before_op,
                                .after_task = after_task};
