/* Counters of the L2 cache and of address translation, per task. They carry no time. */
#include "decode/families/device/device.h"
#include "decode/families/device/event_sums.h"

enum { OF_L2_CACHE = 1, OF_SMMU = 2 };

struct state {
    struct event_sum requests, hits, victims;
    struct event_sum translations, tlb_hits, tlb_misses;
};

static bool start(struct source *source)
{
    const struct chip *const chip = source->decoder->chip;
    const char *const events =
        metadata_string(source->side->settings, "l2CacheTaskProfilingEvents");
    /* This one is NAME:0x2,0x8a;NAME:... */
    const char *const units = metadata_string(source->side->settings, "npuEvents");
    const char *smmu = units ? strstr(units, "SMMU:") : NULL;
    smmu = smmu ? smmu + strlen("SMMU:") : NULL;
    struct state *const state = source->state;
    *state = (struct state){event_sum_of(chip->l2_requests, events),
                            event_sum_of(chip->l2_hits, events),
                            event_sum_of(chip->l2_victims, events),
                            event_sum_of("8a", smmu),
                            event_sum_of("8c+8d", smmu),
                            event_sum_of("2", smmu)};
    if (!state->requests.is_known && !state->translations.is_known)
        decoder_note(source->decoder, "unknown_events", IN_FILE(source_path(source)),
                     "the events (%s) do not count requests, so there are no rates",
                     events ? events : "none are named");
    return true;
}

static void put_l2_cache(struct source *source, int64_t task_type, int64_t stream, int64_t task,
                         const uint8_t *counters)
{
    const struct state *const state = source->state;
    struct l2_cache cache = l2_cache_blank;
    cache.device = source_device(source);
    cache.stream = stream;
    cache.task = task;
    cache.task_type = task_type;
    cache.requests = event_sum_total(&state->requests, counters);
    cache.hits = event_sum_total(&state->hits, counters);
    cache.victims = event_sum_total(&state->victims, counters);
    source_put(source, &cache.head);
}

static void put_tlb(struct source *source, int64_t stream, int64_t task, const uint8_t *counters)
{
    const struct state *const state = source->state;
    struct tlb tlb = tlb_blank;
    tlb.device = source_device(source);
    tlb.stream = stream;
    tlb.task = task;
    tlb.requests = event_sum_total(&state->translations, counters);
    tlb.hits = event_sum_total(&state->tlb_hits, counters);
    tlb.misses = event_sum_total(&state->tlb_misses, counters);
    source_put(source, &tlb.head);
}

static void decode_l2_cache(struct source *source, const uint8_t *record)
{
    put_l2_cache(source, load_u16(record), plain_stream(source, load_u16(record + 2)),
                 load_u16(record + 4), record + 8);
}

static void decode_soc_pmu(struct source *source, const uint8_t *record)
{
    const bool has_long_ids = source->decoder->chip->traits & CHIP_LONG_IDS;
    const uint32_t unit = load_u16(record + (has_long_ids ? 6 : 14)),
                   stream = load_u16(record + 10);
    const uint32_t task = has_long_ids ? load_u32(record + 12) : load_u16(record + 12);
    if (unit == OF_L2_CACHE)
        put_l2_cache(source, ABSENT, stream, task, record + 16);
    else if (unit == OF_SMMU)
        put_tlb(source, stream, task, record + 16);
    else
        source_skip(source, unit);
}

const struct family l2_cache_family = {
    .name = "l2_cache",
    .files = "l2_cache.data",
    .sides = ON_DEVICE,
    .state_size = sizeof(struct state),
    .size = 72,
    .is_never_blank = true,
    .decode = decode_l2_cache,
    .start = start,
};

const struct family soc_pmu_family = {
    .name = "soc_pmu",
    .files = "socpmu.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_STARS,
    .state_size = sizeof(struct state),
    .size = 80,
    .decode = decode_soc_pmu,
    .start = start,
};
