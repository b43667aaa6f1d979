#include "decode/samples/sample.h"

#include "base/memory.h"

enum { START_SLOT, DEVICE_SLOT };
enum { SERIES_MAX = 4096 }; /* only corrupt data has more */

int64_t sample_time(const struct source *source, enum sample_clock clock, uint64_t timestamp)
{
    const struct side *const side = source->side;
    switch (clock) {
    case HOST_TICKS:
        return clock_ns(side->host_clock.denominator ? &side->host_clock : &side->clock, timestamp);
    case SAMPLE_US:
        return clamp_time((__int128_t)timestamp * NS_PER_US + side->clock.anchor_ns);
    case MONOTONIC_NS:
        return clamp_time((__int128_t)timestamp + side->monotonic_zero_ns);
    case WALL_NS:
        return clamp_time((__int128_t)timestamp + side->wall_zero_ns);
    default:
        return source_time(source, timestamp);
    }
}

uint64_t bits_load(struct bits bits, const uint8_t *raw)
{
    uint64_t word = 0;
    memcpy(&word, raw + bits.at, ((size_t)bits.shift + bits.count + 7) / 8);
    return bits.count == 64 ? word : word >> bits.shift & ((UINT64_C(1) << bits.count) - 1);
}

int64_t sampler_interval(struct sampler *sampler, uint64_t series, int64_t time_ns)
{
    int64_t *last_ns = map_get(&sampler->last_times, series);
    if (!last_ns) {
        if (sampler->last_times.count < SERIES_MAX)
            map_put(&sampler->last_times, series, xmemdup(&time_ns, sizeof time_ns));
        return ABSENT;
    }
    const int64_t interval_ns = subtract_clamped(time_ns, *last_ns);
    *last_ns = time_ns;
    return interval_ns > 0 ? interval_ns : ABSENT;
}

static union slot field_value(const struct sample_field *field, enum type type, const uint8_t *raw,
                              int64_t interval_ns)
{
    const uint64_t number = bits_load(field->bits, raw);
    if (type == TYPE_STRING)
        return (union slot){.text = name_of(field->names, (uint32_t)number)};
    if (type != TYPE_REAL)
        return (union slot){.integer = (int64_t)MIN(number, INT64_MAX)};
    const double amount = (double)number * (field->scale != 0 ? field->scale : 1);
    return (union slot){.real = field->per_second ? per_second(amount, interval_ns) : amount};
}

void sample_put(struct source *source, const struct sample_layout *layout, const uint8_t *raw)
{
    const struct kind *const kind = kind_get(layout->blank->kind);
    const int64_t time_ns =
        sample_time(source, layout->time.clock, bits_load(layout->time.bits, raw));
    struct wide_record record;
    record_copy(&record, layout->blank);
    record.slots[START_SLOT].integer = time_ns;
    record.slots[DEVICE_SLOT].integer = source_device(source);
    int64_t interval_ns = ABSENT;
    if (layout->interval_slot) {
        const uint64_t series = map_pair(kind->id, (int64_t)bits_load(layout->series, raw));
        interval_ns = sampler_interval(source->state, series, time_ns);
        record.slots[layout->interval_slot].integer = interval_ns;
    }
    for (size_t i = 0; i < SAMPLE_FIELDS_MAX && layout->fields[i].slot; i++) {
        const struct sample_field *const field = &layout->fields[i];
        record.slots[field->slot] =
            field_value(field, kind->fields[field->slot].type, raw, interval_ns);
    }
    if (!layout->amend || layout->amend(source, raw, &record))
        source_put(source, &record.head);
}

void sample_decode(struct source *source, const uint8_t *raw)
{
    sample_put(source, source->family->format, raw);
}

void sampler_finish(struct source *source)
{
    map_free(&((struct sampler *)source->state)->last_times, free);
}

bool has_second_format(const struct source *source)
{
    const char *const version = metadata_string(source->side->info, "version");
    return version && strcmp(version, "2.0") == 0;
}
