/* The marks of a training job until 2021. They get the tags of the marks that replaced them. */
#include "decode/families/device/device.h"
#include "decode/raw/slices.h"

enum { RECORD_SIZE = 20, FORWARD = 1, FIRST_REDUCE = 3 };
enum { SHORT_END = 255, LONG_END = 65535, LATER_FIRST_REDUCE = 10000, LATER_REDUCES_END = 20000 };

struct state {
    uint64_t end_tag; /* any higher tag is the job's number, and opens an iteration */
};

/*
 * Nothing states which tag ends an iteration. 255 may also start a collective; and 65535 may also
 * be a job's number, but then the forward pass comes next.
 */
static bool start(struct source *source)
{
    enum { ITERATIONS_SEEN = 4 };
    struct slice_reader reader;
    slice_reader_open(&reader, source, false);
    const uint8_t *records = NULL;
    uint64_t previous = 0;
    size_t passes = 0;
    bool is_long = false;
    for (size_t count;
         passes < ITERATIONS_SEEN && (count = slice_reader_next(&reader, &records));) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t tag = load_u64(records + i * RECORD_SIZE);
            is_long |= previous == LONG_END && tag != FORWARD;
            passes += tag == FORWARD;
            previous = tag;
        }
    }
    slice_reader_close(&reader);
    is_long |= previous == LONG_END && passes < 2;
    ((struct state *)source->state)->end_tag = is_long ? LONG_END : SHORT_END;
    source->side->device.has_marks = true;
    return true;
}

static uint64_t timestamp(const uint8_t *record)
{
    return load_u64(record + 12);
}

/* An iteration lasts from one end to the next, so the mark that opens it bounds nothing. */
static int64_t later_tag(uint64_t tag, uint64_t end_tag)
{
    enum { LATER_FORWARD = 2, LATER_BACKWARD = 3, LATER_END = 4, LATER_USER = 11 };
    if (!tag || tag > end_tag)
        return LATER_USER;
    if (tag == end_tag)
        return LATER_END;
    if (tag < FIRST_REDUCE)
        return tag == FORWARD ? LATER_FORWARD : LATER_BACKWARD;
    const int64_t reduce = (int64_t)tag - FIRST_REDUCE + LATER_FIRST_REDUCE;
    return reduce < LATER_REDUCES_END ? reduce : ABSENT;
}

static void decode(struct source *source, const uint8_t *record)
{
    struct mark mark = mark_blank;
    mark.tag = later_tag(load_u64(record), ((struct state *)source->state)->end_tag);
    if (mark.tag == ABSENT) {
        source_skip(source, load_u32(record));
        return;
    }
    mark.point = mark_point((uint32_t)mark.tag);
    mark.start_ns = source_time(source, timestamp(record));
    mark.device = source_device(source);
    mark.task = load_u16(record + 8);
    mark.stream = load_u16(record + 10);
    source_put(source, &mark.head);
}

const struct family training_trace_family = {
    .name = "training_trace",
    .files = "training_trace.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_HWTS,
    .state_size = sizeof(struct state),
    .size = RECORD_SIZE,
    .is_never_blank = true,
    .decode = decode,
    .timestamp = timestamp,
    .start = start,
};
