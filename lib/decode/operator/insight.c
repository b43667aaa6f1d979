/* visualize_data.bin: a run of blocks, of which the basic information and the trace are read. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/timeline/timeline.h"
#include "decode/layout/layout.h"
#include "model/event.h"
#include "model/insight.h"

enum { SOURCE_PATH_SIZE = 4096, BASICS_MAX = 4 << 20 };

struct payload {
    struct input *file;
    uint64_t left;
};

struct reading {
    struct decoder *decoder;
    struct timeline_import *trace;
    yajl_val basics;
    struct buffer unread; /* the types of the other blocks */
};

static bool is_header(const uint8_t *bytes)
{
    return load_u64(bytes) && bytes[9] < 4 && load_u64(bytes) >= bytes[9] &&
           bytes[11] == INSIGHT_MARK;
}

bool looks_like_insight(struct input *input)
{
    return input_fill(input, INSIGHT_HEADER_SIZE) >= INSIGHT_HEADER_SIZE &&
           is_header(input_bytes(input)) && input_bytes(input)[10] == INSIGHT_MARK &&
           !load_u16(input_bytes(input) + 6);
}

static size_t pull(struct input *input, void *into, size_t room)
{
    struct payload *const payload = input->context;
    const size_t available = payload->left ? input_fill(payload->file, 1) : 0;
    const size_t count = MIN(MIN(available, room), payload->left);
    if (count)
        memcpy(into, input_bytes(payload->file), count);
    input_consume(payload->file, count);
    payload->left -= count;
    return count;
}

static void read_payload(struct reading *reading, uint8_t type, struct input *input)
{
    if (type == INSIGHT_TRACE) {
        reading->trace = reading->trace ? reading->trace : timeline_import_new(reading->decoder);
        timeline_import_read(reading->trace, input);
    } else if (type == INSIGHT_BASICS && !reading->basics) {
        const size_t size = input_fill(input, BASICS_MAX);
        char *const json =
            size ? xformat("%.*s", (int)size, (const char *)input_bytes(input)) : NULL;
        reading->basics = json ? metadata_parse(json) : NULL;
        free(json);
        if (!reading->basics)
            decoder_damage(reading->decoder, "corrupt_bytes", IN_FILE(input->name),
                           "its basic information is not a JSON object");
    } else if (reading->unread.size < 200) {
        buffer_format(&reading->unread, "%s%d", reading->unread.size ? ", " : "", type);
    }
}

static void read_blocks(struct reading *reading, struct input *file)
{
    while (input_fill(file, INSIGHT_HEADER_SIZE) && !failed()) {
        const struct place place = {file->name, file->offset, ABSENT};
        bool is_complete =
            input_available(file) >= INSIGHT_HEADER_SIZE && is_header(input_bytes(file));
        if (is_complete) {
            const uint8_t type = input_bytes(file)[8], padding = input_bytes(file)[9];
            struct payload payload = {file, load_u64(input_bytes(file)) - padding};
            struct input input = {.name = file->name, .pull = pull, .context = &payload};
            is_complete = input_skip(file, INSIGHT_HEADER_SIZE +
                                               (type == INSIGHT_SOURCE ? SOURCE_PATH_SIZE : 0));
            read_payload(reading, type, &input);
            input_close(&input);
            is_complete = is_complete && input_skip(file, payload.left + padding);
        }
        if (!is_complete) {
            decoder_damage(reading->decoder, "corrupt_bytes", place,
                           "no complete block starts here; the rest was skipped");
            return;
        }
    }
}

static int64_t microseconds(const char *digits)
{
    int64_t ns = 0;
    return digits && parse_decimal(digits, strlen(digits), 3, &ns, NULL) ? ns : ABSENT;
}

static const char *cell_text(yajl_val cells, size_t index)
{
    return YAJL_IS_ARRAY(cells) && index < cells->u.array.len
               ? YAJL_GET_STRING(cells->u.array.values[index])
               : NULL;
}

static void put_block_time(struct decoder *decoder, int64_t device, bool on_vector, int64_t block,
                           const char *us)
{
    struct block_time time = block_time_blank;
    time.device = device;
    time.core_type = on_vector ? TEXT("aiv") : TEXT("aic");
    time.block = block;
    time.duration_ns = time.core_time_ns = microseconds(us);
    if (time.core_time_ns != ABSENT)
        decoder_put(decoder, &time.head);
}

/*
 * A row begins with the block's number, but not on the 310P. Then a MIX kernel has its cube's time
 * and its vector cores' times; any other has its type of core and one time.
 */
static void put_block_times(struct decoder *decoder, yajl_val basics, int64_t device)
{
    yajl_val mix = metadata_member(basics, "mix_block_detail");
    yajl_val rows = metadata_member(mix ? mix : metadata_member(basics, "block_detail"), "row");
    for (size_t i = 0; YAJL_IS_ARRAY(rows) && i < rows->u.array.len; i++) {
        yajl_val cells = metadata_member(rows->u.array.values[i], "value");
        int64_t block = 0;
        const bool is_numbered = cell_text(cells, 0) && parse_int(cell_text(cells, 0), &block) &&
                                 block >= 0 && block <= UINT16_MAX;
        block = is_numbered ? block : (int64_t)i;
        const size_t first = is_numbered ? 1 : 0;
        if (!mix) {
            put_block_time(decoder, device, text_is(text_of(cell_text(cells, first)), "vector"),
                           block, cell_text(cells, first + 1));
            continue;
        }
        put_block_time(decoder, device, false, block, cell_text(cells, 1));
        const size_t vectors = cell_text(cells, 1) ? cells->u.array.len - 2 : 0;
        for (size_t k = 0; k < vectors; k++)
            put_block_time(decoder, device, true, block * (int64_t)vectors + (int64_t)k,
                           cell_text(cells, 2 + k));
    }
}

static void put_basics(struct decoder *decoder, yajl_val basics, bool has_trace)
{
    static struct wide_record record;
    const struct text *const type = text_of(metadata_string(basics, "op_type"));
    struct task *const task = record_copy(&record, &task_blank.head);
    decoder->capture.product = text_of(metadata_string(basics, "soc"));
    decoder->capture.pid = metadata_int(basics, "pid");
    task->start_ns = 0;
    task->duration_ns = microseconds(metadata_string(basics, "duration"));
    task->name = task->op_type = task->kernel = text_of(metadata_string(basics, "name"));
    task->device = or_else(metadata_int(basics, "device_id"), 0);
    task->is_op = true;
    task->blocks = metadata_int(basics, "block_dim");
    task->mix_blocks = metadata_int(basics, "mix_block_dim");
    task->task_type = text_is(type, "mix")      ? TEXT("MIX_AIC")
                      : text_is(type, "cube")   ? TEXT("AI_CORE")
                      : text_is(type, "vector") ? TEXT("AI_VECTOR_CORE")
                                                : NULL;
    if (has_trace)
        record_at(&record, kind_slot(kind_get(KIND_TASK), TEXT(EVENT_COPY_FIELD), TYPE_BOOL))
            ->integer = true;
    decoder_put(decoder, &record.head);
    put_block_times(decoder, basics, task->device);
}

static void decode(struct decoder *decoder, struct node *file)
{
    struct reading reading = {.decoder = decoder};
    struct node_reader reader;
    struct input input;
    if (!node_open(&reader, file))
        return;
    node_as_input(&reader, &input);
    read_blocks(&reading, &input);
    input_close(&input);
    node_close(&reader);
    if (reading.unread.size)
        decoder_note(decoder, "unknown_type", IN_FILE(file->path),
                     "blocks of type %s are for Insight's own views, and were not read",
                     buffer_string(&reading.unread));
    decoder->capture.is_chart = true;
    decoder->capture.origin = TEXT("0");
    decoder->capture.clock = TEXT("device");
    if (reading.basics)
        put_basics(decoder, reading.basics, reading.trace);
    if (reading.trace)
        timeline_import_finish(reading.trace, file->path);
    else if (reading.basics)
        decoder_run(decoder);
    else
        decoder_refuse(decoder, "%s: has neither a trace nor a kernel's basic information",
                       file->path);
    yajl_tree_free(reading.basics);
    buffer_free(&reading.unread);
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    struct node_reader reader;
    if (node->is_folder || options->raw.family ||
        (!is_given && strcmp(node->name, "visualize_data.bin") != 0) || !node_open(&reader, node))
        return false;
    struct input input;
    node_as_input(&reader, &input);
    const bool is_insight = looks_like_insight(&input);
    input_close(&input);
    node_close(&reader);
    return is_insight;
}

const struct layout insight_layout = {claims, decode};
