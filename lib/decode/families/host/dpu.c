/* Tasks of the DPUs beside the host. They are on the host's clock, and reported as they end. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "decode/families/host/hccl.h"
#include "decode/families/host/host.h"

enum { COMPUTE_START = 40, COMMUNICATION_START = 72, DPU_NUMBER = 0xFFF };

static struct dpu_task task_of(const struct source *source, const uint8_t *record, size_t start_at)
{
    struct dpu_task task = dpu_task_blank;
    task.start_ns = source_time(source, load_u64(record + start_at));
    task.duration_ns = MAX(subtract_clamped(host_time(source, record), task.start_ns), 0);
    task.thread = host_thread(record);
    return task;
}

static void decode_compute(struct source *source, const uint8_t *record)
{
    struct dpu_task task = task_of(source, record, COMPUTE_START);
    const struct text *const type =
        decoder_type_name(source->decoder, LEVEL_RUNTIME, load_u32(record + 32));
    task.dpu = load_u16(record + 24) & DPU_NUMBER;
    task.dpu_stream = load_u16(record + 26);
    task.dpu_task = load_u32(record + 28);
    task.task_type = text_is(type, "KERNEL_AICPU") ? TEXT("AI_CPU") : type;
    source_put(source, &task.head);
}

/* This is a double, but msprof reads an integer. An integer here looks like a subnormal double. */
static int64_t estimate_ns(const uint8_t *us)
{
    const bool is_integer = fpclassify(load_f64(us)) == FP_SUBNORMAL;
    return round_to_int((is_integer ? (double)load_i64(us) : load_f64(us)) * NS_PER_US);
}

static void decode_communication(struct source *source, const uint8_t *record)
{
    struct dpu_task task = task_of(source, record, COMMUNICATION_START);
    task.name = host_string(source, record + 24);
    task.group = host_string(source, record + 40);
    task.group_hash = text_format("%" PRIu64, load_u64(record + 40));
    task.src = load_u32(record + 48);
    task.dst = load_u32(record + 52);
    task.ranks = load_u32(record + 56);
    task.notify_id = text_format("%" PRIu64, load_u64(record + 64));
    task.estimate_ns = estimate_ns(record + 80);
    task.size_bytes = load_i64(record + 104);
    task.dpu_task = load_u32(record + 112);
    task.task = load_u32(record + 116);
    task.dpu_stream = load_u16(record + 120);
    task.plane = load_u16(record + 122);
    task.device = load_u16(record + 124);
    task.dpu = load_u16(record + 126) & DPU_NUMBER;
    task.reduce_op = name_of(hccl_reduce_ops, record[128]);
    task.dtype = name_of(hccl_dtypes, record[129]);
    task.link = name_of(hccl_links, record[130]);
    task.transport = name_of(hccl_transports, record[131]);
    task.rdma_type = name_of(hccl_rdma_types, record[132]);
    source_put(source, &task.head);
}

static uint64_t compute_timestamp(const uint8_t *record)
{
    return load_u64(record + COMPUTE_START);
}

static uint64_t communication_timestamp(const uint8_t *record)
{
    return load_u64(record + COMMUNICATION_START);
}

const struct family dpu_track_family = {
    .name = "dpu_track",
    .files = "compact.dpu_track",
    .sides = ON_HOST,
    .size = 64,
    .magic = HOST_MAGIC,
    .decode = decode_compute,
    .timestamp = compute_timestamp,
};

const struct family dpu_hccl_info_family = {
    .name = "dpu_hccl_info",
    .files = "additional.dpu_hccl_info",
    .sides = ON_HOST,
    .size = 256,
    .magic = HOST_MAGIC,
    .decode = decode_communication,
    .timestamp = communication_timestamp,
};
