/* The Ascend 950's logs of tasks and counters. */
#include "stars_950.h"
#include "base/bytes.h"

enum { LOG_SIZE = 32, PMU_SIZE = 128, LOG_MAGIC = 0x6BD3, IS_MAIN = 1, IS_MIX = 2 };
enum { TASK_START = 0, TASK_END = 1, BLOCK_PMU = 0x29, TASK_PMU = 0x2A };

char *stars_950_record(struct device *device, const char *family, size_t size, int function,
                       int unit, int64_t ns)
{
    char *const record = device_record(device, family, size, ns);
    store_u16(record, (uint16_t)(function | unit << 10));
    store_u16(record + 2, LOG_MAGIC);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    return record;
}

char *stars_950_log(const struct task *task, int function, int64_t ns)
{
    /* This chip numbers the scheduler's types in its own way. */
    static const int types[] = {
        [SQE_AI_CORE] = 0,      [SQE_AI_CPU] = 5,     [SQE_PLACE_HOLDER] = 3,
        [SQE_EVENT_RECORD] = 6, [SQE_EVENT_WAIT] = 7, [SQE_SDMA] = 11};
    char *const record = stars_950_record(task->stream->device, "stars_soc.data", LOG_SIZE,
                                          function, types[task->type->sqe], ns);
    store_u32(record + 4, (uint32_t)task->id);
    return record;
}

void stars_950_log_start(const struct task *task)
{
    stars_950_log(task, TASK_START, task->work_start_ns);
}

void stars_950_log_end(const struct task *task)
{
    stars_950_log(task, TASK_END, task->work_end_ns);
}

static char *add_pmu(const struct task *task, int function, enum side side, int64_t late_ns)
{
    struct device *const device = task->stream->device;
    const int64_t end_ns = task->work_end_ns - PMU_950_MARGIN_NS;
    char *const record =
        stars_950_record(device, "ffts_profile.data", PMU_SIZE, function, 0, end_ns);
    store_u32(record + 4, (uint32_t)task->id);
    store_i64(record + 8, task->counters[side].cycles);
    store_u8(record + 17,
             (uint8_t)((side == main_side(task) ? IS_MAIN : 0) | (task_is_mix(task) ? IS_MIX : 0)));
    store_u8(record + 20, (uint8_t)side);
    memcpy(record + 32, task->counters[side].counts, sizeof task->counters[side].counts);
    store_u64(record + 112,
              counter_ticks(&device->counter, task->work_start_ns + PMU_950_MARGIN_NS + late_ns));
    store_u64(record + 120, counter_ticks(&device->counter, end_ns));
    return record;
}

void stars_950_log_counters(const struct task *task)
{
    const enum side side = main_side(task);
    /* Block n runs on core 10 + n, and starts n ns after the first. */
    for (int block = 0; block < 3; block++) {
        char *const record = add_pmu(task, BLOCK_PMU, side, block);
        store_u8(record + 21, (uint8_t)(10 + block));
        store_u16(record + 26, (uint16_t)block);
    }
    add_pmu(task, TASK_PMU, side, 0);
    if (task_is_mix(task))
        add_pmu(task, TASK_PMU, side == SIDE_CUBE ? SIDE_VECTOR : SIDE_CUBE, 0);
}
