/* The 64-byte logs of the STARS scheduler, and the PMU records that go with them. */
#include "task.h"

enum { LOG_MAGIC = 0x6BD3, LOG_SIZE = 64, PMU_SIZE = 128, PMU_MARGIN_NS = 100 };

enum function {
    TASK_START = 0,
    TASK_END = 1,
    SUBTASK_START = 0x22,
    SUBTASK_END = 0x23,
    TASK_PMU = 0x28,
    BLOCK_PMU = 0x29,
};

enum ffts_type { FFTS_CUBE = 0, FFTS_VECTOR = 1, FFTS_PLUS = 4, FFTS_ONE_CORE = 5 };
enum subtask_type { SUBTASK_MIX_CUBE = 6, SUBTASK_MIX_VECTOR = 7 };

void declare_id_coding(struct capture *capture)
{
    static const struct type spec = {LEVEL_RUNTIME, 804, "expand_stream_spec"};
    if (capture->settings.plain_ids)
        return;
    capture->unaging = true;
    store_u8(host_record(capture, "compact.expand_stream_spec", 64, &spec) + 24, 1);
    capture->unaging = false;
}

/* Each coding has forms that swap or split the ids; kernels take them, so that all occur. */
static void store_ids(char *record, const struct task *task)
{
    const struct settings *const settings = &task->stream->device->capture->settings;
    const uint32_t stream = task->stream->id, id = (uint32_t)task->id;
    uint32_t first = stream, second = id;
    if (task_is_mix(task) && !settings->plain_ids) {
        first = 0x8000 | (id & 0x7FFF);
        second = stream | (id & 0x8000);
    } else if (task_is_mix(task)) {
        first = 0x2000 | (id & 0x0FFF);
        second = stream | (id & 0xF000);
    } else if (settings->plain_ids && task->op && task->core == CORE_VECTOR) {
        first = 0x1000 | stream | (id & 0xE000);
        second = id & 0x1FFF;
    }
    store_u16(record + 4, (uint16_t)first);
    store_u16(record + 6, (uint16_t)second);
}

static void store_header(char *record, const struct task *task, enum function function)
{
    store_u16(record, (uint16_t)(function | task->type->sqe << 10));
    store_u16(record + 2, LOG_MAGIC);
    store_ids(record, task);
}

static void store_subtask(char *record, const struct task *task)
{
    store_u8(record + 16, task->core == CORE_MIX_CUBE ? SUBTASK_MIX_CUBE : SUBTASK_MIX_VECTOR);
    store_u16(record + 20, FFTS_PLUS << 13);
}

static char *add_log(const struct task *task, enum function function, int64_t ns)
{
    struct device *const device = task->stream->device;
    char *const record = device_record(device, "stars_soc.data", LOG_SIZE, ns);
    store_header(record, task, function);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    return record;
}

void stars_log_start(const struct task *task)
{
    add_log(task, TASK_START, task->start_ns);
    if (task_is_mix(task))
        store_subtask(add_log(task, SUBTASK_START, task->work_start_ns), task);
}

void stars_log_end(const struct task *task)
{
    if (task_is_mix(task))
        store_subtask(add_log(task, SUBTASK_END, task->work_end_ns), task);
    add_log(task, TASK_END, task->end_ns);
}

static char *add_pmu(const struct task *task, enum function function,
                     const struct counters *counters)
{
    struct device *const device = task->stream->device;
    const int64_t end_ns = task->work_end_ns - PMU_MARGIN_NS;
    char *const record = device_record(device, "ffts_profile.data", PMU_SIZE, end_ns);
    store_header(record, task, function);
    if (task_is_mix(task))
        store_subtask(record, task);
    else if (!device->capture->settings.chip->has_split_cores)
        store_u16(record + 20, FFTS_ONE_CORE << 13);
    else
        store_u16(record + 20, task->core == CORE_CUBE ? FFTS_CUBE << 13 : FFTS_VECTOR << 13);
    store_i64(record + 32, counters->cycles);
    for (size_t i = 0; i < 8; i++)
        store_i64(record + 48 + 8 * i, counters->counts[i]);
    store_u64(record + 112, counter_ticks(&device->counter, task->work_start_ns + PMU_MARGIN_NS));
    store_u64(record + 120, counter_ticks(&device->counter, end_ns));
    return record;
}

/* Shares that add up to `total` over all blocks. */
static int64_t block_share(int64_t total, int block, int blocks)
{
    return total / blocks + (block < total % blocks);
}

static void log_blocks(const struct task *task, enum side side)
{
    const struct counters *const sum = &task->counters[side];
    for (int block = 0; block < sum->blocks; block++) {
        struct counters share = {.cycles = block_share(sum->cycles, block, sum->blocks)};
        for (size_t i = 0; i < MAX_EVENTS; i++)
            share.counts[i] = block_share(sum->counts[i], block, sum->blocks);
        char *const record = add_pmu(task, BLOCK_PMU, &share);
        store_u8(record + 20, (uint8_t)((int)side | block << 1));
        store_u16(record + 28, (uint16_t)(block % task->mix_ratio));
        store_u16(record + 30, (uint16_t)(block / task->mix_ratio));
    }
}

void stars_log_counters(const struct task *task)
{
    const enum side side = main_side(task);
    if (task_is_mix(task))
        log_blocks(task, side == SIDE_CUBE ? SIDE_VECTOR : SIDE_CUBE);
    add_pmu(task, TASK_PMU, &task->counters[side]);
}
