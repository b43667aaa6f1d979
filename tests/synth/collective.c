#include "collective.h"

#include <inttypes.h>

#include "torch.h"

enum { NONE = -1, OP_COMMUNICATION = 9, DATA_FP16 = 3, STEP_GAP_NS = 700, FIRST_STREAM = 1100 };
enum transport { TRANSPORT_SDMA = 0, TRANSPORT_RDMA = 1, TRANSPORT_LOCAL = 2 };
enum { SQE_NOTIFY_RECORD = 6, SQE_NOTIFY_WAIT = 7, SQE_WRITE_VALUE = 8, SQE_CONDITION = 20 };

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
    struct communicator *streams;
    struct stream *planes;
    struct capture *capture;
    int64_t start_ns, end_ns; /* of its master tasks */
};

static void store_op(struct capture *capture, char *record, const struct collective *collective)
{
    store_u8(record + 25, DATA_FP16);
    store_u64(record + 26, name_key(capture, "MESH-RING"));
    store_i64(record + 34, collective->size_bytes / 2);
    store_u64(record + 42, name_key(capture, collective->group));
}

static void describe_op(struct capture *capture, const struct collective *collective)
{
    static const struct type basic_info = {LEVEL_NODE, 0, "node_basic_info"};
    static const struct type op_info = {LEVEL_NODE, 10, "hccl_op_info"};
    const uint64_t type = name_key(capture, collective->type);
    if (capture->settings.level > 0) {
        char *const record = host_record(capture, "compact.node_basic_info", 64, &basic_info);
        store_u64(record + 24, type);
        store_u32(record + 32, OP_COMMUNICATION);
        store_u64(record + 36, type);
    }
    store_op(capture, host_record(capture, "compact.hccl_op_info", 64, &op_info), collective);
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

static void launch_steps(struct run *run, const struct comm_step *steps, size_t count)
{
    for (const struct comm_step *step = steps; step < steps + count; step++) {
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

static char *aicpu_record(struct device *device, uint32_t type, int64_t ns)
{
    enum { HOST_MAGIC = 0x5A5A, LEVEL_AICPU = 6000 };
    char *const record = device_record(device, "aicpu.data", 256, ns);
    store_u16(record, HOST_MAGIC);
    store_u16(record + 2, LEVEL_AICPU);
    store_u32(record + 4, type);
    store_u64(record + 16, counter_ticks(&device->counter, ns));
    return record;
}

static void store_ids(char *pair, const struct task *task)
{
    store_u16(pair, task->stream->id);
    store_u16(pair + 2, (uint16_t)task->id);
}

static void announce_streams(const struct run *run)
{
    static const struct type comm_info = {LEVEL_NODE, 12, "mc2_comm_info"};
    const uint64_t group = name_key(run->capture, run->collective->group);
    char *const record = host_record(run->capture, "additional.mc2_comm_info", 256, &comm_info);
    store_u64(record + 24, group);
    store_u32(record + 32, (uint32_t)run->collective->ranks);
    store_u32(record + 36, (uint32_t)run->collective->rank);
    store_u32(record + 44, run->streams->kernels.id);
    store_u32(record + 48, PLANES);
    for (size_t i = 0; i < PLANES; i++)
        store_u32(record + 52 + 4 * i, run->streams->aicpu_planes[i].id);
}

static void describe_issued(const struct run *run, const struct comm_step *step,
                            const struct task *task, int64_t ns)
{
    struct device *const device = task->stream->device;
    const uint64_t name = name_key(run->capture, moves[step->move].name);
    char *const half = aicpu_record(device, 13, ns) + 24;
    store_u64(half, name);
    store_u64(half + 16, name_hash(run->collective->group));
    store_u32(half + 24, (uint32_t)run->collective->rank);
    store_u32(half + 28, (uint32_t)step->peer);
    store_u32(half + 32, (uint32_t)run->collective->ranks);
    store_u64(half + 48, counter_ticks(&device->counter, ns));
    store_i64(half + 80, step->size_bytes);
    store_u32(half + 88, (uint32_t)task->id);
    store_u16(half + 96, task->stream->id);
    store_u16(half + 98, (uint16_t)step->plane);
    store_u8(half + 101, DATA_FP16);
    store_u8(half + 102, (uint8_t)step->link);
    store_u8(half + 103, (uint8_t)moves[step->move].transport);
    store_u8(half + 104, (uint8_t)moves[step->move].rdma_type);
}

static void name_main_task(const struct task *kernel, const struct task *task, bool is_last)
{
    char *const record =
        aicpu_record(kernel->stream->device, 12, kernel->start_ns + US(2) + is_last * US(1));
    store_ids(record + 24, kernel);
    store_ids(record + 28, task);
    store_u16(record + 32, is_last);
}

/* Returns when the last of them ends. */
static int64_t issue_steps(struct run *run, const struct task *kernel)
{
    static const struct task_type condition = {{LEVEL_RUNTIME, 0, ""}, (enum sqe)SQE_CONDITION};
    const struct collective *const collective = run->collective;
    const bool is_mc2 = collective->expansion == EXPAND_AS_MC2;
    for (size_t i = 0; i < collective->step_count; i++) {
        const struct comm_step *const step = &collective->steps[i];
        struct stream *const stream = &run->streams->aicpu_planes[step->plane];
        stream->idle_ns = MAX(stream->idle_ns, kernel->start_ns + US(4));
        struct task task = task_make(stream, is_mc2 && !i ? &condition : &moves[step->move].task);
        if (run->capture->settings.level > 0)
            describe_issued(run, step, &task, kernel->start_ns + US(2));
        if (!is_mc2 && (i == 0 || i + 1 == collective->step_count))
            name_main_task(kernel, &task, i > 0);
        task_start(&task);
        task_end(&task, end_of_step(step, task.start_ns));
        if (is_mc2 && step->plane == 0)
            cover(run, task.start_ns, task.end_ns);
        run->capture->tasks_without_launch--; /* the AI CPU accounts for it */
    }
    return run->streams->aicpu_planes->idle_ns;
}

static struct task start_kernel(struct run *run, const struct op *op)
{
    struct stream *const stream = &run->streams->kernels;
    stream->idle_ns = MAX(stream->idle_ns, run->planes->idle_ns);
    struct task kernel = report_op(stream, op);
    task_start(&kernel);
    return kernel;
}

static void expand_on_aicpu(struct run *run)
{
    static const struct op op = {.name = "allreduceAicpuKernel",
                                 .type = "allreduceAicpuKernel",
                                 .core = CORE_CPU,
                                 .inputs = "",
                                 .outputs = ""};
    const struct collective *const collective = run->collective;
    struct comm_step control = {MOVE_RECORD, 0, LINK_ON_CHIP, collective->rank, 0, 400, 0};
    launch_steps(run, &control, 1);
    struct task kernel = start_kernel(run, &op);
    char *const record = aicpu_record(kernel.stream->device, 10, kernel.start_ns + US(1));
    store_op(run->capture, record, collective);
    store_u32(record + 50, (uint32_t)collective->ranks);
    store_ids(record + 54, &kernel);
    control.move = MOVE_WAIT;
    control.until_ns = issue_steps(run, &kernel) + STEP_GAP_NS;
    task_end(&kernel, kernel.start_ns + US(8));
    launch_steps(run, &control, 1);
}

/* One round, whose phases share the kernel's time equally. */
static void report_round(const struct task *kernel, uint32_t type, int64_t phases)
{
    struct device *const device = kernel->stream->device;
    char *field = aicpu_record(device, type, kernel->end_ns) + 24;
    for (int64_t i = 0; i <= phases; i++, field += 8) {
        const int64_t ns = kernel->start_ns + (kernel->end_ns - kernel->start_ns) * i / phases;
        store_u64(field, counter_ticks(&device->counter, ns));
    }
    store_u32(field + 8, device->id);
    store_ids(field + 12, kernel);
    store_u8(field + 17, 1);
}

static void expand_as_mc2(struct run *run)
{
    const char *const type = run->collective->type;
    const struct op op = {
        .name = type, .type = type, .core = CORE_CPU, .inputs = "", .outputs = ""};
    struct task kernel = start_kernel(run, &op);
    task_end(&kernel, issue_steps(run, &kernel) + STEP_GAP_NS);
    report_round(&kernel, 4, 6);
    report_round(&kernel, 5, 2);
    run->planes->idle_ns = kernel.end_ns;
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
    if (collective->expansion != EXPAND_AS_MC2)
        truth_int("count", collective->size_bytes / 2);
    truth_int("tasks",
              (int64_t)collective->step_count + (collective->expansion == EXPAND_ON_AICPU ? 2 : 0));
    truth_end();
    free(name);
}

static void launch_in_node(struct run *run)
{
    static const struct type launch = {LEVEL_NODE, 5, "launch"};
    const struct collective *const collective = run->collective;
    struct call node = call_begin(run->capture, &launch);
    node.item = collective->type;
    node.item_key = name_key(run->capture, collective->type);
    describe_op(run->capture, collective);
    if (collective->expansion == EXPAND_AS_FFTS)
        expand_as_ffts(run);
    else if (collective->expansion == EXPAND_ON_AICPU)
        expand_on_aicpu(run);
    else
        launch_steps(run, collective->steps, collective->step_count);
    call_end(run->capture, &node);
}

static void add_wait(struct collective *collective, int plane, int64_t peer, int64_t until_ns)
{
    const enum link link = peer == collective->rank ? LINK_ON_CHIP : LINK_HCCS;
    *APPEND(collective->steps, collective->step_count) =
        (struct comm_step){MOVE_WAIT, plane, link, peer, 0, 20, until_ns};
}

void collective_wait_for_peers(struct collective *collective, enum algorithm algorithm,
                               const int64_t *arrival_ns)
{
    const int64_t own = collective->rank, count = collective->ranks;
    int64_t last_ns = 0;
    add_wait(collective, 1, own, arrival_ns[own]);
    for (int64_t i = 1; i < count; i++) {
        const int64_t peer = (own + i) % count;
        last_ns = MAX(last_ns, arrival_ns[peer]);
        if (algorithm == ALGORITHM_MESH)
            add_wait(collective, (int)(i % PLANES), peer, arrival_ns[peer]);
    }
    add_wait(collective, 0, algorithm == ALGORITHM_MESH ? own : (own + count - 1) % count, last_ns);
}

void launch_collective(struct communicator *communicator, const struct collective *collective)
{
    struct stream *const planes = communicator->planes;
    struct run run = {collective, communicator, planes, planes->device->capture, INT64_MAX, 0};
    torch_before_collective(run.capture);
    if (collective->expansion >= EXPAND_ON_AICPU && !collective->index)
        announce_streams(&run);
    if (collective->expansion == EXPAND_AS_MC2)
        expand_as_mc2(&run);
    else
        launch_in_node(&run);
    torch_after_collective(run.capture, collective);
    tell_collective(&run);
}

void communicator_open(struct communicator *communicator, struct device *device)
{
    uint16_t id = FIRST_STREAM;
    communicator->kernels = stream_make(device, id++);
    for (size_t i = 0; i < PLANES; i++) {
        communicator->planes[i] = stream_make(device, id++);
        communicator->aicpu_planes[i] = stream_make(device, id++);
    }
}

void communicator_close(struct communicator *communicator)
{
    stream_settle(&communicator->kernels);
    for (size_t i = 0; i < PLANES; i++) {
        stream_settle(&communicator->planes[i]);
        stream_settle(&communicator->aicpu_planes[i]);
    }
}
