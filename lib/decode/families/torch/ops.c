/* torch.op_range and torch.op_mark: PyTorch's ops and its task queue. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/torch/allocations.h"
#include "decode/families/torch/tagged.h"
#include "model/torch.h"

enum { RANGE_SIZE = 58, OLD_RANGE_SIZE = 57, MARK_SIZE = 40, OPEN_MARKS_MAX = 64 << 10 };
enum { NAME_TAG = 2, OLD_NAME_TAG = 3, STACK_TAG = 8, OLD_STACK_TAG = 6 };
enum mark_category { ENQUEUE_START, ENQUEUE_END, DEQUEUE_START, DEQUEUE_END };

struct marks {
    struct tagged_file file;
    struct map starts; /* struct mark_start, by thread, side of the queue and name */
    int64_t unpaired;
};

struct mark_start {
    bool is_open;
    uint64_t ticks;
};

static bool names_a_step(struct tagged_value name)
{
    const size_t size = strlen(TORCH_STEP_PREFIX);
    return name.size > size && memcmp(name.bytes, TORCH_STEP_PREFIX, size) == 0;
}

/* In 2024 the fixed part gained a byte, and later the tags of the first texts fell by one. */
static bool decode_range(struct source *source, struct tagged_value record)
{
    struct tagged_value texts[TAGGED_TEXTS];
    const bool is_old = record.size >= OLD_RANGE_SIZE + TAGGED_HEAD_SIZE &&
                        load_u16(record.bytes + OLD_RANGE_SIZE) == OLD_NAME_TAG;
    if (!tagged_split(record, is_old ? OLD_RANGE_SIZE : RANGE_SIZE, texts))
        return false;
    const struct tagged_value *const name = &texts[texts[NAME_TAG].bytes ? NAME_TAG : OLD_NAME_TAG];
    const struct tagged_value *const stack = &texts[is_old ? OLD_STACK_TAG : STACK_TAG];
    /* The capture's first record says whether it has steps. */
    if (!tagged_is_due(source, names_a_step(*name) ? 0 : load_u64(record.bytes)))
        return true;
    struct torch_op op = torch_op_blank;
    op.start_ns = tagged_time(source, record.bytes);
    op.duration_ns = MAX(tagged_time(source, record.bytes + 8) - op.start_ns, 0);
    op.sequence = tagged_id(record.bytes + 16);
    op.thread = tagged_id(record.bytes + 32);
    op.forward_thread = tagged_id(record.bytes + 48);
    op.name = tagged_text(name[0]);
    op.input_dtypes = tagged_text(name[1]);
    op.input_shapes = tagged_text(name[2]);
    op.stack = tagged_text(stack[0]);
    op.modules = tagged_text(stack[1]);
    op.flops = tagged_text(stack[2]);
    op.is_backward = op.forward_thread > 0 ? true : ABSENT;
    op.step = torch_step_number(op.name);
    if (op.step != ABSENT)
        decoder_promise_marks(source->decoder);
    struct capture *const capture = &source->decoder->capture;
    capture->pid = or_else(capture->pid, tagged_id(record.bytes + 24));
    source_put(source, &op.head);
    allocations_add_op(source->decoder, &op);
    return true;
}

static void put_queue(struct source *source, const uint8_t *end_mark, struct tagged_value name,
                      uint64_t start_ticks)
{
    struct torch_queue queue = torch_queue_blank;
    queue.start_ns = source_time(source, start_ticks);
    queue.duration_ns = MAX(tagged_time(source, end_mark) - queue.start_ns, 0);
    queue.name = tagged_text(name);
    queue.is_dequeue = load_u64(end_mark + 8) == DEQUEUE_END;
    queue.correlation = load_i64(end_mark + 16); /* only the end is sure to know it */
    queue.thread = tagged_id(end_mark + 24);
    source_put(source, &queue.head);
    allocations_add_queue(source->decoder, &queue);
}

static bool decode_mark(struct source *source, struct tagged_value record)
{
    struct marks *const marks = source->state;
    struct tagged_value texts[TAGGED_TEXTS];
    if (!tagged_split(record, MARK_SIZE, texts) || load_u64(record.bytes + 8) > DEQUEUE_END)
        return false;
    const uint64_t category = load_u64(record.bytes + 8);
    const struct tagged_value name = texts[1].bytes ? texts[1] : texts[2];
    if (marks->starts.count >= OPEN_MARKS_MAX)
        map_free(&marks->starts, free);
    const uint64_t key =
        hash_word(map_pair(tagged_id(record.bytes + 24), category >= DEQUEUE_START)) ^
        (name.size ? hash_bytes(name.bytes, name.size) : 0);
    struct mark_start *const start = map_obtain(&marks->starts, key, sizeof *start);
    if (category == ENQUEUE_START || category == DEQUEUE_START) {
        *start = (struct mark_start){true, load_u64(record.bytes)};
    } else if (start->is_open) {
        start->is_open = false;
        if (tagged_is_due(source, start->ticks))
            put_queue(source, record.bytes, name, start->ticks);
    } else {
        marks->unpaired++;
    }
    return true;
}

static void finish_marks(struct source *source)
{
    struct marks *const marks = source->state;
    tagged_finish(source);
    map_free(&marks->starts, free);
    if (marks->unpaired)
        decoder_note(source->decoder, "unpaired_marks",
                     (struct place){source_path(source), ABSENT, marks->unpaired},
                     "%" PRId64 " end mark(s) of the task queue have no start", marks->unpaired);
}

static void free_marks(void *marks)
{
    tagged_free(marks);
    map_free(&((struct marks *)marks)->starts, free);
}

const struct family torch_op_range_family = {
    .name = "torch_op_range",
    .files = "torch.op_range",
    .sides = ON_HOST,
    .state_size = sizeof(struct tagged_file),
    TAGGED_IN_TWO_PASSES(decode_range),
    .finish = tagged_finish,
    .free_state = tagged_free,
};

const struct family torch_op_mark_family = {
    .name = "torch_op_mark",
    .files = "torch.op_mark",
    .sides = ON_HOST,
    .state_size = sizeof(struct marks),
    TAGGED_IN_TWO_PASSES(decode_mark),
    .finish = finish_marks,
    .free_state = free_marks,
};
