/*
 * A *_ascend_pt folder around the capture. Each op gets a PyTorch op with a further one inside,
 * whose work reaches the launching thread through the task queue, after the op has returned.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/io/output.h"
#include "parts.h"

#define US(n) ((n)*NS_PER_US)

enum { RANGE_RECORD = 1, MARK_RECORD = 2, FORWARD_THREAD = 100, BACKWARD_THREAD = 101 };
enum { ENQUEUE_START, ENQUEUE_END, DEQUEUE_START, DEQUEUE_END };

static const char *release;
static bool has_no_queue, stamps_monotonic;

static struct {
    struct output ranges, marks;
    bool is_old, is_backward;
    int64_t step, step_start_ns, op_start_ns, correlation;
} run;

static void configure(struct settings *settings)
{
    static char folder[4096];
    if (!release)
        return;
    if (strcmp(release, "2024") != 0 && strcmp(release, "2025") != 0)
        usage_error("--torch must be 2024 or 2025");
    if (settings->rank >= 0)
        usage_error("--torch does not go with --ranks");
    if (snprintf(folder, sizeof folder, "%s/worker_%" PRId64 "_ascend_pt", settings->folder,
                 settings->seed) >= (int)sizeof folder)
        usage_error("the folder's name is too long");
    settings->folder = folder;
}

static void open_file(struct output *output, const struct capture *capture, const char *name)
{
    char *const path = xformat("%s/%s", capture->settings.folder, name);
    if (!output_open(output, path))
        fatal("%s: cannot be written", path);
    free(path);
}

static void open_framework(struct capture *capture)
{
    if (!release)
        return;
    if (run.correlation)
        usage_error("--torch writes a single capture");
    run.is_old = strcmp(release, "2024") == 0;
    open_file(&run.ranges, capture, "FRAMEWORK/torch.op_range");
    if (!has_no_queue)
        open_file(&run.marks, capture, "FRAMEWORK/torch.op_mark");
}

static void add_u64(struct buffer *out, uint64_t value)
{
    store_u64(buffer_extend(out, sizeof value), value);
}

static void add_time(struct buffer *out, const struct capture *capture, int64_t ns)
{
    add_u64(out,
            stamps_monotonic ? (uint64_t)monotonic_ns(ns) : counter_ticks(&capture->counter, ns));
}

/* Returns where the value starts, for end_value(). */
static size_t begin_value(struct buffer *out, int tag)
{
    store_u16(buffer_extend(out, 6), (uint16_t)tag);
    return out->size;
}

static void end_value(struct buffer *out, size_t start)
{
    store_u32(out->bytes + start - 4, (uint32_t)(out->size - start));
}

static void add_text(struct buffer *out, int tag, const char *prefix, const char *text)
{
    const size_t start = begin_value(out, tag);
    buffer_format(out, "%s%s", prefix, text);
    end_value(out, start);
}

static uint32_t torch_thread(const struct capture *capture)
{
    if (has_no_queue)
        return capture->thread;
    return capture->pid + (run.is_backward ? BACKWARD_THREAD : FORWARD_THREAD);
}

static void add_range(const struct capture *capture, const char *prefix, const char *name,
                      int64_t start_ns, int64_t end_ns)
{
    struct buffer *const out = &run.ranges.buffer;
    const size_t start = begin_value(out, RANGE_RECORD);
    add_time(out, capture, start_ns);
    add_time(out, capture, end_ns);
    add_u64(out, UINT64_MAX); /* no sequence number */
    add_u64(out, capture->pid);
    add_u64(out, torch_thread(capture));
    add_u64(out, torch_thread(capture));
    add_u64(out, run.is_backward);
    buffer_add(out, "\0", run.is_old ? 1 : 2); /* the scope, and whether it is asynchronous */
    add_text(out, 2 + run.is_old, prefix, name);
    add_text(out, 3 + run.is_old, "", "float;float");
    add_text(out, 4 + run.is_old, "", "4,8;8");
    add_text(out, run.is_old ? 6 : 8, "", "train.py(7): step;model.py(21): forward");
    end_value(out, start);
    output_drain(&run.ranges);
}

static void add_mark(const struct capture *capture, int category, const char *name, int64_t ns)
{
    struct buffer *const out = &run.marks.buffer;
    const size_t start = begin_value(out, run.is_old ? RANGE_RECORD : MARK_RECORD);
    add_time(out, capture, ns);
    add_u64(out, (uint64_t)category);
    add_u64(out, category % 2 ? (uint64_t)run.correlation : 0);
    add_u64(out, category >= DEQUEUE_START ? capture->thread : torch_thread(capture));
    add_u64(out, capture->pid);
    add_text(out, 1 + run.is_old, "", name);
    end_value(out, start);
    output_drain(&run.marks);
}

static void on_phase(struct device *device, int64_t step, enum phase phase)
{
    const struct capture *const capture = device->capture;
    if (!release)
        return;
    if (phase == STEP_BEGINS && device == capture->devices) {
        run.step = step + 10; /* a schedule skips the first steps */
        run.step_start_ns = capture->now_ns - US(100);
    }
    run.is_backward = phase == BACKWARD_LAYER_ENDS;
    if (phase == STEP_ENDS && device == capture->devices + capture->settings.devices - 1) {
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, run.step);
        add_range(capture, "ProfilerStep#", number, run.step_start_ns, capture->now_ns + US(1));
    }
}

static void before_op(struct stream *stream, struct op *op)
{
    (void)op;
    run.op_start_ns = stream->device->capture->now_ns + US(1);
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

/* The launch comes at least 15 us after before_op(). */
static void after_task(const struct task *task)
{
    const struct capture *const capture = task->stream->device->capture;
    const int64_t start_ns = run.op_start_ns;
    if (!release || !task->op || !start_ns)
        return;
    run.correlation++;
    run.op_start_ns = 0;
    const int64_t end_ns = has_no_queue ? capture->now_ns : start_ns + US(8);
    add_range(capture, "aten::", "empty", start_ns + US(2), start_ns + US(3));
    add_range(capture, "aten::", task->op->type, start_ns + US(1), end_ns - 100);
    add_range(capture, "Module::", task->op->type, start_ns, end_ns);
    if (!has_no_queue) {
        add_mark(capture, ENQUEUE_START, task->op->type, start_ns + US(4));
        add_mark(capture, ENQUEUE_END, task->op->type, start_ns + US(5));
        add_mark(capture, DEQUEUE_START, task->op->type, start_ns + US(10));
        add_mark(capture, DEQUEUE_END, task->op->type, capture->now_ns);
    }
    tell(task);
}

static void close_framework(struct capture *capture)
{
    if (!release)
        return;
    const struct settings *const settings = &capture->settings;
    struct output info;
    open_file(&info, capture, "profiler_info.json");
    buffer_format(
        &info.buffer,
        "{\"config\": {\"common_config\": {\"activities\": [\"ProfilerActivity.CPU\", "
        "\"ProfilerActivity.NPU\"]}, \"experimental_config\": {\"_profiler_level\": \"Level%" PRId64
        "\", \"_export_type\": [\"text\"]}}, \"start_info\": {\"syscnt_enable\": %s, \"freq\": "
        "%" PRId64 ", \"start_cnt\": %" PRIu64 ", \"start_monotonic\": %" PRId64
        "}, \"end_info\": {\"collectionTimeEnd\": %" PRId64 ", \"MonotonicTimeEnd\": %" PRId64
        "}}\n",
        settings->level, stamps_monotonic ? "false" : "true", capture->counter.hz / 1000000,
        counter_ticks(&capture->counter, 0), monotonic_ns(0),
        US(settings->origin_us) + capture->now_ns, monotonic_ns(capture->now_ns));
    output_close(&info);
    output_close(&run.ranges);
    if (!has_no_queue)
        output_close(&run.marks);
}

static const struct flag flags[] = {
    {0, "torch", "YEAR", "wrap it in a *_ascend_pt folder as of 2024 or 2025", .text = &release},
    {0, "no-task-queue", NULL, "PyTorch's ops launch their own kernels", .on = &has_no_queue},
    {0, "torch-monotonic", NULL, "PyTorch stamps in ns, not in ticks", .on = &stamps_monotonic},
    {0},
};

const struct part torch_part = {.flags = flags,
                                .configure = configure,
                                .open = open_framework,
                                .close = close_framework,
                                .phase = on_phase,
                                .before_op = before_op,
                                .after_task = after_task};
