/*
 * The AI cores' counters in sample-based mode. The samples name no task: each says how busy its
 * core was, and their counts are summed for each core.
 */
#include "base/memory.h"
#include "decode/samples/sample.h"

enum { CORES_MAX = 256, COUNTERS_MAX = 10, COUNTS_AT = 8 };

/* What follows the counts, which are 8 or 10. */
enum { CYCLES_AT = 0, TIME_AT = 8, COUNT_AT = 16, CORE_AT = 17, TAIL_SIZE = 24 };

struct state {
    struct sampler sampler;
    struct sum {
        int64_t samples, cycles, counts[COUNTERS_MAX];
    } sums[CORES_MAX];
    struct round { /* a sample of each cube core */
        bool has_core[CORES_MAX];
        int64_t time_ns, cores;
        double usage_pct;
    } round;
};

static bool is_vector_core(const struct chip *chip, size_t core)
{
    if (chip->traits & CHIP_SPLIT_CORES)
        return core > (chip->traits & CHIP_LONG_IDS ? 35 : 24);
    return chip->traits & CHIP_STARS && core > 0;
}

static void end_round(struct source *source)
{
    struct round *const round = &((struct state *)source->state)->round;
    if (round->cores) {
        struct core_sample all = core_sample_blank;
        all.start_ns = round->time_ns;
        all.device = source_device(source);
        all.overall_pct = round->usage_pct / (double)round->cores;
        source_put(source, &all.head);
    }
    *round = (struct round){0};
}

static void put_sample(struct source *source, const uint8_t *tail)
{
    struct state *const state = source->state;
    const struct chip *const chip = source->decoder->chip;
    const uint8_t core = tail[CORE_AT];
    struct core_sample sample = core_sample_blank;
    sample.start_ns = sample_time(source, chip->traits & CHIP_LONG_IDS ? SIDE_TICKS : MONOTONIC_NS,
                                  load_u64(tail + TIME_AT));
    sample.device = source_device(source);
    *(is_vector_core(chip, core) ? &sample.vector_core : &sample.cube_core) = core;
    sample.interval_ns = sampler_interval(&state->sampler, core, sample.start_ns);
    sample.cycles = load_i64(tail + CYCLES_AT);
    sample.usage_pct = 100 * per_second((double)sample.cycles, sample.interval_ns) /
                       (source->side->device.core_mhz * 1e6);
    source_put(source, &sample.head);
    if (sample.cube_core == ABSENT || !isfinite(sample.usage_pct))
        return;
    if (state->round.has_core[core])
        end_round(source);
    if (!state->round.cores++)
        state->round.time_ns = sample.start_ns;
    state->round.has_core[core] = true;
    state->round.usage_pct += sample.usage_pct;
}

static size_t counters_of(const struct family *family)
{
    return (family->size - COUNTS_AT - TAIL_SIZE) / 8;
}

static void decode(struct source *source, const uint8_t *record)
{
    if (!record[0]) /* no mode: the collector's padding */
        return;
    const uint8_t *const tail = record + source->family->size - TAIL_SIZE;
    struct sum *const sum = &((struct state *)source->state)->sums[tail[CORE_AT]];
    sum->samples++;
    sum->cycles = add_clamped(sum->cycles, load_i64(tail + CYCLES_AT));
    for (size_t i = 0; i < MIN(tail[COUNT_AT], counters_of(source->family)); i++)
        sum->counts[i] = add_clamped(sum->counts[i], load_i64(record + COUNTS_AT + 8 * i));
    if (source->side->wall_zero_ns) /* else the clock of the timestamps is not known */
        put_sample(source, tail);
}

static void put_total(struct source *source, size_t core, const struct sum *sum)
{
    yajl_val settings = source->side->settings;
    struct core_total total = core_total_blank;
    total.device = source_device(source);
    total.core = (int64_t)core;
    total.on_vector = is_vector_core(source->decoder->chip, core);
    total.pmu_model = text_of(source->decoder->chip->pmu_model);
    total.group =
        text_of(metadata_string(settings, total.on_vector ? "aiv_metrics" : "ai_core_metrics"));
    total.events = text_of(metadata_string(settings, total.on_vector ? "aiv_profiling_events"
                                                                     : "ai_core_profiling_events"));
    total.samples = sum->samples;
    total.cycles = sum->cycles;
    memcpy((char *)&total + offsetof(struct core_total, c0), sum->counts,
           8 * counters_of(source->family));
    source_put(source, &total.head);
}

static void finish(struct source *source)
{
    const struct state *const state = source->state;
    end_round(source);
    for (size_t core = 0; core < CORES_MAX; core++) {
        if (state->sums[core].samples)
            put_total(source, core, &state->sums[core]);
    }
    sampler_finish(source);
}

/* No file name selects it: announce_counters() passes the files on if sample.json says so. */
#define CORE_SAMPLES(record_size)                                                                  \
    .name = "core_samples", .files = "", .sides = ON_DEVICE, .state_size = sizeof(struct state),   \
    .size = (record_size), .is_never_blank = true, .decode = decode, .finish = finish

static bool start(struct source *source)
{
    static const struct family with_ten_counters = {CORE_SAMPLES(112)};
    if (source->decoder->chip->traits & CHIP_NATIVE_EXPORT) /* msprof's core lacks this mode */
        source->decoder->capture.exporter = TEXT("mixed");
    if (source->decoder->chip->traits & CHIP_LONG_IDS)
        source->family = &with_ten_counters;
    return true;
}

const struct family core_samples_family = {CORE_SAMPLES(96), .start = start};
