/* The AI CPU's record of a batch that is taken from the input queue, as each step begins. */
#include "parts.h"

static bool is_on;

static void on_phase(struct device *device, int64_t step, enum phase phase)
{
    enum { HOST_MAGIC = 0x5A5A, LEVEL_AICPU = 6000, DATA_PREPARATION = 1 };
    if (!is_on || phase != STEP_BEGINS)
        return;
    const int64_t ns = device->capture->now_ns;
    char *const record = device_record(device, "aicpu.data", 256, ns);
    store_u16(record, HOST_MAGIC);
    store_u16(record + 2, LEVEL_AICPU);
    store_u32(record + 4, DATA_PREPARATION);
    store_u64(record + 16, counter_ticks(&device->counter, ns));
    memcpy(record + 24, "Last dequeue", sizeof "Last dequeue");
    memcpy(record + 40, "train_queue", sizeof "train_queue");
    store_u64(record + 104, (uint64_t)step);
    store_u64(record + 112, 4);
    if (!truth_begin("data_queue"))
        return;
    truth_span(&device->counter, ns, ns);
    truth_end();
}

static const struct flag flags[] = {
    {0, "data-queue", NULL, "each step takes a batch from the input queue", .on = &is_on},
    {0},
};

const struct part data_queue_part = {.flags = flags, .phase = on_phase};
