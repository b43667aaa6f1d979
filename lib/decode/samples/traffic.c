/*
 * HBM, DDR and the last-level cache. A raw record is one event's count in one unit; the events of
 * a unit that carry one timestamp make a sample.
 */
#include "base/memory.h"
#include "decode/samples/sample.h"

enum { UNITS_MAX = 256, SUMS = 4, NO_SUM = SUMS };

/* What the sums of a sample hold. */
enum { READ, WRITTEN, MASTER_READ, MASTER_WRITTEN };
enum { ACCESSES, HITS, REQUESTS };

struct sample {
    uint32_t unit;
    int64_t time_ns;
    double sums[SUMS]; /* NaN until counted */
};

struct event_layout {
    struct timestamp time;
    struct bits count, event, unit, master;
    size_t (*sum_of)(const struct source *source, uint64_t event, uint64_t master);
    void (*put)(struct source *source, const struct sample *sample);
};

struct state {
    struct sampler sampler;
    struct sample samples[UNITS_MAX]; /* under way, in the order of the units' first records */
    size_t unit_count;
    bool counts_writes; /* of the cache */
};

/* Reads and writes may have different timestamps, so each sum has its own intervals. */
static double rate(struct source *source, const struct sample *sample, size_t sum, double bytes,
                   int64_t *interval_ns)
{
    if (isnan(sample->sums[sum]))
        return ABSENT_REAL;
    *interval_ns =
        sampler_interval(source->state, map_pair(sample->unit, (int64_t)sum), sample->time_ns);
    return per_second(sample->sums[sum] * bytes, *interval_ns);
}

static size_t sum_of_hbm(const struct source *source, uint64_t event, uint64_t master)
{
    (void)source, (void)master;
    return event ? WRITTEN : READ;
}

static void put_hbm(struct source *source, const struct sample *sample)
{
    enum { BYTES = 32 };
    struct hbm hbm = hbm_blank;
    hbm.start_ns = sample->time_ns;
    hbm.device = source_device(source);
    hbm.stack = sample->unit;
    hbm.read_bytes_per_s = rate(source, sample, READ, BYTES, &hbm.interval_ns);
    hbm.write_bytes_per_s = rate(source, sample, WRITTEN, BYTES, &hbm.interval_ns);
    source_put(source, &hbm.head);
}

static size_t sum_of_ddr(const struct source *source, uint64_t event, uint64_t master)
{
    (void)source;
    if (master == UINT32_MAX)
        return event ? WRITTEN : READ;
    return event ? MASTER_WRITTEN : MASTER_READ;
}

static void put_ddr(struct source *source, const struct sample *sample)
{
    const double bytes = source->decoder->chip->traits & CHIP_HWTS ? 32 : 16;
    struct ddr ddr = ddr_blank;
    ddr.start_ns = sample->time_ns;
    ddr.device = source_device(source);
    ddr.read_bytes_per_s = rate(source, sample, READ, bytes, &ddr.interval_ns);
    ddr.write_bytes_per_s = rate(source, sample, WRITTEN, bytes, &ddr.interval_ns);
    ddr.master_read_bytes_per_s = rate(source, sample, MASTER_READ, bytes, &ddr.interval_ns);
    ddr.master_write_bytes_per_s = rate(source, sample, MASTER_WRITTEN, bytes, &ddr.interval_ns);
    source_put(source, &ddr.head);
}

static size_t sum_of_llc(const struct source *source, uint64_t event, uint64_t master)
{
    (void)master;
    if (event <= 0x01)
        return ACCESSES;
    /* The event for writes follows that for reads. */
    switch (event - ((const struct state *)source->state)->counts_writes) {
    case 0x02:
    case 0x13:
    case 0x22:
    case 0x36:
        return HITS;
    case 0x20:
    case 0x34:
        return REQUESTS;
    default:
        return NO_SUM;
    }
}

static void put_llc(struct source *source, const struct sample *sample)
{
    enum { BYTES = 4096 };
    const struct state *const state = source->state;
    struct llc llc = llc_blank;
    llc.start_ns = sample->time_ns;
    llc.device = source_device(source);
    llc.cache = sample->unit;
    llc.mode = state->counts_writes ? TEXT("write") : TEXT("read");
    llc.hit_rate = sample->sums[REQUESTS] == 0 ? 0 : sample->sums[HITS] / sample->sums[REQUESTS];
    llc.bytes_per_s = rate(source, sample, ACCESSES, BYTES, &llc.interval_ns);
    source_put(source, &llc.head);
}

static void decode(struct source *source, const uint8_t *raw)
{
    const struct event_layout *const layout = source->family->format;
    struct state *const state = source->state;
    const uint64_t event = bits_load(layout->event, raw);
    const size_t sum = layout->sum_of(source, event, bits_load(layout->master, raw));
    const struct sample fresh = {
        (uint32_t)bits_load(layout->unit, raw),
        sample_time(source, layout->time.clock, bits_load(layout->time.bits, raw)),
        {ABSENT_REAL, ABSENT_REAL, ABSENT_REAL, ABSENT_REAL}};
    size_t at = 0;
    while (at < state->unit_count && state->samples[at].unit != fresh.unit)
        at++;
    if (sum == NO_SUM || at == UNITS_MAX) {
        source_skip(source, (uint32_t)event);
        return;
    }
    struct sample *const sample = &state->samples[at];
    if (at == state->unit_count) {
        state->samples[state->unit_count++] = fresh;
    } else if (sample->time_ns != fresh.time_ns) {
        layout->put(source, sample);
        *sample = fresh;
    }
    sample->sums[sum] = fmax(sample->sums[sum], 0) + (double)bits_load(layout->count, raw);
}

static void finish(struct source *source)
{
    const struct event_layout *const layout = source->family->format;
    const struct state *const state = source->state;
    for (size_t i = 0; i < state->unit_count; i++)
        layout->put(source, &state->samples[i]);
    sampler_finish(source);
}

// clang-format off
static const struct event_layout
    /*             time                  count    event    unit     master */
    hbm_first  = {{SAMPLE_US, U64(0)},  U64(8),  U32(16), U32(20), {0},     sum_of_hbm, put_hbm},
    hbm_second = {{WALL_NS,   U64(24)}, U64(16), U32(8),  U32(12), {0},     sum_of_hbm, put_hbm},
    llc_first  = {{SAMPLE_US, U64(0)},  U64(8),  U32(16), U32(20), {0},     sum_of_llc, put_llc},
    llc_second = {{WALL_NS,   U64(16)}, U32(4),  U32(8),  U32(12), {0},     sum_of_llc, put_llc},
    ddr_only   = {{SAMPLE_US, U32(0)},  U32(4),  U32(8),  {0},     U32(16), sum_of_ddr, put_ddr};
// clang-format on

#define EVENTS(family_name, record_size, layout)                                                   \
    .name = (family_name), .files = family_name ".data", .sides = ON_DEVICE,                       \
    .size = (record_size), .format = (layout), .state_size = sizeof(struct state),                 \
    .is_never_blank = true, .decode = decode, .finish = finish

static bool start_hbm(struct source *source)
{
    static const struct family second = {EVENTS("hbm", 32, &hbm_second)};
    if (has_second_format(source))
        source->family = &second;
    return true;
}

static bool start_llc(struct source *source)
{
    static const struct family second = {EVENTS("llc", 24, &llc_second)};
    const char *const mode = metadata_string(source->side->settings, "llc_profiling");
    if (mode && strcmp(mode, "read") != 0 && strcmp(mode, "write") != 0) {
        decoder_note(source->decoder, "unknown_family", IN_FILE(source_path(source)),
                     "holds samples of the mode '%s', which were not read", mode);
        return false;
    }
    ((struct state *)source->state)->counts_writes = mode && strcmp(mode, "write") == 0;
    if (has_second_format(source))
        source->family = &second;
    return true;
}

/* Its counters start at the anchor, so even the first sample has an interval. */
static bool start_ddr(struct source *source)
{
    for (int64_t sum = 0; sum < SUMS; sum++)
        sampler_interval(source->state, map_pair(0, sum), sample_time(source, SAMPLE_US, 0));
    return true;
}

const struct family hbm_family = {EVENTS("hbm", 24, &hbm_first), .start = start_hbm};
const struct family llc_family = {EVENTS("llc", 24, &llc_first), .start = start_llc};
const struct family ddr_family = {EVENTS("ddr", 20, &ddr_only), .start = start_ddr};
