/* What a device samples: memory traffic and use, links, the scheduler's units and the AI cores. */
#include <inttypes.h>

#include "base/text.h"
#include "samples.h"

static int64_t count;
static bool samples_cores;

/* Microseconds since the clock anchor, rounded up. */
static uint64_t sample_us(const struct device *device, int64_t k)
{
    return (uint64_t)((sample_ns(k) - device->counter.anchor_ns + NS_PER_US - 1) / NS_PER_US);
}

static char *add(struct device *device, const char *name, size_t size)
{
    return family_add(device_family(device, name), size);
}

static void add_event(struct device *device, const char *name, int64_t k, uint32_t unit,
                      uint32_t event, int64_t amount)
{
    char *const record = add(device, name, 24);
    store_u64(record, sample_us(device, k));
    store_i64(record + 8, amount);
    store_u32(record + 16, event);
    store_u32(record + 20, unit);
}

/* HBM stack n reads 10 (k + n) MiB/s and writes 10; DDR moves 20 and 40; the cache hits 3 in 4. */
static void plant_traffic(struct device *device, int64_t k)
{
    static const char hbm[] = "hbm.data", llc[] = "llc.data";
    for (uint32_t i = 0; i < 8; i++)
        add_event(device, hbm, k, i % 4, i / 4, (i < 4 ? k + i : 1) * MIB / 32);
    add_event(device, llc, k, 0, 0x00, MIB / 4096);
    add_event(device, llc, k, 0, 0x02, 30);
    add_event(device, llc, k, 0, 0x20, 40);
    for (uint32_t i = 0; i < 4; i++) {
        char *const record = add(device, "ddr.data", 20);
        store_u32(record, (uint32_t)sample_us(device, k));
        store_u32(record + 4, (uint32_t)(MIB / 16) << i / 2);
        store_u32(record + 8, i / 2);
        store_u32(record + 12, i % 2);
        store_u32(record + 16, UINT32_MAX);
    }
}

static void plant_memory(struct device *device, int64_t k)
{
    char *record = add(device, "npu_mem.app", 32);
    store_u32(record, (uint32_t)sample_us(device, k));
    store_i64(record + 16, MIB);
    store_i64(record + 24, (k + 1) * MIB);
    record = add(device, "npu_module_mem.data", 24);
    store_u32(record, 3);
    store_u64(record + 8, counter_ticks(&device->capture->counter, sample_ns(k)));
    store_i64(record + 16, 2 * MIB);
}

/* The PCIe rates are above 4096 MB/s, where msprof's timeline wraps. */
static void plant_links(struct device *device, int64_t k)
{
    const int64_t ns = monotonic_ns(sample_ns(k));
    char *record = add(device, "pcie.data", 96);
    store_i64(record, ns);
    for (size_t i = 0; i < 21; i++)
        store_u32(record + 12 + 4 * i,
                  (uint32_t)(8192U + (i % 3 == 1 ? 100U : 0U) + (size_t)k % 100));
    record = add(device, "qos.data", 64);
    store_u64(record + 16, counter_ticks(&device->counter, sample_ns(k)));
    store_u32(record + 24, 5);
    store_u32(record + 28, (uint32_t)k);

    static const char *const names[] = {"hccs.data", "nic.data", "roce.data"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct family *const file = device_family(device, names[i]);
        if (k == 0)
            family_print(file, i ? "time bandwidth rxPacket/s\n" : "time tx rx\n");
        family_print(file, "%" PRId64 ":%09" PRId64, ns / NS_PER_S, ns % NS_PER_S);
        if (i == 0)
            family_print(file, " %" PRId64 " %" PRId64 "\n", k * (k + 1) / 2 * MIB, k * MIB);
        else
            family_print(file, " 800 %zu00 %" PRId64 " 1000 9 10 20 7 %" PRId64 " 500 9 0 5 1\n", i,
                         50 * MIB, 25 * MIB);
    }
}

static char *add_unit(struct device *device, int64_t k, uint32_t kind, uint32_t unit, uint16_t id)
{
    char *const record = add(device, "stars_soc_profile.data", 64);
    store_u16(record, (uint16_t)(kind | unit << 10));
    store_u16(record + 2, 0x6BD3);
    store_u64(record + 8, counter_ticks(&device->counter, sample_ns(k)));
    store_u16(record + 18, id);
    return record;
}

static void plant_units(struct device *device, int64_t k)
{
    for (uint16_t id = 0; id < 2; id++) {
        store_u32(add_unit(device, k, 0x19, 0, id) + 44, (uint32_t)((id + 1) * MIB));
        store_u64(add_unit(device, k, 0x1A, 0, id) + 40, id ? 3 : 7);
    }
    store_u16(add_unit(device, k, 0x1C, 0, 0) + 32, 40 << 3 | 5);
    store_u64(add_unit(device, k, 0x1B, 63, 2) + 32, 11);
    store_u64(add_unit(device, k, 0x1B, 34, 0) + 40, 13);
}

/* Cube cores 0 and 1 work a quarter and three quarters of the time, vector core 40 half of it. */
static void plant_cores(struct device *device, int64_t k)
{
    const struct chip *const chip = device->capture->settings.chip;
    const size_t counters = chip->platform >= 15 ? 10 : 8;
    static const int64_t cores[] = {0, 1, 40}, quarters[] = {1, 3, 2};
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        const int64_t cycles = chip->core_mhz * SAMPLE_PERIOD_NS / NS_PER_US * quarters[i] / 4;
        char *const record = add(device, "ffts_profile.data", 32 + 8 * counters);
        char *const tail = record + 8 + 8 * counters;
        store_u8(record, 1);
        for (size_t j = 0; j < counters; j++)
            store_i64(record + 8 + 8 * j, cycles / 20 * (int64_t)(i + j + 1));
        store_i64(tail, cycles);
        store_u64(tail + 8, counters == 10 ? counter_ticks(&device->counter, sample_ns(k))
                                           : (uint64_t)monotonic_ns(sample_ns(k)));
        store_u8(tail + 16, (uint8_t)counters);
        store_u8(tail + 17, (uint8_t)cores[i]);
    }
}

static void plant_device(struct device *device, int64_t k)
{
    plant_traffic(device, k);
    plant_memory(device, k);
    plant_links(device, k);
    plant_units(device, k);
    struct family *const proc[] = {
        device_family(device, "SystemCpuUsage.data"), device_family(device, "Memory.data"),
        device_family(device, "77-CpuUsage.data"), device_family(device, "77-Memory.data")};
    print_proc_sample(proc, k);
}

static void configure(struct settings *settings)
{
    require_range("--samples", count, 0, 40000); /* some stamps have 32 bits of microseconds */
    if (samples_cores)
        settings->metrics = NULL;
}

static void plant(struct capture *capture)
{
    static const char *const sides[] = {"ai_core", "aiv"};
    if (count)
        sample_set(capture, "qosEvents", "OTHERS,SDMA");
    for (size_t i = 0; samples_cores && i < COUNT_OF(sides); i++) {
        sample_set(capture, text_format("%s_profiling", sides[i])->bytes, "on");
        sample_set(capture, text_format("%s_profiling_mode", sides[i])->bytes, "sample-based");
        sample_set(capture, text_format("%s_metrics", sides[i])->bytes, "PipeUtilization");
        sample_set(capture, text_format("%s_profiling_events", sides[i])->bytes,
                   "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55");
    }
    for (int64_t i = 0; i < capture->settings.devices; i++) {
        for (int64_t k = 0; k < count; k++)
            plant_device(&capture->devices[i], k);
        for (int64_t k = 0; samples_cores && k < 3; k++)
            plant_cores(&capture->devices[i], k);
    }
    outlast_samples(capture, MAX(count, samples_cores ? 3 : 0));
}

static const struct flag flags[] = {
    {0, "samples", "N", "add N samples of each device's memory, links, units and OS",
     .integer = &count},
    {0, "core-samples", NULL, "the AI Core counters are sample-based", .on = &samples_cores},
    {0},
};

const struct part device_samples_part = {.flags = flags, .configure = configure, .close = plant};
