/* A graph that the host reports once and the device replays every step. */
#include "parts.h"

enum { MODEL = 7, GRAPH_STREAM = 40, LOGICAL_STREAM = 4, TAG_MODEL_START = 0, TAG_MODEL_END = 1 };

static const struct op ops[] = {
    {NULL, "net/MatMul", "MatMulV2", CORE_CUBE, 120000, 86, 74, "FLOAT16:64,512;FLOAT16:512,512",
     "FLOAT16:64,512", 0},
    {NULL, "net/Attention", "FlashAttentionScore", CORE_MIX_CUBE, 90000, 57, 66, "FLOAT16:64,512",
     "FLOAT16:64,512", 0},
    {NULL, "net/TopK", "TopK", CORE_CPU, 200000, 0, 0, "FLOAT16:64,512", "INT32:64,5", 0},
};

/* An ACL graph's op that is launched outside any node. */
static const struct op bare_op = {NULL, "net/Add", "Add", CORE_CUBE, 30000, 14, 91, "", "", 0};

static const char *style;

static void configure(struct settings *settings)
{
    if (!style)
        return;
    if (strcmp(style, "static") != 0 && strcmp(style, "acl") != 0)
        usage_error("--graph must be static or acl");
    if (settings->devices != 1 || settings->level == 0)
        usage_error("--graph needs one device and level 1");
}

static size_t report_ops(struct stream *stream, struct task *tasks)
{
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        tasks[i] = report_op(stream, &ops[i]);
    return COUNT_OF(ops);
}

static void describe_model(struct capture *capture)
{
    static const struct type graph_id_map = {LEVEL_MODEL, 10, "graph_id_map"};
    static const struct type logic_stream = {LEVEL_MODEL, 11, "logic_stream_info"};
    static const struct type fusion_op = {LEVEL_MODEL, 12, "fusion_op_info"};
    char *record = host_record(capture, "additional.graph_id_map", 256, &graph_id_map);
    store_u64(record + 24, name_key(capture, "net"));
    store_u32(record + 32, UINT32_MAX);
    store_u32(record + 36, MODEL);

    record = host_record(capture, "additional.logic_stream_info", 256, &logic_stream);
    store_u32(record + 24, LOGICAL_STREAM);
    store_u32(record + 28, 1);
    store_u32(record + 32, GRAPH_STREAM);

    record = host_record(capture, "additional.fusion_op_info", 256, &fusion_op);
    store_u64(record + 24, name_key(capture, ops[0].name));
    store_u32(record + 32, 2);
    store_u64(record + 36, 2048);
    store_u64(record + 68, 2048);
    store_u64(record + 76, name_key(capture, "net/Dense"));
    store_u64(record + 84, name_key(capture, "net/BiasAdd"));
}

static size_t load_model(struct stream *stream, struct task *tasks)
{
    static const struct type model_load = {LEVEL_MODEL, 2, "ModelLoad"};
    struct capture *const capture = stream->device->capture;
    capture->unaging = true;
    struct call call = call_begin(capture, &model_load);
    call.item_key = MODEL;
    describe_model(capture);
    const size_t count = report_ops(stream, tasks);
    call_end(capture, &call);
    capture->unaging = false;
    return count;
}

static struct task report_bare_op(struct stream *stream)
{
    enum { SIZE = 88 };
    static const struct task_type kernel = {{LEVEL_RUNTIME, 0, "KERNEL_AICORE"}, SQE_AI_CORE};
    static const struct type op_info = {LEVEL_RUNTIME, 805, "capture_op_info"};
    struct capture *const capture = stream->device->capture;
    struct task task = task_make(stream, &kernel);
    task.op = &bare_op;
    task.core = bare_op.core;
    task.blocks = capture->settings.chip->cube_cores;
    task_launch(&task);
    char *const record = host_record(capture, "variable.capture_op_info", SIZE, &op_info);
    store_u32(record + 12, SIZE - 24);
    store_u32(record + 24, MODEL);
    store_u32(record + 28, stream->device->id);
    store_u32(record + 32, stream->id);
    store_u32(record + 36, (uint32_t)task.id);
    store_u32(record + 40, task.core);
    store_u32(record + 44, (uint32_t)task.blocks);
    store_u64(record + 48, name_key(capture, bare_op.name));
    store_u64(record + 56, name_key(capture, bare_op.type));
    return task;
}

static size_t record_graph(struct stream *stream, struct task *tasks)
{
    static const struct type stream_info = {LEVEL_RUNTIME, 803, "capture_stream_info"};
    char *const record =
        host_record(stream->device->capture, "compact.capture_stream_info_v2", 64, &stream_info);
    store_u16(record + 24, stream->device->id);
    store_u32(record + 28, stream->id);
    store_u32(record + 32, stream->device->streams->id);
    store_u32(record + 36, MODEL);
    if (stream->device->capture->settings.is_cann_9_2) {
        char *const older =
            host_record(stream->device->capture, "compact.capture_stream_info", 64, &stream_info);
        store_u16(older + 26, stream->id);
        store_u16(older + 28, stream->device->streams->id);
        store_u16(older + 30, MODEL);
        store_u16(older + 32, stream->device->id);
    }
    const size_t count = report_ops(stream, tasks);
    tasks[count] = report_bare_op(stream);
    return count + 1;
}

static void replay(struct stream *stream, struct task *tasks, size_t count, int64_t step)
{
    struct device *const device = stream->device;
    const int64_t start_ns = launch_mark(device->streams, TAG_MODEL_START, MODEL, step);
    stream_settle(device->streams);
    for (size_t i = 0; i < count; i++)
        task_run(&tasks[i], rng_around(&device->capture->rng, tasks[i].op->duration_ns, 4));
    stream_synchronize(stream);
    const int64_t end_ns = launch_mark(device->streams, TAG_MODEL_END, MODEL, step);
    stream_synchronize(device->streams);
    if (!truth_begin("iteration"))
        return;
    truth_span(&device->counter, start_ns, end_ns);
    truth_int("iteration", step);
    truth_int("device", device->id);
    truth_int("model", MODEL);
    truth_end();
}

static bool write_run(const struct settings *settings)
{
    if (!style)
        return false;
    struct capture *const capture = capture_open(settings);
    struct stream stream = stream_make(capture->devices, GRAPH_STREAM);
    struct task tasks[COUNT_OF(ops) + 1];
    capture->model = MODEL;
    const size_t count = (strcmp(style, "acl") == 0 ? record_graph : load_model)(&stream, tasks);
    capture->model = ABSENT;
    for (int64_t step = 1;
         settings->tasks ? capture->tasks < settings->tasks : step <= settings->steps; step++)
        replay(&stream, tasks, count, step);
    capture_close(capture);
    return true;
}

static const struct flag flags[] = {
    {0, "graph", "KIND", "replay a static or acl graph instead of training", .text = &style},
    {0},
};

const struct part graphs_part = {.flags = flags, .configure = configure, .write = write_run};
