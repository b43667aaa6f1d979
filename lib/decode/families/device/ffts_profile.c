/* The AI cores' counters, per task and per block, on chips with the STARS scheduler. */
#include "decode/families/device/device.h"

enum { OF_TASK = 0x28, OF_BLOCK = 0x29, AT_START = 112, AT_END = 120 };
enum {
    FFTS_CUBE = 0,
    FFTS_PLUS = 4,
    SUBTASK_CUBE = 0,
    SUBTASK_MIX_CUBE = 6,
    SUBTASK_MIX_VECTOR = 7
};

bool announce_counters(struct source *source)
{
    yajl_val settings = source->side->settings;
    const struct chip *const chip = source->decoder->chip;
    struct device *const device = &source->side->device;
    const char *const mode = metadata_string(settings, "ai_core_profiling_mode");
    const bool is_sampled = mode && strcmp(mode, "sample-based") == 0;
    const char *const group = metadata_string(settings, "ai_core_metrics");
    if (is_sampled)
        source_pass_to(source, &core_samples_family);
    if (is_sampled && !(chip->traits & CHIP_HWTS))
        return false;
    const char *const blocks = metadata_string(settings, "taskBlock");
    device->shows_blocks = chip->traits & CHIP_LONG_IDS || (blocks && strcmp(blocks, "on") == 0);
    device->pmu_model = text_of(chip->pmu_model);
    device->aic_group = group ? text_of(group) : device->aic_group;
    device->aic_events = text_of(metadata_string(settings, "ai_core_profiling_events"));
    if (chip->traits & CHIP_SPLIT_CORES) {
        device->aiv_group = text_of(metadata_string(settings, "aiv_metrics"));
        device->aiv_events = text_of(metadata_string(settings, "aiv_profiling_events"));
    }
    return !is_sampled;
}

static void decode(struct source *source, const uint8_t *record)
{
    const uint32_t function = stars_function(record);
    if (function != OF_TASK && function != OF_BLOCK) {
        source_skip(source, function);
        return;
    }
    const uint32_t ffts_type = load_u16(record + 20) >> 13, subtask_type = record[16];
    struct counters counters = counters_blank;
    counters.start_ns = source_time(source, load_u64(record + AT_END));
    counters.busy_ns =
        subtract_clamped(counters.start_ns, source_time(source, load_u64(record + AT_START)));
    counters.device = source_device(source);
    stars_ids(source, record, 0, &counters.stream, &counters.task);
    counters.on_vector = ffts_type != FFTS_CUBE;
    counters.is_mix = false;
    if (ffts_type == FFTS_PLUS) {
        counters.context = load_u16(record + 18);
        counters.on_vector = subtask_type != SUBTASK_CUBE && subtask_type != SUBTASK_MIX_CUBE;
        counters.is_mix = subtask_type == SUBTASK_MIX_CUBE || subtask_type == SUBTASK_MIX_VECTOR;
    }
    if (function == OF_BLOCK) {
        counters.on_vector = record[20] & 1;
        counters.core = record[20] >> 1;
        counters.block = load_u16(record + 30);
    }
    if (!(source->decoder->chip->traits & CHIP_SPLIT_CORES))
        counters.on_vector = counters.is_mix = false;
    counters.cycles = load_i64(record + 32);
    load_counters(&counters, record + 48, 8);
    source_put(source, &counters.head);
}

static uint64_t timestamp(const uint8_t *record)
{
    return load_u64(record + AT_END);
}

const struct family ffts_profile_family = {
    .name = "ffts_profile",
    .files = "ffts_profile.data",
    .chip_needs = CHIP_STARS | CHIP_SHORT_IDS,
    STARS_RECORDS(128),
    .decode = decode,
    .timestamp = timestamp,
    .start = announce_counters,
};
