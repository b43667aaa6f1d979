/* aicpu.data: the AI CPU's reports. They have the host's header, but the device's clock. */
#include "decode/families/device/device.h"
#include "decode/families/host/hccl.h"

enum { NODE = 0, DATA_PREPARATION = 1, MODEL = 2, QUEUE = 3 };
enum { AT_RUN_START = 40 };

/* From one timestamp in microseconds to another. A stage that did not happen has none. */
static int64_t us_between(const uint8_t *from, const uint8_t *to)
{
    if (!load_u64(from) || !load_u64(to))
        return ABSENT;
    return clamp_time(((__int128_t)load_u64(to) - load_u64(from)) * NS_PER_US);
}

static int64_t ticks_between(const struct source *source, const uint8_t *from, const uint8_t *to)
{
    if (!load_u64(from) || !load_u64(to))
        return ABSENT;
    return source_time(source, load_u64(to)) - source_time(source, load_u64(from));
}

static uint64_t timestamp(const uint8_t *record)
{
    if (host_type(record) == NODE && load_u64(record + AT_RUN_START))
        return load_u64(record + AT_RUN_START);
    /* The other types hold times that may lie before their timestamp. */
    const uint32_t type = host_type(record);
    return type == NODE || type == MODEL || type == QUEUE ? load_u64(record + 16) : 0;
}

static void decode_node(struct source *source, const uint8_t *record)
{
    enum { AI_CPU = 1 };
    struct aicpu op = aicpu_blank;
    op.start_ns = source_time(source, timestamp(record));
    op.duration_ns = ticks_between(source, record + AT_RUN_START, record + 80);
    op.device = source_device(source);
    if (source->decoder->chip->traits & CHIP_LONG_IDS)
        op.task = load_u32(record + 24);
    else
        stars_ids(source, record + 20, AI_CPU, &op.stream, &op.task);
    op.compute_ns = us_between(record + 48, record + 56);
    op.memcpy_ns = us_between(record + 56, record + 64);
    op.dispatch_ns = load_u32(record + 132) * NS_PER_US;
    op.total_ns = ticks_between(source, record + 96, record + 120);
    source_put(source, &op.head);
}

static bool is_in_collection(const struct decoder *decoder, int64_t time_ns)
{
    return time_ns >= -NS_PER_S && time_ns - NS_PER_S <= decoder->capture.end_ns;
}

/*
 * The AI CPU writes ticks, but msprof reads them as the host's monotonic clock. We do the same if
 * only that gives a time inside the collection. The host is the last side, if there is one.
 */
static int64_t preparation_time(const struct source *source, uint64_t timestamp)
{
    const struct decoder *const decoder = source->decoder;
    const struct side *const host = decoder->sides[decoder->side_count - 1];
    const int64_t by_ticks = source_time(source, timestamp);
    const int64_t by_host = clamp_time((__int128_t)host->monotonic_zero_ns + timestamp);
    return !is_in_collection(decoder, by_ticks) && is_in_collection(decoder, by_host) ? by_host
                                                                                      : by_ticks;
}

static void decode_preparation(struct source *source, const uint8_t *record)
{
    struct data_queue event = data_queue_blank;
    event.start_ns = preparation_time(source, load_u64(record + 16));
    event.device = source_device(source);
    event.queue = TEXT("dp");
    event.action = text_within(record + 24, 16);
    event.source = text_within(record + 40, 64);
    event.index = load_i64(record + 104);
    event.size = load_i64(record + 112);
    source_put(source, &event.head);
}

/* A model that a queue drives has its marks here. */
static void decode_model(struct source *source, const uint8_t *record)
{
    struct mark mark = mark_blank;
    mark.start_ns = source_time(source, timestamp(record));
    mark.device = source_device(source);
    mark.index = load_i64(record + 24);
    mark.model = load_u32(record + 32);
    mark.tag = load_u16(record + 36);
    mark.point = mark_point((uint32_t)mark.tag);
    source_put(source, &mark.head);
}

static void decode_wait(struct source *source, const uint8_t *record)
{
    static const struct number_name names[] = {{1, "GetNext_dequeue_wait"}, {0, NULL}};
    struct queue_wait wait = queue_wait_blank;
    wait.start_ns = source_time(source, timestamp(record));
    wait.device = source_device(source);
    wait.name = name_of(names, load_u32(record + 24));
    wait.size = load_i64(record + 32);
    wait.own_start_us = load_i64(record + 40);
    wait.wait_ns = us_between(record + 40, record + 48);
    source_put(source, &wait.head);
}

static void decode(struct source *source, const uint8_t *record)
{
    switch (host_type(record)) {
    case NODE:
        decode_node(source, record);
        break;
    case DATA_PREPARATION:
        decode_preparation(source, record);
        break;
    case MODEL:
        decode_model(source, record);
        break;
    case QUEUE:
        decode_wait(source, record);
        break;
    default:
        if (!hccl_decode_aicpu(source, record))
            source_skip(source, host_type(record));
    }
}

static void look_for_mark(struct source *source, const uint8_t *record)
{
    if (host_type(record) == MODEL)
        source->side->device.has_marks = true;
}

static bool start(struct source *source)
{
    look_ahead(source, look_for_mark);
    return true;
}

const struct family aicpu_family = {
    .name = "aicpu",
    .files = "aicpu.data",
    .sides = ON_DEVICE,
    .size = 256,
    .magic = HOST_MAGIC,
    .decode = decode,
    .timestamp = timestamp,
    .start = start,
};
