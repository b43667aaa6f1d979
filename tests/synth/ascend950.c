/*
 * The Ascend 950's units. In each step one AI CPU task stands for a fusion task with CCU work and
 * a DPU partner, and the links are sampled. The figures are fixed, so that tests can state them.
 */
#include "base/bytes.h"
#include "parts.h"
#include "stars_950.h"

enum { FUSION_START = 0x16, FUSION_END = 0x17, SIO = 0x19, PCIE = 0x1B, DPU = 1, IS_DPU = 0x1000 };
enum { AICORE = 1 << 2, CCU_DIE_1 = 1 << 4, LOOP = 7, WAIT = 9, CHANNEL = 23, PEER = 2 };

static bool has_oddities;

static bool is_950(const struct capture *capture)
{
    return capture->settings.chip->has_long_ids;
}

static void describe(struct capture *capture)
{
    if (!is_950(capture))
        return;
    sample_set(capture, "taskBlock", "on");
    sample_set(capture, "l2CacheTaskProfilingEvents", "0x00,0x81,0x82,0x83,0x74,0x75");
    sample_set(capture, "npuEvents",
               "HA:0x00,0x81,0x82,0x83,0x74,0x75;SMMU:0x2,0x8a,0x8b,0x8c,0x8d");
}

static uint64_t ticks(const struct task *task, int64_t after_ns)
{
    return counter_ticks(&task->stream->device->counter, task->start_ns + after_ns);
}

static void plant_subtask(const struct task *task, uint16_t type, int64_t from_ns, int64_t to_ns)
{
    store_u16(stars_950_log(task, FUSION_START, task->start_ns + from_ns) + 16, type);
    store_u16(stars_950_log(task, FUSION_END, task->start_ns + to_ns) + 16, type);
}

static char *ccu_info(const struct task *task, const char *family, uint16_t instruction)
{
    static const struct type type = {LEVEL_COMMUNICATION, 14, "ccu_info"};
    char *const record = host_record(task->stream->device->capture, family, 256, &type);
    store_u16(record + 58, task->stream->id);
    store_u32(record + 60, (uint32_t)task->id);
    store_u8(record + 64, 1);
    store_u16(record + 66, instruction);
    memset(record + 80, 0xFF, 96);
    store_u16(record + 80, CHANNEL);
    store_u32(record + 112, PEER);
    return record;
}

static void plant_ccu(const struct task *task)
{
    struct device *const device = task->stream->device;
    store_u64(ccu_info(task, "additional.ccu_group_info", LOOP) + 72, 1 << 20);
    store_u32(ccu_info(task, "additional.ccu_wait_signal_info", WAIT) + 76, 1 << PEER);
    char *record = device_record(device, "ccu1.instr", 64, task->start_ns + 3000);
    store_u64(record + 50, ticks(task, 2000));
    store_u64(record + 42, ticks(task, 3000));
    store_u16(record + 58, LOOP);
    store_u32(record + 60, (uint32_t)task->id);
    record = device_record(device, "ccu1.instr", 64, task->start_ns + 4000);
    store_u16(record + 2 * (15 - PEER), 200);
    store_u64(record + 32, ticks(task, 3000));
    store_u16(record + 40, WAIT);
    store_u32(record + 60, (uint32_t)task->id);
    record =
        device_record(device, "ccu1.stat", 2816, task->start_ns + 3500) + 256 + 20 * (CHANNEL - 12);
    store_u64(record, ticks(task, 3500));
    store_u32(record + 8, 1000);
    store_u32(record + 12, 500);
    store_u32(record + 16, 2000);
}

/* Its task ids are the NPU's over again, as they may be. */
static void plant_dpu(const struct task *task, bool is_lost)
{
    static const struct type track = {LEVEL_RUNTIME, 802, "task_track"},
                             dpu_track = {LEVEL_RUNTIME, 807, "dpu_track"},
                             dpu_hccl = {LEVEL_COMMUNICATION, 17, "dpu_hccl_info"};
    struct capture *const capture = task->stream->device->capture;
    char *record = host_record(capture, "compact.task_track", 64, &track);
    store_u16(record + 24, IS_DPU | DPU);
    store_u32(record + 28, (uint32_t)task->id);
    store_u64(record + 32, task->type->runtime.number);
    store_u64(record + 40, name_key(capture, "DpuRoute"));
    if (is_lost)
        return;
    const uint64_t start = counter_ticks(&capture->counter, capture->now_ns);
    capture_spend(capture, 5000);
    record = host_record(capture, "compact.dpu_track", 64, &dpu_track);
    store_u16(record + 24, IS_DPU | DPU);
    store_u16(record + 26, 1);
    store_u32(record + 28, (uint32_t)task->id);
    store_u32(record + 32, task->type->runtime.number);
    store_u64(record + 40, start);
    record = host_record(capture, "additional.dpu_hccl_info", 256, &dpu_hccl);
    store_u64(record + 24, name_key(capture, "Write_With_Notify"));
    store_u64(record + 40, name_key(capture, "world"));
    store_u64(record + 72, start);
    memcpy(record + 80, &(double){12.5}, sizeof(double)); /* the estimate, in us */
    store_u64(record + 104, 4096);
    store_u32(record + 112, (uint32_t)task->id + 1);
    store_u32(record + 116, (uint32_t)task->id);
    store_u16(record + 120, 2);
    store_u16(record + 124, task->stream->device->id);
    store_u16(record + 126, DPU);
}

/* Two samples 10 us apart, with n + 1 KiB of data received on link n between them. */
static void plant_links(struct device *device, int64_t ns)
{
    for (int64_t at = ns; at <= ns + 10000; at += 10000) {
        for (int link = 0; link < 4; link++) {
            if (link != 1 || has_oddities)
                store_u32(stars_950_record(device, "stars_soc_profile.data", 64, SIO, link, at) +
                              40,
                          1024 * ((uint32_t)link + 1));
        }
    }
    store_u64(stars_950_record(device, "stars_soc_profile.data", 64, PCIE, 1, ns) + 24,
              has_oddities ? UINT64_MAX : 77);
    char *const record = device_record(device, "ub.data", 128, ns);
    store_u16(record + 4, 4);
    store_i64(record + 8, ns / NS_PER_US);
    store_u64(record + 16, 300);
}

/* The scalar pipe is busy for 1650 cycles. */
static void plant_pipes(const struct task *task)
{
    char *const words =
        device_record(task->stream->device, "instr.biu_perf_group0_aic", 24, task->start_ns);
    for (size_t i = 0; i < 4; i++)
        store_u32(words + 4 * i, 14U << 28 | (uint16_t)(ticks(task, 0) >> 16 * i));
    store_u32(words + 16, 15U << 28 | 1 << 16);
    store_u32(words + 20, 15U << 28 | 1650);
}

static void plant_step(struct device *device, int64_t step, enum phase phase)
{
    static const struct op fused = {.name = "FusedDispatch",
                                    .type = "FusedDispatch",
                                    .core = CORE_CPU,
                                    .duration_ns = 20000,
                                    .inputs = "FLOAT:8",
                                    .outputs = "FLOAT:8"};
    if (!is_950(device->capture) || phase != BACKWARD_ENDS)
        return;
    struct task task = report_op(device->streams, &fused);
    task_run(&task, fused.duration_ns);
    plant_subtask(&task, AICORE, 1000, 9000);
    plant_subtask(&task, CCU_DIE_1 | 3 << 5, 2000, 4000);
    if (has_oddities)
        plant_subtask(&task, 0, 5000, 6000);
    plant_ccu(&task);
    plant_pipes(&task);
    plant_links(device, task.start_ns);
    plant_dpu(&task, has_oddities && step == 1);
}

static void plant_counters(const struct task *task)
{
    static const int64_t counts[][6] = {{1000, 50, 50, 50, 30, 20}, {10, 200, 0, 150, 40}};
    struct device *const device = task->stream->device;
    for (uint16_t unit = 1; unit <= 2 && is_950(device->capture) && task_is_on_cores(task);
         unit++) {
        char *const record = device_record(device, "socpmu.data", 80, task->end_ns);
        store_u16(record + 6, unit);
        store_u16(record + 10, task->stream->id);
        store_u32(record + 12, (uint32_t)task->id);
        memcpy(record + 16, counts[unit - 1], sizeof counts[0]);
        if (unit == 1 && truth_begin("l2_cache")) {
            truth_int("device", device->id);
            truth_int("stream", task->stream->id);
            truth_int("task", task->id);
            truth_string("name", task->op->name);
            truth_real("hit_rate", 0.8);
            truth_end();
        }
    }
}

static const struct flag flags[] = {
    {0, "odd-units", NULL,
     "on a 950, add an unknown link and subtask, a bad sample and a lost DPU task",
     .on = &has_oddities},
    {0},
};

const struct part ascend950_part = {
    .flags = flags, .open = describe, .phase = plant_step, .after_task = plant_counters};
