/*
 * The PyTorch profiler's FRAMEWORK files. A record is a tag, a length and a value; that value is
 * a fixed part and then texts, each again with a tag and a length. The first text is the name.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/raw/family.h"
#include "model/torch.h"

enum { HEAD_SIZE = 6, RECORD_MAX = 16 << 20, TAGS = 16 };
enum { RANGE_SIZE = 58, OLD_RANGE_SIZE = 57, MARK_SIZE = 40, OPEN_MARKS_MAX = 64 << 10 };
enum { NAME_TAG = 2, OLD_NAME_TAG = 3, STACK_TAG = 8, OLD_STACK_TAG = 6 };
enum mark_category { ENQUEUE_START, ENQUEUE_END, DEQUEUE_START, DEQUEUE_END };

struct part {
    const uint8_t *bytes;
    size_t size;
};

struct marks {
    struct map starts; /* struct mark_start, by thread, side of the queue and name */
    int64_t unpaired;
};

struct mark_start {
    bool is_open;
    int64_t time_ns;
};

/* Returns false unless the texts fill the record exactly. */
static bool split_texts(struct part record, size_t fixed_size, struct part texts[TAGS])
{
    memset(texts, 0, TAGS * sizeof *texts);
    size_t at = fixed_size;
    while (at + HEAD_SIZE <= record.size) {
        const uint16_t tag = load_u16(record.bytes + at);
        const struct part text = {record.bytes + at + HEAD_SIZE, load_u32(record.bytes + at + 2)};
        at += HEAD_SIZE + text.size;
        if (tag < TAGS)
            texts[tag] = text;
    }
    return at == record.size;
}

static const struct text *text_of_part(struct part part)
{
    return part.size ? text_intern(part.bytes, MIN(part.size, TEXT_MAX / 4)) : NULL;
}

static int64_t time_at(const struct source *source, const uint8_t *ticks)
{
    return source_time(source, load_u64(ticks));
}

static int64_t id_at(const uint8_t *bytes)
{
    return load_i64(bytes) < 0 ? ABSENT : load_i64(bytes);
}

static void read_records(struct source *source, struct input *input,
                         bool (*decode)(struct source *, struct part))
{
    const char *problem = NULL;
    for (size_t have; (have = input_fill(input, HEAD_SIZE));) {
        const size_t size = have < HEAD_SIZE ? 0 : load_u32(input_bytes(input) + 2);
        if (size > RECORD_MAX || input_fill(input, HEAD_SIZE + size) < HEAD_SIZE + size) {
            problem = size > RECORD_MAX
                          ? "a record has an invalid length; the rest of the file is lost"
                          : "the file ends inside a record";
            break;
        }
        const uint8_t *const bytes = input_bytes(input);
        if (bytes && !decode(source, (struct part){bytes + HEAD_SIZE, size}))
            decoder_damage(source->decoder, "bad_record",
                           (struct place){source_path(source), input->offset, (int64_t)size},
                           "a record is corrupt or comes from an unknown release, and was skipped");
        input_consume(input, HEAD_SIZE + size);
    }
    if (problem)
        decoder_damage(source->decoder, "torn_record",
                       (struct place){source_path(source), input->offset, ABSENT}, "%s", problem);
}

/* prof-hwts will add marks around the work of each step. */
static void promise_marks(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->side_count; i++)
        decoder->sides[i]->device.has_marks = true;
}

/* In 2024 the fixed part gained a byte, and later the tags of the first texts fell by one. */
static bool decode_range(struct source *source, struct part record)
{
    struct part texts[TAGS];
    const bool is_old = record.size >= OLD_RANGE_SIZE + HEAD_SIZE &&
                        load_u16(record.bytes + OLD_RANGE_SIZE) == OLD_NAME_TAG;
    if (!split_texts(record, is_old ? OLD_RANGE_SIZE : RANGE_SIZE, texts))
        return false;
    const struct part *const name = &texts[texts[NAME_TAG].bytes ? NAME_TAG : OLD_NAME_TAG];
    const struct part *const stack = &texts[is_old ? OLD_STACK_TAG : STACK_TAG];
    struct torch_op op = torch_op_blank;
    op.start_ns = time_at(source, record.bytes);
    op.duration_ns = MAX(time_at(source, record.bytes + 8) - op.start_ns, 0);
    op.sequence = id_at(record.bytes + 16);
    op.thread = id_at(record.bytes + 32);
    op.forward_thread = id_at(record.bytes + 48);
    op.name = text_of_part(name[0]);
    op.input_dtypes = text_of_part(name[1]);
    op.input_shapes = text_of_part(name[2]);
    op.stack = text_of_part(stack[0]);
    op.modules = text_of_part(stack[1]);
    op.step = torch_step_number(op.name);
    if (op.step != ABSENT)
        promise_marks(source->decoder);
    struct capture *const capture = &source->decoder->capture;
    capture->pid = or_else(capture->pid, id_at(record.bytes + 24));
    source_put(source, &op.head);
    return true;
}

static bool decode_mark(struct source *source, struct part record)
{
    struct marks *const marks = source->state;
    struct part texts[TAGS];
    if (!split_texts(record, MARK_SIZE, texts) || load_u64(record.bytes + 8) > DEQUEUE_END)
        return false;
    const uint64_t category = load_u64(record.bytes + 8);
    struct torch_queue queue = torch_queue_blank;
    queue.name = text_of_part(texts[1].bytes ? texts[1] : texts[2]);
    queue.is_dequeue = category >= DEQUEUE_START;
    queue.thread = id_at(record.bytes + 24);
    if (marks->starts.count >= OPEN_MARKS_MAX)
        map_free(&marks->starts, free);
    const uint64_t key =
        hash_word(map_pair(queue.thread, queue.is_dequeue)) ^ (queue.name ? queue.name->hash : 0);
    struct mark_start *const start = map_obtain(&marks->starts, key, sizeof *start);
    const int64_t time_ns = time_at(source, record.bytes);
    if (category == ENQUEUE_START || category == DEQUEUE_START) {
        *start = (struct mark_start){true, time_ns};
    } else if (start->is_open) {
        start->is_open = false;
        queue.start_ns = start->time_ns;
        queue.duration_ns = MAX(time_ns - start->time_ns, 0);
        queue.correlation = load_i64(record.bytes + 16); /* only the end is sure to know it */
        source_put(source, &queue.head);
    } else {
        marks->unpaired++;
    }
    return true;
}

static void read_ranges(struct source *source, struct input *input)
{
    read_records(source, input, decode_range);
}

static void read_marks(struct source *source, struct input *input)
{
    struct marks *const marks = source->state;
    read_records(source, input, decode_mark);
    map_free(&marks->starts, free);
    if (marks->unpaired)
        decoder_note(source->decoder, "unpaired_marks",
                     (struct place){source_path(source), ABSENT, marks->unpaired},
                     "%" PRId64 " end mark(s) of the task queue have no start", marks->unpaired);
}

const struct family torch_op_range_family = {
    .name = "torch_op_range",
    .files = "torch.op_range",
    .sides = ON_HOST,
    .read = read_ranges,
};

const struct family torch_op_mark_family = {
    .name = "torch_op_mark",
    .files = "torch.op_mark",
    .sides = ON_HOST,
    .state_size = sizeof(struct marks),
    .read = read_marks,
};
