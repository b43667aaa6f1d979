/* The logs of the HWTS scheduler, and the counters that go with them. */
#include "task.h"

enum { LOG_MAGIC = 0x6BD3, LOG_SIZE = 64, PMU_SIZE = 128, HWTS_SDMA = 9 };

static char *add_record(const struct task *task, const char *family, size_t size, int64_t ns)
{
    char *const record = device_record(task->stream->device, family, size, ns);
    store_u8(record + 1, (uint8_t)(task->type->sqe == SQE_SDMA ? HWTS_SDMA : task->type->sqe));
    store_u16(record + 2, LOG_MAGIC);
    store_u16(record + 6, (uint16_t)task->id);
    return record;
}

/* The 910 has its AI CPU tasks only here. */
static void add_state(const struct task *task, bool is_end, int64_t ns)
{
    enum { TAG_TASK_STATE = 12, AI_CPU = 1, STARTED = 1, ENDED = 2 };
    char *const record = ts_track(task->stream->device, TAG_TASK_STATE, ns);
    store_u16(record + 16, task->stream->id);
    store_u16(record + 18, (uint16_t)task->id);
    store_u16(record + 20, AI_CPU);
    store_u8(record + 22, is_end ? ENDED : STARTED);
}

static void add_log(const struct task *task, bool is_end, int64_t ns)
{
    const struct device *const device = task->stream->device;
    if (task->type->sqe == SQE_AI_CPU && device->capture->settings.chip->platform == 1) {
        add_state(task, is_end, ns);
        return;
    }
    char *const record = add_record(task, "hwts.data", LOG_SIZE, ns);
    store_u8(record, is_end);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    store_u32(record + 16, task->stream->id);
}

void hwts_log_start(const struct task *task)
{
    add_log(task, false, task->start_ns);
}

void hwts_log_end(const struct task *task)
{
    add_log(task, true, task->end_ns);
}

void hwts_log_counters(const struct task *task)
{
    const struct counters *const counters = &task->counters[main_side(task)];
    char *const record = add_record(task, "aicore.data", PMU_SIZE, task->end_ns);
    store_i64(record + 16, counters->cycles);
    for (size_t i = 0; i < 8; i++)
        store_i64(record + 32 + 8 * i, counters->counts[i]);
    store_u32(record + 96, task->stream->id);
}
