/*
 * Ranges and points that the program marked. An msproftx record is one by itself. An mstx event
 * is in parts that share its id: pieces of its message on the host, and marks on a device. They
 * are sorted by that id, and put together once every file has been surveyed.
 */
#include "decode/families/host/msproftx.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/host/host.h"

enum { RECORD_SIZE = 256, MESSAGE_AT = 100, MESSAGE_MAX = TEXT_MAX / 8 };
enum { OF_MSPROFTX = 0, OF_MSTX = 1, RANGE_TAG = 12 };

struct part {
    bool is_mark;
    int64_t order[2]; /* of a piece: its event's time, its number; of a mark: device, time */
    union {
        struct mark mark;
        struct {
            const struct source *source;
            uint8_t raw[RECORD_SIZE];
        };
    };
};

static int by_order(const void *a, const void *b, void *context)
{
    (void)context;
    const struct part *const x = a, *const y = b;
    if (x->is_mark != y->is_mark)
        return x->is_mark ? 1 : -1;
    const size_t i = x->order[0] == y->order[0];
    return (x->order[i] > y->order[i]) - (x->order[i] < y->order[i]);
}

static size_t message_size(const uint8_t *raw)
{
    return strnlen((const char *)raw + MESSAGE_AT, RECORD_SIZE - MESSAGE_AT);
}

static struct user_range read_range(const struct source *source, const uint8_t *raw)
{
    static const struct number_name types[] = {
        {0, "marker"}, {1, "push/pop"}, {2, "start/end"}, {3, "marker_ex"}, {0, NULL}};
    struct user_range range = user_range_blank;
    range.start_ns = source_time(source, load_u64(raw + 64));
    range.duration_ns = MAX(source_time(source, load_u64(raw + 72)) - range.start_ns, 0);
    range.pid = load_u32(raw + 36);
    range.thread = load_u32(raw + 40);
    range.type = name_of(types, load_u32(raw + 48));
    return range;
}

static void put_msproftx(struct source *source, const uint8_t *raw)
{
    struct user_range range = read_range(source, raw);
    range.name = text_intern(raw + MESSAGE_AT, message_size(raw));
    range.category = load_u32(raw + 44);
    range.payload_type = (int32_t)load_u32(raw + 52);
    range.payload = load_i64(raw + 56);
    range.message_type = (int32_t)load_u32(raw + 96);
    source_put(source, &range.head);
}

static void decode(struct source *source, const uint8_t *raw)
{
    const uint32_t interface = load_u16(raw + 24);
    if (interface == OF_MSPROFTX) {
        put_msproftx(source, raw);
    } else if (interface == OF_MSTX) {
        struct part part = {.order = {load_i64(raw + 64), load_u16(raw + 26)}, .source = source};
        memcpy(part.raw, raw, RECORD_SIZE);
        source->decoder->mstx_parts.compare = by_order;
        sorter_push(&source->decoder->mstx_parts, load_i64(raw + 80), &part, sizeof part);
    } else {
        source_skip(source, interface);
    }
}

void mstx_add_mark(struct decoder *decoder, const struct mark *mark)
{
    const struct part part = {true, {mark->device, mark->start_ns}, {.mark = *mark}};
    sorter_push(&decoder->mstx_parts, mark->index, &part, sizeof part);
}

/* The next part, if it is of that event and that sort. */
static const struct part *peek(struct decoder *decoder, int64_t id, bool is_mark)
{
    int64_t key = 0;
    const struct part *const part = sorter_peek(&decoder->mstx_parts, &key);
    return part && key == id && part->is_mark == is_mark ? part : NULL;
}

static struct user_range take_pieces(struct decoder *decoder, int64_t id, struct buffer *message)
{
    const struct part *part = peek(decoder, id, false);
    const struct source *const source = part->source;
    const int64_t time = part->order[0];
    struct user_range range = read_range(source, part->raw);
    range.id = id;
    range.domain = host_string(source, part->raw + 88);
    message->size = 0;
    int64_t count = 0, last = -1;
    for (; part && part->order[0] == time && part->order[1] > last; count++) {
        last = part->order[1];
        if (message->size < MESSAGE_MAX)
            buffer_add(message, part->raw + MESSAGE_AT, message_size(part->raw));
        sorter_pop(&decoder->mstx_parts);
        part = peek(decoder, id, false);
    }
    if (last >= count)
        decoder_damage(decoder, "missing_piece", IN_FILE(source_path(source)),
                       "the message of mstx event %" PRId64 " lacks %" PRId64 " piece(s)", id,
                       last + 1 - count);
    range.name = text_of(buffer_string(message));
    return range;
}

/* A replayed graph repeats its marks. */
static void take_marks(struct decoder *decoder, int64_t id, struct user_range *host)
{
    for (const struct part *part; (part = peek(decoder, id, true));) {
        const struct mark first = part->mark;
        sorter_pop(&decoder->mstx_parts);
        struct user_range run = user_range_blank;
        run.start_ns = first.start_ns;
        run.duration_ns = 0;
        part = peek(decoder, id, true);
        /* Before CANN 9.1, the ends of a range have the tag of a point. */
        if (part && part->mark.device == first.device &&
            (first.tag == RANGE_TAG || text_is(host->type, "start/end"))) {
            run.duration_ns = part->mark.start_ns - first.start_ns;
            sorter_pop(&decoder->mstx_parts);
        }
        run.name = host->name;
        run.device = first.device;
        run.stream = first.stream;
        run.task = first.task;
        run.type = host->type;
        run.domain = host->domain;
        run.id = id;
        run.host_thread = host->thread;
        run.host_start_ns = host->start_ns;
        decoder_put(decoder, &run.head);
        if (host->run_device == ABSENT) {
            host->run_device = run.device;
            host->run_start_ns = run.start_ns;
            host->run_duration_ns = run.duration_ns;
        }
    }
}

static void put_events(struct decoder *decoder)
{
    struct buffer message = {0};
    for (int64_t id = 0; sorter_peek(&decoder->mstx_parts, &id);) {
        struct user_range host =
            peek(decoder, id, false) ? take_pieces(decoder, id, &message) : user_range_blank;
        take_marks(decoder, id, &host);
        if (host.start_ns != ABSENT)
            decoder_put(decoder, &host.head);
    }
    buffer_free(&message);
    sorter_free(&decoder->mstx_parts);
}

const struct family msproftx_family = {
    .name = "msproftx",
    .files = "additional.msproftx",
    .sides = ON_HOST,
    .stands_alone = true,
    .size = RECORD_SIZE,
    .magic = HOST_MAGIC,
    .decode = decode,
    .conclude = put_events,
};
