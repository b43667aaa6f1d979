/* The task scheduler's own events: step marks, flips, and the tasks that no other log has. */
#include "decode/families/device/device.h"
#include "decode/families/host/host.h"
#include "decode/families/host/msproftx.h"
#include "decode/raw/sized.h"
#include "decode/raw/slices.h"

enum { RECORD_SIZE = 40, DESTROYED = 65535 };
enum tag {
    TIMELINE = 3,
    EVENT_COUNT = 4,
    STEP_MARK = 10,
    COPY_STATE = 11,
    TASK_STATE = 12,
    OLD_FLIP = 13,
    FLIP = 14,
    BLOCK_COUNT = 15,
};
enum task_state { RECEIVED, STARTED, ENDED };
enum task_type {
    AI_CPU = 1,
    COPY = 5,
    MAINTAIN_MODEL = 12,
    RUN_MODEL = 13,
    CALLBACK = 72,
    UPDATE_MODEL_TASK = 101,
    UPDATE_TASK = 116
};

static const struct number_name task_types[] = {
    {0, "AI_CORE"},
    {AI_CPU, "AI_CPU"},
    {2, "EVENT_RECORD"},
    {3, "EVENT_WAIT"},
    {COPY, "MEMCPY_ASYNC"},
    {MAINTAIN_MODEL, "MODEL_MAINTAINCE"},
    {RUN_MODEL, "MODEL_EXECUTE"},
    {CALLBACK, "HOSTFUNC_CALLBACK"},
    {UPDATE_MODEL_TASK, "MODEL_TASK_UPDATE"},
    {UPDATE_TASK, "TASK_UPDATE"},
    {0, NULL},
};

const struct text *mark_point(uint32_t tag)
{
    static const struct number_name points[] = {
        {0, "model_start"},
        {1, "model_end"},
        {2, "forward"},
        {3, "backward"},
        {4, "iteration_end"},
        {11, "user"},
        {12, "user"},
        {10000, "reduce_start"},
        {10001, "reduce_end"},
        {20000, "get_next_start"},
        {20001, "get_next_end"},
        {60000, "step_start"},
        {60001, "step_end"},
        {0, NULL},
    };
    if (tag >= 10000 && tag < 60000)
        tag = (tag < 20000 ? 10000 : 20000) + tag % 2;
    return name_of(points, tag);
}

static struct mark read_mark(const struct source *source, const uint8_t *record)
{
    const uint64_t model = load_u64(record + 24);
    struct mark mark = mark_blank;
    mark.start_ns = source_time(source, load_u64(record + 8));
    mark.device = source_device(source);
    mark.index = load_i64(record + 16);
    mark.model = model >= UINT32_MAX ? ABSENT : (int64_t)model;
    if (source->decoder->chip->traits & CHIP_LONG_IDS) {
        mark.stream = load_u16(record + 34);
        mark.task = load_u32(record + 36);
    } else {
        mark.stream = plain_stream(source, load_u16(record + 32));
        mark.task = load_u16(record + 34);
    }
    mark.tag = load_u16(record + (source->decoder->chip->traits & CHIP_LONG_IDS ? 32 : 36));
    mark.point = mark_point((uint32_t)mark.tag);
    return mark;
}

static void decode_mark(struct source *source, const uint8_t *record)
{
    const struct mark mark = read_mark(source, record);
    source_put(source, &mark.head);
}

static void decode_flip(struct source *source, const uint8_t *record)
{
    struct flip flip = flip_blank;
    flip.start_ns = source_time(source, load_u64(record + 8));
    flip.device = source_device(source);
    flip.stream = plain_stream(source, load_u16(record + 16));
    flip.task = load_u16(record + 22);
    flip.destroyed = load_u16(record + 18) == DESTROYED;
    source_put(source, &flip.head);
}

/* `ids` is the stream, then the task. */
static void put_log(struct source *source, uint64_t ticks, const uint8_t *ids, uint32_t type,
                    bool is_end)
{
    struct log log = log_blank;
    log.start_ns = source_time(source, ticks);
    log.device = source_device(source);
    log.stream = plain_stream(source, load_u16(ids));
    log.task = load_u16(ids + 2);
    log.is_end = is_end;
    log.type = name_of(task_types, type);
    source_put(source, &log.head);
}

/* Only tasks that the chip's own log lacks are written. The others would appear twice. */
static void decode_state(struct source *source, const uint8_t *record, uint32_t type,
                         uint32_t state)
{
    const uint32_t traits = source->decoder->chip->traits;
    const bool is_control = traits & CHIP_CONTROL_IN_TS &&
                            (type == MAINTAIN_MODEL || type == RUN_MODEL || type == CALLBACK ||
                             type == UPDATE_MODEL_TASK || type == UPDATE_TASK);
    const bool is_only_here = is_control || (type == AI_CPU && traits & CHIP_CPU_IN_TS) ||
                              (record[1] == COPY_STATE && !(traits & CHIP_STARS));
    if (is_only_here && (state == ENDED || state == (is_control ? RECEIVED : STARTED)))
        put_log(source, load_u64(record + 8), record + 16, type, state == ENDED);
}

static void decode_blocks(struct source *source, const uint8_t *record)
{
    struct block_count count = block_count_blank;
    count.start_ns = source_time(source, load_u64(record + 8));
    count.device = source_device(source);
    count.stream = plain_stream(source, load_u16(record + 16));
    count.task = load_u16(record + 18);
    split_blocks(load_u32(record + 20), &count.blocks, &count.mix_blocks);
    source_put(source, &count.head);
}

static void decode(struct source *source, const uint8_t *record)
{
    if (record[1] == STEP_MARK)
        decode_mark(source, record);
    else if (record[1] == FLIP)
        decode_flip(source, record);
    else if (record[1] == COPY_STATE)
        decode_state(source, record, COPY, record[20]);
    else if (record[1] == TASK_STATE)
        decode_state(source, record, load_u16(record + 20), record[22]);
    else if (record[1] == BLOCK_COUNT && source->decoder->chip->traits & CHIP_SHORT_IDS)
        decode_blocks(source, record);
    else if (record[1] != OLD_FLIP) /* which the newer one repeats */
        source_skip(source, record[1]);
}

static void look_at_mark(struct source *source, const uint8_t *record)
{
    if (record[1] != STEP_MARK)
        return;
    const struct mark mark = read_mark(source, record);
    if (!text_is(mark.point, "user"))
        source->side->device.has_marks = true;
    else if (has_mstx_events(source->decoder))
        mstx_add_mark(source->decoder, &mark);
}

void look_ahead(struct source *source, void (*look)(struct source *source, const uint8_t *record))
{
    struct slice_reader reader;
    slice_reader_open(&reader, source, false);
    const uint8_t *at = NULL;
    for (size_t count; (count = slice_reader_next(&reader, &at));) {
        for (; count--; at += source->family->size) {
            look(source, at);
        }
    }
    slice_reader_close(&reader);
}

/*
 * Marks are found in advance: for mstx, and so that prof-iter need not hold a capture that has
 * none.
 */
static bool start(struct source *source)
{
    look_ahead(source, look_at_mark);
    return true;
}

/* These records have no magic number, but each states its size. */
const struct family ts_track_family = {
    .name = "ts_track",
    .files = "ts_track.data|ts_track.aiv_data",
    .sides = ON_DEVICE,
    .size = RECORD_SIZE,
    .magic = RECORD_SIZE,
    .magic_at = 2,
    .logs_tasks = true,
    .decode = decode,
    .timestamp = timestamp_at_8,
    .start = start,
};

/* The 310 has no other log. Its tasks and counters lie here too, in records of other sizes. */

static void decode_310_counters(struct source *source, const uint8_t *record)
{
    struct counters counters = counters_blank;
    counters.device = source_device(source);
    counters.stream = plain_stream(source, load_u16(record + 10));
    counters.task = load_u16(record + 12);
    counters.on_vector = counters.is_mix = false;
    counters.cycles = load_i64(record + 88);
    load_counters(&counters, record + 24, 8);
    if (!source->side->device.pmu_model)
        announce_counters(source);
    source_put(source, &counters.head);
}

static void decode_310(struct source *source, const uint8_t *record, size_t size)
{
    enum { TIMELINE_SIZE = 32, EVENT_COUNT_SIZE = 112, RUNNING = 2, COMPLETE = 3 };
    if (record[1] == TIMELINE && size >= TIMELINE_SIZE) {
        const uint32_t state = load_u16(record + 10);
        if (state == RUNNING || state == COMPLETE)
            put_log(source, load_u64(record + 16), record + 12, load_u16(record + 8),
                    state == COMPLETE);
    } else if (record[1] == EVENT_COUNT && size >= EVENT_COUNT_SIZE) {
        decode_310_counters(source, record);
    } else if (size >= RECORD_SIZE) {
        look_at_mark(source, record);
        decode(source, record);
    } else {
        source_skip(source, record[1]);
    }
}

static size_t measure_310(const uint8_t *header)
{
    const size_t size = load_u16(header + 2);
    return header[1] <= BLOCK_COUNT && size % 8 == 0 && size <= 1024 ? size : 0;
}

const struct family ts_track_310_family = {
    .name = "ts_track",
    .files = "ts_track.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_ALL_IN_TS,
    .format = &(const struct sized_format){4, measure_310, decode_310},
    .read = read_sized_records,
};
