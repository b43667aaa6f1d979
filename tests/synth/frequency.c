/* The AI cores' frequency, as the power manager logs it. */
#include "frequency.h"

#include "parts.h"

enum { LPM_SIZE = 888, THROTTLE_MHZ = 400 };

static bool throttles;

void log_frequency(struct device *device, int64_t ns, int64_t mhz)
{
    char *const record = device_record(device, "lpmFreqConv.data", LPM_SIZE, ns);
    store_u32(record, 1);
    store_u64(record + 8, counter_ticks(&device->counter, ns));
    store_u32(record + 16, (uint32_t)mhz);
    device->core_mhz = mhz;
}

static void plant(struct device *device, int64_t step, enum phase phase)
{
    const struct chip *const chip = device->capture->settings.chip;
    if (phase == STEP_BEGINS && chip->has_split_cores && (step == 1 || throttles))
        log_frequency(device, device->capture->now_ns,
                      chip->core_mhz - (step % 2 ? 0 : THROTTLE_MHZ));
}

static const struct flag flags[] = {
    {0, "throttle", NULL, "lower the cores' frequency in every second step", .on = &throttles},
    {0},
};

const struct part frequency_part = {.flags = flags, .phase = plant};
