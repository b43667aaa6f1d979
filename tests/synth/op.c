/* What the host reports about an op. */
#include "task.h"

enum { MAX_DIMS = 8, TENSOR_SIZE = 44, TENSORS_PER_RECORD = 5, FORMAT_ND = 2, ACL_NN = 5 << 16 };

static const struct {
    const char *name;
    struct task_type type;
} cores[] = {
    [CORE_CUBE] = {"AI_CORE", {{LEVEL_RUNTIME, 0, "KERNEL_AICORE"}, SQE_AI_CORE}},
    [CORE_CPU] = {"AI_CPU", {{LEVEL_RUNTIME, 1, "KERNEL_AICPU"}, SQE_AI_CPU}},
    [CORE_VECTOR] = {"AI_VECTOR_CORE", {{LEVEL_RUNTIME, 66, "KERNEL_AIVEC"}, SQE_AI_CORE}},
    [CORE_MIX_CUBE] = {"MIX_AIC", {{LEVEL_RUNTIME, 108, "KERNEL_MIX_AIC"}, SQE_AI_CORE}},
    [CORE_MIX_VECTOR] = {"MIX_AIV", {{LEVEL_RUNTIME, 109, "KERNEL_MIX_AIV"}, SQE_AI_CORE}},
};

static uint32_t dtype_number(const char *name, size_t size)
{
    static const struct {
        const char *name;
        uint32_t number;
    } dtypes[] = {{"DT_BF16", 27}, {"FLOAT", 0}, {"FLOAT16", 1}, {"INT8", 2},
                  {"INT32", 3},    {"UINT8", 4}, {"INT64", 9},   {"BOOL", 12}};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (strncmp(dtypes[i].name, name, size) == 0 && !dtypes[i].name[size])
            return dtypes[i].number;
    }
    fatal("%s: unknown data type", name);
}

/* Stores the first tensor of a list and returns the rest. */
static const char *store_tensor(char *to, const char *list, uint32_t role)
{
    const char *at = strchr(list, ':');
    store_u32(to, role);
    store_u32(to + 4, FORMAT_ND);
    store_u32(to + 8, dtype_number(list, (size_t)(at - list)));
    for (size_t i = 0; i < MAX_DIMS && (*at == ':' || *at == ','); i++) {
        uint32_t dim = 0;
        for (at++; *at >= '0' && *at <= '9'; at++)
            dim = dim * 10 + (uint32_t)(*at - '0');
        store_u32(to + 12 + 4 * i, dim);
    }
    return *at ? at + 1 : at;
}

static void report_tensors(struct capture *capture, const struct op *op, uint64_t key)
{
    static const struct type tensor_info = {LEVEL_NODE, 1, "tensor_info"};
    char *record = NULL;
    size_t count = 0;
    for (uint32_t role = 0; role < 2; role++) {
        for (const char *list = role ? op->outputs : op->inputs; *list;) {
            if (!record || count == TENSORS_PER_RECORD) {
                record = host_record(capture, "additional.tensor_info", 256, &tensor_info);
                store_u64(record + 24, key);
                count = 0;
            }
            list = store_tensor(record + 36 + count * TENSOR_SIZE, list, role);
            store_u32(record + 32, (uint32_t)++count);
        }
    }
}

static void describe(struct capture *capture, const struct task *task, uint64_t key)
{
    static const struct type basic_info = {LEVEL_NODE, 0, "node_basic_info"};
    static const struct type context_info = {LEVEL_NODE, 4, "context_id_info"};
    if (capture->settings.level > 0) {
        char *const record = host_record(capture, "compact.node_basic_info", 64, &basic_info);
        store_u64(record + 24, key);
        store_u32(record + 32, task->core);
        store_u64(record + 36, name_key(capture, task->op->type));
        store_u16(record + 44, (uint16_t)task->blocks);
        store_u16(record + 46, (uint16_t)task->mix_ratio);
        report_tensors(capture, task->op, key);
    }
    if (task_is_mix(task)) {
        char *const record = host_record(capture, "additional.context_id_info", 256, &context_info);
        store_u64(record + 24, key);
        store_u32(record + 32, 1); /* one context, number 0 */
    }
}

static struct task make_kernel(struct stream *stream, const struct op *op)
{
    const struct capture *const capture = stream->device->capture;
    const struct chip *const chip = capture->settings.chip;
    const enum core core = chip->has_split_cores || op->core == CORE_CPU ? op->core : CORE_CUBE;
    struct task task = task_make(stream, &cores[core].type);
    task.op = op;
    task.core = core;
    task.is_static = capture->unaging;
    if (core == CORE_VECTOR)
        task.blocks = op->duration_ns < 5 * NS_PER_US ? 1 : chip->vector_cores;
    else if (core == CORE_CUBE && capture->settings.cube_blocks)
        task.blocks = capture->settings.cube_blocks;
    else if (core != CORE_CPU)
        task.blocks = chip->cube_cores;
    task.mix_ratio = core == CORE_MIX_CUBE ? 2 : core == CORE_MIX_VECTOR;
    return task;
}

static struct task report_node(struct stream *stream, const struct op *op)
{
    static const struct type launch = {LEVEL_NODE, 5, "launch"};
    struct capture *const capture = stream->device->capture;
    struct task task = make_kernel(stream, op);
    struct call node = call_begin(capture, &launch);
    node.item = op->name;
    node.item_key = op->name_key ? op->name_key : name_key(capture, op->name);
    describe(capture, &task, node.item_key);
    capture_spend(capture, 1500);
    task_launch(&task);
    call_end(capture, &node);
    return task;
}

struct task report_op(struct stream *stream, const struct op *op)
{
    if (!op->call)
        return report_node(stream, op);
    /* The runtime numbers these as they come; any numbering that keeps them apart will do. */
    const struct type type = {LEVEL_ACL, ACL_NN | (uint32_t)(name_hash(op->call) & 0xFFFF),
                              op->call};
    const struct call call = call_begin(stream->device->capture, &type);
    const struct task task = report_node(stream, op);
    call_end(stream->device->capture, &call);
    return task;
}

void launch_op(struct stream *stream, const struct op *op)
{
    struct task task = report_op(stream, op);
    task_run(&task, rng_around(&stream->device->capture->rng, op->duration_ns, 4));
}

static void tell_tensors(const char *list, const char *shapes_field, const char *dtypes_field)
{
    struct buffer shapes = {0}, dtypes = {0};
    struct buffer *part = &dtypes;
    if (!*list)
        return;
    for (; *list; list++) {
        if (*list == ';')
            part = &dtypes, buffer_add_char(&shapes, ';');
        if (*list == ':')
            part = &shapes;
        else
            buffer_add_char(part, *list);
    }
    truth_string(shapes_field, buffer_string(&shapes));
    truth_string(dtypes_field, buffer_string(&dtypes));
    buffer_free(&shapes);
    buffer_free(&dtypes);
}

void tell_op(const struct task *task)
{
    const struct settings *const settings = &task->stream->device->capture->settings;
    truth_bool("is_op", true);
    truth_string("kernel", task->op->type);
    if (settings->level > 0) {
        truth_string("op_type", task->op->type);
        truth_string("task_type", cores[task->core].name);
        truth_string("op_state", task->is_static ? "static" : "dynamic");
        truth_int("blocks", task->blocks);
        truth_int("mix_blocks", (int64_t)task->blocks * task->mix_ratio);
        tell_tensors(task->op->inputs, "input_shapes", "input_dtypes");
        tell_tensors(task->op->outputs, "output_shapes", "output_dtypes");
    }
    if (task_is_on_cores(task) && settings->metrics)
        counters_tell(task);
}
