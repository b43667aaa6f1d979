/* How much of the NPU's memory is in use: in all, by module, and by op. */
#include "base/memory.h"
#include "decode/families/host/host.h"
#include "decode/samples/sample.h"

static const struct number_name scopes[] = {{0, "APP"}, {1, "Device"}, {0, NULL}};

static const struct number_name modules[] = {
#include "model/modules.def"
    {0, NULL}};

static bool add_up(struct source *source, const uint8_t *raw, void *record)
{
    struct npu_memory *const memory = record;
    memory->used_bytes = add_clamped(memory->hbm_bytes, memory->ddr_bytes);
    if (has_second_format(source))
        memory->start_ns = sample_time(source, SAMPLE_US, load_u64(raw + 8));
    return true;
}

static const struct sample_layout npu_memory = {
    &npu_memory_blank.head,
    {SAMPLE_US, U32(0)},
    .fields = {{SLOT(npu_memory, scope), U32(4), .names = scopes},
               {SLOT(npu_memory, ddr_bytes), U64(16)},
               {SLOT(npu_memory, hbm_bytes), U64(24)}},
    .amend = add_up,
};

static const struct sample_layout module_memory = {
    &module_memory_blank.head,
    {HOST_TICKS, U64(8)},
    .fields = {{SLOT(module_memory, module), U32(0), .names = modules},
               {SLOT(module_memory, module_id), U32(0)},
               {SLOT(module_memory, reserved_bytes), U64(16)}},
};

static void decode_op(struct source *source, const uint8_t *raw)
{
    const int64_t change = MAX(load_i64(raw + 32), -INT64_MAX);
    struct op_memory memory = op_memory_blank;
    memory.start_ns = host_time(source, raw);
    memory.device = load_u32(raw + 64);
    memory.thread = host_thread(raw);
    memory.name = host_string(source, raw + 40);
    memory.action = change > 0 ? TEXT("allocate") : TEXT("release");
    memory.address = load_i64(raw + 24);
    memory.size_bytes = change > 0 ? change : -change;
    memory.allocated_bytes = load_i64(raw + 48);
    memory.reserved_bytes = load_i64(raw + 56);
    source_put(source, &memory.head);
}

const struct family npu_mem_family = {
    .name = "npu_mem", .files = "npu_mem.data|npu_mem.app", SAMPLES(32, &npu_memory)};

const struct family npu_module_mem_family = {
    .name = "npu_module_mem", .files = "npu_module_mem.data", SAMPLES(24, &module_memory)};

const struct family task_memory_info_family = {
    .name = "task_memory_info",
    .files = "additional.task_memory_info",
    HOST_RECORDS(256),
    .decode = decode_op,
};
