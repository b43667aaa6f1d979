/* The HWTS scheduler of the 910 and the 310P: its log of starts and ends, and its counters. */
#include "decode/families/device/device.h"

enum { TASK_START = 0, TASK_END = 1 };

#define HWTS_RECORDS(record_size)                                                                  \
    .sides = ON_DEVICE, .chip_needs = CHIP_HWTS, .size = (record_size), .magic = DEVICE_MAGIC,     \
    .magic_at = 2

static void decode_log(struct source *source, const uint8_t *record)
{
    const uint32_t function = record[0] & 7U;
    if (function != TASK_START && function != TASK_END) {
        source_skip(source, function);
        return;
    }
    struct log log = log_blank;
    log.start_ns = source_time(source, load_u64(record + 8));
    log.device = source_device(source);
    log.stream = plain_stream(source, load_u32(record + 16));
    log.task = load_u16(record + 6);
    log.is_end = function == TASK_END;
    log.type = name_of(source->decoder->chip->task_types, record[1]);
    if (source_trusts_time(source, log.start_ns))
        source_put(source, &log.head);
}

/* They carry no time; prof-hwts matches them by their order. */
static void decode_counters(struct source *source, const uint8_t *record)
{
    struct counters counters = counters_blank;
    counters.device = source_device(source);
    counters.stream = plain_stream(source, load_u32(record + 96));
    counters.task = load_u16(record + 6);
    counters.on_vector = counters.is_mix = false;
    counters.cycles = load_i64(record + 16);
    load_counters(&counters, record + 32, 8);
    source_put(source, &counters.head);
}

const struct family hwts_family = {
    .name = "hwts",
    .files = "hwts.data|hwts.aiv_data|hwts.log.data",
    HWTS_RECORDS(64),
    .loss_mask = 0xF0,
    .logs_tasks = true,
    .decode = decode_log,
    .timestamp = timestamp_at_8,
};

const struct family aicore_family = {
    .name = "aicore",
    .files = "aicore.data",
    HWTS_RECORDS(128),
    .decode = decode_counters,
    .start = announce_counters,
};
