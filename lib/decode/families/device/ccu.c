/*
 * The collective communication unit: its instructions, its channels, and the host's records of
 * them.
 */
#include "base/memory.h"
#include "decode/families/device/device.h"
#include "decode/families/host/hccl.h"
#include "decode/families/host/host.h"

enum { SLOTS = 16, TICKS_PER_DELAY = 4, CHANNELS = 128, PACKET_BYTES = 4096, NO_REDUCTION = 255 };
enum { AT_WAIT_START = 32, AT_LOOP_END = 42, AT_LOOP_START = 50, AT_TASK = 60 };

static const struct number_name reduce_ops[] = {
    {0, "SUM"}, {1, "PROD"}, {2, "MAX"}, {3, "MIN"}, {0, NULL}};

/* The stem is ccu0.instr, ccu1.stat and so on. */
static int64_t die_of(const struct source *source)
{
    const char *const digit = strpbrk(source->stem, "01");
    return digit ? *digit - '0' : ABSENT;
}

static void put_wait(struct source *source, const uint8_t *record, struct ccu_instruction *wait)
{
    const uint64_t ticks = load_u64(record + AT_WAIT_START);
    struct ccu_notify notify = ccu_notify_blank;
    wait->name = TEXT("Wait");
    wait->start_ns = notify.start_ns = source_time(source, ticks);
    wait->instruction = notify.instruction = load_u16(record + 40);
    notify.device = wait->device;
    notify.task = wait->task;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        notify.peer = SLOTS - 1 - (int64_t)slot;
        notify.duration_ns = clock_span_ns(&source->side->clock,
                                           TICKS_PER_DELAY * (uint64_t)load_u16(record + 2 * slot));
        source_put(source, &notify.head);
        if (notify.duration_ns > wait->duration_ns) {
            wait->duration_ns = notify.duration_ns;
            wait->peer = notify.peer;
        }
    }
    source_put(source, &wait->head);
}

static void decode_instruction(struct source *source, const uint8_t *record)
{
    struct ccu_instruction instruction = ccu_instruction_blank;
    instruction.device = source_device(source);
    instruction.die = die_of(source);
    instruction.task = load_u32(record + AT_TASK);
    if (load_u64(record + AT_WAIT_START)) {
        put_wait(source, record, &instruction);
    } else if (load_u64(record + AT_LOOP_START)) {
        instruction.name = TEXT("LoopGroup");
        instruction.start_ns = source_time(source, load_u64(record + AT_LOOP_START));
        instruction.duration_ns =
            MAX(subtract_clamped(source_time(source, load_u64(record + AT_LOOP_END)),
                                 instruction.start_ns),
                0);
        instruction.instruction = load_u16(record + 58);
        source_put(source, &instruction.head);
    }
}

static uint64_t instruction_timestamp(const uint8_t *record)
{
    const uint64_t wait = load_u64(record + AT_WAIT_START);
    return wait ? wait : load_u64(record + AT_LOOP_START);
}

static double bandwidth(const struct source *source, uint32_t delay_ticks)
{
    const double delay_ns =
        (double)clock_span_ns(&source->side->clock, 1000 * (uint64_t)delay_ticks) / 1000;
    return delay_ns > 0 ? PACKET_BYTES / delay_ns * 1e9 / (1 << 20) : 0;
}

static void decode_channels(struct source *source, const uint8_t *record)
{
    for (size_t c = 0; c < CHANNELS; c++) {
        const uint8_t *const entry =
            record + (c < 120 ? 256 * (c / 12) + 20 * (c % 12)
                              : 2584 + 128 * ((c - 120) / 4) + 20 * (c % 4));
        if (!load_u64(entry))
            continue;
        struct ccu_channel channel = ccu_channel_blank;
        channel.start_ns = source_time(source, load_u64(entry));
        channel.device = source_device(source);
        channel.die = die_of(source);
        channel.channel = (int64_t)c;
        channel.mean_delay = load_u32(entry + 8);
        channel.mean_mib_s = bandwidth(source, load_u32(entry + 8));
        channel.max_mib_s = bandwidth(source, load_u32(entry + 12));
        channel.min_mib_s = bandwidth(source, load_u32(entry + 16));
        source_put(source, &channel.head);
    }
}

static struct ccu_info info_of(const struct source *source, const uint8_t *record)
{
    static struct buffer channels;
    struct ccu_info info = ccu_info_blank;
    info.start_ns = host_time(source, record);
    info.stream = load_u16(record + 58);
    info.task = load_u32(record + 60);
    info.die = record[64];
    info.instruction = load_u16(record + 66);
    info.peers = 0;
    channels.size = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const uint32_t channel = load_u16(record + 80 + 2 * slot),
                       rank = load_u32(record + 112 + 4 * slot);
        if (channel == UINT16_MAX || rank == UINT32_MAX)
            continue;
        info.peers |= rank < SLOTS ? 1 << rank : 0;
        if (channels.size)
            buffer_add_char(&channels, ',');
        put_uint(&channels, channel);
    }
    info.channels = text_of_buffer(&channels);
    return info;
}

static void decode_wait_info(struct source *source, const uint8_t *record)
{
    struct ccu_info info = info_of(source, record);
    info.mask = load_u32(record + 76);
    source_put(source, &info.head);
}

static void decode_group_info(struct source *source, const uint8_t *record)
{
    struct ccu_info info = info_of(source, record);
    info.size_bytes = load_i64(record + 72);
    if (record[69] != NO_REDUCTION) {
        info.reduce_op = name_of(reduce_ops, record[69]);
        info.input_dtype = name_of(hccl_dtypes, record[70]);
        info.output_dtype = name_of(hccl_dtypes, record[71]);
    }
    source_put(source, &info.head);
}

const struct family ccu_instr_family = {
    .name = "ccu_instr",
    .files = "ccu[01].instr",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_LONG_IDS,
    .size = 64,
    .decode = decode_instruction,
    .timestamp = instruction_timestamp,
};

const struct family ccu_stat_family = {
    .name = "ccu_stat",
    .files = "ccu[01].stat",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_LONG_IDS,
    .size = 2816,
    .decode = decode_channels,
};

const struct family ccu_wait_signal_info_family = {
    .name = "ccu_wait_signal_info",
    .files = "additional.ccu_wait_signal_info",
    .chip_needs = CHIP_LONG_IDS,
    HOST_RECORDS(256),
    .decode = decode_wait_info,
};

const struct family ccu_group_info_family = {
    .name = "ccu_group_info",
    .files = "additional.ccu_group_info",
    .chip_needs = CHIP_LONG_IDS,
    HOST_RECORDS(256),
    .decode = decode_group_info,
};

/* It only repeats what task_track and the two families above say about a task. */
const struct family ccu_task_info_family = {
    .name = "ccu_task_info",
    .files = "additional.ccu_task_info",
    .sides = ON_HOST,
    .chip_needs = CHIP_LONG_IDS,
};
