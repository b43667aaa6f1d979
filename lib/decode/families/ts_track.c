/* The task scheduler's own events: step marks and flips. */
#include "decode/families/device.h"
#include "decode/families/msproftx.h"
#include "decode/slices.h"

enum { RECORD_SIZE = 40, STEP_MARK = 10, OLD_FLIP = 13, FLIP = 14, DESTROYED = 65535 };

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

static void decode(struct source *source, const uint8_t *record)
{
    if (record[1] == STEP_MARK)
        decode_mark(source, record);
    else if (record[1] == FLIP)
        decode_flip(source, record);
    else if (record[1] != OLD_FLIP) /* which the newer one repeats */
        source_skip(source, record[1]);
}

static void look_at_mark(struct source *source, const uint8_t *record)
{
    const struct mark mark = read_mark(source, record);
    if (!text_is(mark.point, "user"))
        source->side->device.has_marks = true;
    else if (has_mstx_events(source->decoder))
        mstx_add_mark(source->decoder, &mark);
}

/* Looks ahead for marks: for mstx, and so that prof-iter need not hold a capture that has none. */
static bool start(struct source *source)
{
    struct slice_reader reader;
    slice_reader_open(&reader, source, false);
    const uint8_t *at = NULL;
    for (size_t count; (count = slice_reader_next(&reader, &at));) {
        for (; count--; at += RECORD_SIZE) {
            if (at[1] == STEP_MARK)
                look_at_mark(source, at);
        }
    }
    slice_reader_close(&reader);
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
    .decode = decode,
    .stamp = stamp_at_8,
    .start = start,
};
