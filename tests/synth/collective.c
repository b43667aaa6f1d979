#include "collective.h"

#include <inttypes.h>

enum { NONE = -1, OP_COMMUNICATION = 9, DATA_FP16 = 3, STEP_GAP_NS = 700 };
enum transport { TRANSPORT_SDMA = 0, TRANSPORT_RDMA = 1, TRANSPORT_LOCAL = 2 };
enum { SQE_NOTIFY_RECORD = 6, SQE_NOTIFY_WAIT = 7, SQE_WRITE_VALUE = 8 };

static const struct task_type TASK_FFTS = {{LEVEL_RUNTIME, 52, "FFTS_PLUS"}, SQE_AI_CORE};

// clang-format off
#define RUNTIME(number, name, sqe_type) {{LEVEL_RUNTIME, number, name}, (enum sqe)(sqe_type)}
static const struct {
    const char *name;
    enum transport transport;
    int rdma_type;
    struct task_type task;
    uint8_t subtask_type;
    const char *subtask_name;
} moves[] = {
    [MOVE_COPY] = {"Memcpy", TRANSPORT_SDMA, NONE, RUNTIME(5, "MEMCPY_ASYNC", SQE_SDMA), 8, "SDMA"},
    [MOVE_REDUCE] = {"Reduce_Inline", TRANSPORT_SDMA, NONE,
                     RUNTIME(92, "REDUCE_ASYNC_V2", SQE_SDMA), 8, "SDMA"},
    [MOVE_PAYLOAD] = {"RDMASend", TRANSPORT_RDMA, 1,
                      RUNTIME(25, "RDMA_DB_SEND", SQE_WRITE_VALUE), 5, "Write Value"},
    [MOVE_RDMA_NOTIFY] = {"RDMASend", TRANSPORT_RDMA, 0,
                          RUNTIME(25, "RDMA_DB_SEND", SQE_WRITE_VALUE), 5, "Write Value"},
    [MOVE_RECORD] = {"Notify_Record", TRANSPORT_SDMA, NONE,
                     RUNTIME(15, "NOTIFY_RECORD", SQE_NOTIFY_RECORD), 4, "Notify Record"},
    [MOVE_WAIT] = {"Notify_Wait", TRANSPORT_LOCAL, NONE,
                   RUNTIME(14, "NOTIFY_WAIT", SQE_NOTIFY_WAIT), 3, "Notify Wait"},
};
// clang-format on

/* The op under way. */
struct run {
    const struct collective *collective;
    struct stream *planes;
    struct capture *capture;
    int64_t start_ns, end_ns; /* of its master tasks */
};

static void describe_op(struct capture *capture, const struct collective *collective)
{
    static const struct type basic_info = {LEVEL_NODE, 0, "node_basic_info"};
    static const struct type op_info = {LEVEL_NODE, 10, "hccl_op_info"};
    const uint64_t type = name_key(capture, collective->type);
    const uint64_t algorithm = name_key(capture, "MESH-RING");
    const uint64_t group = name_key(capture, collective->group);
    if (capture->settings.level > 0) {
        char *const record = host_record(capture, "compact.node_basic_info", 64, &basic_info);
        store_u64(record + 24, type);
        store_u32(record + 32, OP_COMMUNICATION);
        store_u64(record + 36, type);
    }
    char *const record = host_record(capture, "compact.hccl_op_info", 64, &op_info);
    store_u8(record + 25, DATA_FP16);
    store_u64(record + 26, algorithm);
    store_i64(record + 34, collective->size_bytes / 2);
    store_u64(record + 42, group);
}

static void describe_step(const struct run *run, const struct comm_step *step, int64_t context)
{
    static const struct type hccl_info = {LEVEL_COMMUNICATION, 0, "hccl_info"};
    if (run->capture->settings.level == 0)
        return;
    const uint64_t name = name_key(run->capture, moves[step->move].name);
    char *const record = host_record(run->capture, "additional.hccl_info", 256, &hccl_info);
    store_u64(record + 24, name);
    store_u64(record + 40, name_hash(run->collective->group));
    store_u32(record + 48, (uint32_t)run->collective->rank);
    store_u32(record + 52, (uint32_t)step->peer);
    store_u32(record + 56, (uint32_t)run->collective->ranks);
    store_u32(record + 64, (uint32_t)step->plane);
    store_u32(record + 68, (uint32_t)context);
    store_i64(record + 72, step->move >= MOVE_RDMA_NOTIFY ? step->peer << 32 | 16 : NONE);
    store_i64(record + 112, step->size_bytes);
    store_u32(record + 120, step->move == MOVE_REDUCE ? 0 : UINT32_MAX);
    store_u32(record + 124, step->move == MOVE_REDUCE ? DATA_FP16 : UINT32_MAX);
    store_u32(record + 128, step->link);
    store_u32(record + 132, moves[step->move].transport);
    store_u32(record + 136, (uint32_t)moves[step->move].rdma_type);
}

static struct call begin_step_call(struct capture *capture, const char *item, bool is_master)
{
    static const struct type master = {LEVEL_COMMUNICATION, 65537, "master"};
    static const struct type slave = {LEVEL_COMMUNICATION, 65538, "slave"};
    struct call call = call_begin(capture, is_master ? &master : &slave);
    call.item = item;
    call.item_key = name_key(capture, item);
    return call;
}

static int64_t end_of_step(const struct comm_step *step, int64_t start_ns)
{
    return MAX(start_ns + step->duration_ns, step->until_ns);
}

static void cover(struct run *run, int64_t start_ns, int64_t end_ns)
{
    run->start_ns = MIN(run->start_ns, start_ns);
    run->end_ns = MAX(run->end_ns, end_ns);
}

static void expand_on_host(struct run *run)
{
    for (size_t i = 0; i < run->collective->step_count; i++) {
        const struct comm_step *const step = &run->collective->steps[i];
        struct task task = task_make(&run->planes[step->plane], &moves[step->move].task);
        const struct call call =
            begin_step_call(run->capture, moves[step->move].name, step->plane == 0);
        task_launch(&task);
        describe_step(run, step, NONE);
        task_start(&task);
        task_end(&task, end_of_step(step, task.start_ns));
        call_end(run->capture, &call);
        if (step->plane == 0)
            cover(run, task.start_ns, task.end_ns);
    }
}

static void log_subtask(const struct task *outer, enum move move, size_t context, bool is_end,
                        int64_t ns)
{
    enum { SUBTASK_START = 0x22, LOG_MAGIC = 0x6BD3, FFTS_PLUS = 4 };
    struct device *const device = outer->stream->device;
    char *const record = device_record(device, "stars_soc.data", 64, ns);
    store_u16(record, (uint16_t)(SUBTASK_START + is_end));
    store_u16(record + 2, LOG_MAGIC);
    store_u16(record + 4, outer->stream->id);
    store_u16(record + 6, (uint16_t)outer->id);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    store_u8(record + 16, moves[move].subtask_type);
    store_u16(record + 18, (uint16_t)context);
    store_u16(record + 20, FFTS_PLUS << 13);
}

static int64_t run_subtask(struct run *run, const struct task *outer, size_t context,
                           int64_t start_ns)
{
    const struct comm_step *const step = &run->collective->steps[context];
    const int64_t end_ns = end_of_step(step, start_ns);
    log_subtask(outer, step->move, context, false, start_ns);
    log_subtask(outer, step->move, context, true, end_ns);
    cover(run, start_ns, end_ns);
    run->capture->starts++;
    run->capture->tasks++;
    if (truth_begin("task")) {
        truth_span(&outer->stream->device->counter, start_ns, end_ns);
        truth_int("device", outer->stream->device->id);
        truth_int("stream", outer->stream->id);
        truth_int("task", outer->id);
        truth_int("batch", outer->batch);
        truth_int("context", (int64_t)context);
        truth_string("name", moves[step->move].subtask_name);
        truth_end();
    }
    return end_ns;
}

static void expand_as_ffts(struct run *run)
{
    static const struct type context_info = {LEVEL_COMMUNICATION, 4, "context_id_info"};
    const struct collective *const collective = run->collective;
    struct task outer = task_make(run->planes, &TASK_FFTS);
    const struct call call = begin_step_call(run->capture, collective->type, true);
    task_launch(&outer);
    capture_spend(run->capture, 500); /* these follow the launch that they describe */
    char *const range = host_record(run->capture, "additional.context_id_info", 256, &context_info);
    store_u32(range + 32, 2);
    store_u32(range + 40, (uint32_t)collective->step_count - 1);
    for (size_t i = 0; i < collective->step_count; i++)
        describe_step(run, &collective->steps[i], (int64_t)i);

    task_start(&outer);
    run->capture->starts--; /* only its subtasks count as tasks */
    int64_t idle_ns[PLANES] = {outer.start_ns, outer.start_ns};
    for (size_t i = 0; i < collective->step_count; i++) {
        int64_t *const idle = &idle_ns[collective->steps[i].plane];
        *idle = run_subtask(run, &outer, i, *idle + STEP_GAP_NS);
    }
    outer.end_ns = run->planes->idle_ns = run->end_ns + STEP_GAP_NS;
    run->capture->settings.chip->log_end(&outer);
    call_end(run->capture, &call);
}

static void tell_collective(const struct run *run)
{
    const struct collective *const collective = run->collective;
    if (!truth_begin("comm_op"))
        return;
    char *const name = xformat("%s_%03" PRIu64 "_%" PRId64 "_1", collective->type,
                               name_hash(collective->group) % 1000, collective->index);
    truth_span(&run->planes->device->counter, run->start_ns, run->end_ns);
    truth_string("name", name);
    truth_string("group", collective->group);
    truth_int("count", collective->size_bytes / 2);
    truth_int("tasks", (int64_t)collective->step_count);
    truth_end();
    free(name);
}

void launch_collective(struct stream planes[PLANES], const struct collective *collective)
{
    static const struct type launch = {LEVEL_NODE, 5, "launch"};
    struct capture *const capture = planes->device->capture;
    struct run run = {collective, planes, capture, INT64_MAX, 0};
    struct call node = call_begin(capture, &launch);
    node.item = collective->type;
    node.item_key = name_key(capture, collective->type);
    describe_op(capture, collective);
    if (collective->expansion == EXPAND_AS_FFTS)
        expand_as_ffts(&run);
    else
        expand_on_host(&run);
    call_end(capture, &node);
    tell_collective(&run);
}
