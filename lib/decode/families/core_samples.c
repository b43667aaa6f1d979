/* aicore.data in sample-based mode. The samples name no task, so they are summed for each core. */
#include "base/memory.h"
#include "decode/families/device.h"

enum { CORES_MAX = 256, COUNTERS = 8 };

struct sum {
    int64_t samples, cycles, counts[COUNTERS];
};

static void add_sample(struct source *source, const uint8_t *record)
{
    if (!record[0]) /* no mode: the collector's padding */
        return;
    struct sum *const sum = (struct sum *)source->state + record[89];
    sum->samples++;
    sum->cycles = add_clamped(sum->cycles, load_i64(record + 72));
    for (size_t i = 0; i < MIN(record[88], COUNTERS); i++)
        sum->counts[i] = add_clamped(sum->counts[i], load_i64(record + 8 + 8 * i));
}

static void put_sums(struct source *source)
{
    const struct sum *const sums = source->state;
    for (size_t core = 0; core < CORES_MAX; core++) {
        struct core_total total = core_total_blank;
        total.device = source_device(source);
        total.core = (int64_t)core;
        total.samples = sums[core].samples;
        total.cycles = sums[core].cycles;
        memcpy((char *)&total + offsetof(struct core_total, c0), sums[core].counts,
               sizeof sums[core].counts);
        if (total.samples)
            source_put(source, &total.head);
    }
}

/* No name leads here: the aicore family hands its files over when sample.json says so. */
const struct family core_samples_family = {
    .name = "core_samples",
    .files = "",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .state_size = CORES_MAX * sizeof(struct sum),
    .size = 96,
    .decode = add_sample,
    .finish = put_sums,
};
