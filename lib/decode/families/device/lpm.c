/* The power manager's log of frequency and voltage. It reaches back long before the capture. */
#include "base/memory.h"
#include "decode/families/device/device.h"

enum { RECORD_SIZE = 888, ENTRIES_MAX = 55, ENTRY_SIZE = 16 };
enum quantity { MHZ, CORE_VOLTAGE, BUS_VOLTAGE, QUANTITIES };

struct state {
    bool is_seen[QUANTITIES];
    uint32_t at_anchor[QUANTITIES]; /* the last value before the capture; 0 if unknown */
};

static void put(struct source *source, uint32_t quantity, uint64_t ticks, double value)
{
    if (quantity == MHZ) {
        struct frequency frequency = frequency_blank;
        frequency.start_ns = source_time(source, ticks);
        frequency.device = source_device(source);
        frequency.mhz = value;
        source_put(source, &frequency.head);
    } else {
        struct voltage voltage = voltage_blank;
        voltage.start_ns = source_time(source, ticks);
        voltage.device = source_device(source);
        voltage.rail = quantity == CORE_VOLTAGE ? TEXT("core") : TEXT("bus");
        voltage.millivolts = round_to_int(value);
        source_put(source, &voltage.head);
    }
}

static void decode_entries(struct source *source, const uint8_t *record, uint32_t quantity)
{
    struct state *const state = source->state;
    if (quantity >= QUANTITIES) {
        source_skip(source, quantity);
        return;
    }
    state->is_seen[quantity] = true;
    for (size_t i = 0; i < MIN(load_u32(record), ENTRIES_MAX); i++) {
        const uint8_t *const entry = record + 8 + i * ENTRY_SIZE;
        if (load_u64(entry) < source->side->clock.anchor_ticks)
            state->at_anchor[quantity] = load_u32(entry + 8);
        else
            put(source, quantity, load_u64(entry), load_u32(entry + 8));
    }
}

static void decode_any(struct source *source, const uint8_t *record)
{
    decode_entries(source, record, load_u32(record + 4));
}

static void decode_frequency(struct source *source, const uint8_t *record)
{
    decode_entries(source, record, MHZ);
}

static void finish(struct source *source)
{
    const struct state *const state = source->state;
    /* msprof's native core reads only the older of the two files. */
    if (source->family == &lpm_freq_family || !(source->decoder->chip->traits & CHIP_NATIVE_EXPORT))
        source->side->device.times_by_log = true;
    const uint64_t anchor = source->side->clock.anchor_ticks;
    for (uint32_t quantity = 0; anchor && quantity < QUANTITIES; quantity++) {
        if (state->at_anchor[quantity])
            put(source, quantity, anchor, state->at_anchor[quantity]);
        else if (quantity == MHZ && state->is_seen[MHZ])
            put(source, quantity, anchor, source->side->device.core_mhz);
    }
}

const struct family lpm_info_family = {
    .name = "lpm_info",
    .files = "lpmInfoConv.data",
    .sides = ON_DEVICE,
    .state_size = sizeof(struct state),
    .size = RECORD_SIZE,
    .is_never_blank = true,
    .decode = decode_any,
    .finish = finish,
};

const struct family lpm_freq_family = {
    .name = "lpm_freq",
    .files = "lpmFreqConv.data",
    .sides = ON_DEVICE,
    .state_size = sizeof(struct state),
    .size = RECORD_SIZE,
    .is_never_blank = true,
    .decode = decode_frequency,
    .finish = finish,
};
