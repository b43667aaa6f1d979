/* The Ascend 950's counters: ten to a record, and a record for each core of a MIX task. */
#include "decode/families/device/device.h"

enum { OF_BLOCK = 0x29, OF_TASK = 0x2A, IS_MAIN = 1, AT_START = 112, AT_END = 120 };

static void decode(struct source *source, const uint8_t *record)
{
    const uint32_t function = stars_function(record);
    if (function != OF_TASK && function != OF_BLOCK) {
        source_skip(source, function);
        return;
    }
    struct counters counters = counters_blank;
    counters.start_ns = source_time(source, load_u64(record + AT_END));
    counters.busy_ns =
        subtract_clamped(counters.start_ns, source_time(source, load_u64(record + AT_START)));
    counters.device = source_device(source);
    counters.task = load_u32(record + 4);
    counters.on_vector = record[20] & 1;
    if (function == OF_BLOCK) {
        counters.core = record[21];
        counters.block = load_u16(record + 26);
    } else {
        counters.is_second = !(record[17] & IS_MAIN);
    }
    counters.cycles = load_i64(record + 8);
    load_counters(&counters, record + 32, 10);
    source_put(source, &counters.head);
}

static uint64_t timestamp(const uint8_t *record)
{
    return load_u64(record + AT_END);
}

const struct family ffts_profile_950_family = {
    .name = "ffts_profile",
    .files = "ffts_profile.data",
    .chip_needs = CHIP_LONG_IDS,
    STARS_RECORDS(128),
    .decode = decode,
    .timestamp = timestamp,
    .start = announce_counters,
};
