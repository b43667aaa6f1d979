#include "stream/reader.h"

#include <ctype.h>
#include <inttypes.h>
#include <zstd.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "base/spill/text_pool.h"
#include "stream/codec/frame.h"
#include "stream/codec/ndjson.h"
#include "stream/codec/unzstd.h"
#include "stream/upgrade.h"

enum { LAYERS_MAX = 3, BATCH_TEXT_BYTES = 2 << 20 };

static const char TORN[] = "the stream ends inside a frame; it was cut short, or a stage died";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

struct reader {
    struct input *input; /* the innermost layer */
    struct input *outermost, layers[LAYERS_MAX];
    bool is_utf16[LAYERS_MAX]; /* else the layer is zstd */
    size_t layer_count;

    struct batch batch;
    struct rows rows;
    bool has_rows;

    struct frame_header header;
    size_t unit_size;     /* of the frame that starts at the input's position; 0 for NDJSON */
    size_t packed_size;   /* of the zstd frame that ends that unit, if it is packed */
    const uint8_t *frame; /* once it is loaded and checked */
    struct frame_parts parts;
    bool has_parts;
    struct buffer unpacked;
    ZSTD_DCtx *zstd;

    struct ndjson_parser *parser;
    struct spool parsed;
    int64_t line;
};

struct reader *reader_new(struct input *input)
{
    struct reader *const reader = xcalloc(1, sizeof *reader);
    reader->input = reader->outermost = input;
    return reader;
}

static void pop_layer(struct reader *reader)
{
    const size_t top = --reader->layer_count;
    (reader->is_utf16[top] ? utf16_close : unzstd_close)(&reader->layers[top]);
    reader->input =
        reader->layer_count ? &reader->layers[reader->layer_count - 1] : reader->outermost;
}

void reader_free(struct reader *reader)
{
    while (reader->layer_count)
        pop_layer(reader);
    ndjson_parser_free(reader->parser);
    spool_free(&reader->parsed);
    buffer_free(&reader->rows.buffer);
    buffer_free(&reader->parts.strings);
    buffer_free(&reader->unpacked);
    ZSTD_freeDCtx(reader->zstd);
    free(reader);
}

static bool accept(const struct reader *reader, const char *problem)
{
    return !problem ||
           fail("%s: offset %" PRId64 ": %s", reader->input->name, reader->input->offset, problem);
}

static bool need(struct reader *reader, size_t size)
{
    return input_fill(reader->input, size) >= size || accept(reader, TORN);
}

static uint32_t next_magic(struct input *input)
{
    return input_fill(input, 4) >= 4 ? load_u32(input_bytes(input)) : 0;
}

static bool starts_with_mark(struct input *input)
{
    return input_fill(input, 3) >= 3 && memcmp(input_bytes(input), BYTE_ORDER_MARK, 3) == 0;
}

bool looks_like_stream(struct input *input)
{
    const uint32_t magic = next_magic(input);
    if (magic == FRAME_MAGIC || magic == PACKED_MAGIC)
        return true;
    /* Any other JSON document has no "kind" among its first bytes. */
    struct buffer start = {0};
    peek_text(input, 4096, &start);
    const char *const text = buffer_string(&start);
    const bool is_ndjson = text[strspn(text, " \t\r\n")] == '{' && strstr(text, "\"kind\"");
    buffer_free(&start);
    return is_ndjson;
}

static bool open_frame(struct reader *reader, bool packed)
{
    const size_t prefix = packed ? PACKED_PREFIX_SIZE : 0;
    struct frame_header *const header = &reader->header;
    if (!need(reader, prefix + FRAME_FIXED_SIZE) ||
        !need(reader, prefix + frame_header_size(input_bytes(reader->input) + prefix)))
        return false;
    const uint8_t *const bytes = input_bytes(reader->input);
    if (!accept(reader, frame_read_header(bytes + prefix, header)))
        return false;
    reader->packed_size = packed ? load_u32(bytes + 8) : 0;
    if (packed &&
        (load_u32(bytes + 4) != 4 + header->header_size || !reader->packed_size ||
         reader->packed_size > ZSTD_compressBound(header->header_size + header->payload_size)))
        return accept(reader, "a packed frame's sizes are wrong; the stream is corrupt");
    reader->unit_size =
        prefix + header->header_size + (packed ? reader->packed_size : header->payload_size);
    reader->batch =
        (struct batch){header->kind, header->count, header->bounds, reader->input->name, reader};
    return true;
}

static const uint8_t *unpack(struct reader *reader)
{
    if (!reader->zstd && !(reader->zstd = ZSTD_createDCtx()))
        fatal("out of memory");
    const size_t size = reader->header.header_size + reader->header.payload_size;
    char *const plain = buffer_reserve(&reader->unpacked, size);
    const uint8_t *const packed =
        input_bytes(reader->input) + reader->unit_size - reader->packed_size;
    if (ZSTD_decompressDCtx(reader->zstd, plain, size, packed, reader->packed_size) == size &&
        memcmp(plain, input_bytes(reader->input) + PACKED_PREFIX_SIZE,
               reader->header.header_size) == 0)
        return (const uint8_t *)plain;
    accept(reader, "a packed frame cannot be decompressed; the stream is corrupt");
    return NULL;
}

const uint8_t *batch_frame(struct batch *batch, size_t *size)
{
    struct reader *const reader = batch->reader;
    const struct frame_header *const header = &reader->header;
    if (!reader->frame && reader->unit_size && need(reader, reader->unit_size)) {
        const uint8_t *const frame =
            reader->packed_size ? unpack(reader) : input_bytes(reader->input);
        if (frame && accept(reader, frame_check_payload(header, frame + header->header_size)))
            reader->frame = frame;
    }
    *size = header->header_size + header->payload_size;
    return reader->frame;
}

static bool take_apart(struct reader *reader)
{
    size_t size = 0;
    const uint8_t *const frame = reader->has_parts ? NULL : batch_frame(&reader->batch, &size);
    if (frame)
        reader->has_parts =
            accept(reader, frame_take_apart(&reader->header, frame + reader->header.header_size,
                                            &reader->parts));
    return reader->has_parts;
}

const struct rows *batch_rows(struct batch *batch)
{
    struct reader *const reader = batch->reader;
    if (reader->has_rows)
        return &reader->rows;
    if (take_apart(reader) && accept(reader, frame_decode(&reader->parts, &reader->rows)))
        rows_upgrade(&reader->rows);
    else
        rows_clear(&reader->rows);
    reader->has_rows = true;
    return &reader->rows;
}

void batch_values(struct batch *batch, const struct text *field, struct values *values)
{
    struct reader *const reader = batch->reader;
    const bool is_packed = !reader->has_rows && take_apart(reader);
    const uint32_t slot = kind_find_slot(batch->kind, field);
    /* A field that has several types needs the complete records. */
    if (is_packed && (slot == NO_SLOT || batch->kind->fields[slot].namesake == NO_SLOT)) {
        accept(reader, frame_decode_field(&reader->parts, slot, values));
    } else {
        const struct rows *const rows = batch_rows(batch);
        values->count = rows->count;
        for (uint32_t i = 0; i < rows->count; i++)
            values_set(values, i, record_value(batch->kind, rows_at(rows, i), slot));
    }
    if (failed())
        values_set_all(values, (struct value){0});
}

static const char *why_no_stream(uint8_t first_byte)
{
    if (first_byte == '[')
        return "this is a JSON array, not a profpipe stream; read a timeline with prof-load, or "
               "use jq -c '.[]' to get one record per line";
    return "this is not a profpipe stream; prof-load makes one from a capture";
}

static bool parse_line(struct reader *reader)
{
    struct input *const input = reader->input;
    if (!reader->parser)
        reader->parser = ndjson_parser_new(&reader->parsed);
    if (starts_with_mark(input))
        input_consume(input, 3);
    const uint8_t first = input_fill(input, 1) ? *input_bytes(input) : ' ';
    if (!reader->line && first != '{' && !isspace(first))
        return accept(reader, why_no_stream(first));
    const size_t size = input_line(input, NDJSON_LINE_MAX);
    const char *problem = size ? ndjson_parse(reader->parser, input_bytes(input), size) : NULL;
    input_consume(input, size);
    reader->line++;
    if (!problem && ndjson_is_inside_record(reader->parser) && !input_fill(input, 1))
        problem = "the input ends inside a record; it was cut short";
    if (problem)
        fail("%s: line %" PRId64 ": %s", input->name, reader->line, problem);
    return !failed();
}

static bool is_inside_record(const struct reader *reader)
{
    return reader->parser && ndjson_is_inside_record(reader->parser);
}

/* This waits for the writer, so that batches do not depend on how a pipe delivers its bytes. */
static bool line_comes_next(const struct reader *reader)
{
    return is_inside_record(reader) ||
           (input_fill(reader->input, 1) && *input_bytes(reader->input) == '{');
}

static struct batch *gather_parsed(struct reader *reader)
{
    struct rows *const rows = &reader->rows;
    rows_clear(rows);
    const int64_t end = reader->input->offset + BATCH_TEXT_BYTES;
    while (!rows_are_full(rows) && (!rows->count || reader->input->offset < end)) {
        const struct record *const record = spool_peek(&reader->parsed);
        if (record && rows->count && record->kind != rows->kind->id)
            break;
        if (record) {
            rows_add(rows, record);
            spool_pop(&reader->parsed);
        } else if (!line_comes_next(reader) || !parse_line(reader)) {
            break;
        }
    }
    rows_upgrade(rows);
    reader->has_rows = true;
    reader->batch =
        (struct batch){rows->kind, rows->count, rows_bounds(rows), reader->input->name, reader};
    return failed() ? NULL : &reader->batch;
}

static bool push_layer(struct reader *reader, bool is_utf16)
{
    if (reader->layer_count == LAYERS_MAX)
        return accept(reader, "zstd within zstd is over the limit of 3 layers");
    reader->is_utf16[reader->layer_count] = is_utf16;
    (is_utf16 ? utf16_open : unzstd_open)(&reader->layers[reader->layer_count], reader->input);
    reader->input = &reader->layers[reader->layer_count++];
    return true;
}

struct batch *reader_next(struct reader *reader)
{
    if (reader->unit_size && !input_skip(reader->input, reader->unit_size))
        accept(reader, TORN);
    reader->unit_size = 0;
    reader->frame = NULL;
    reader->has_rows = reader->has_parts = false;
    text_pool_limit_resident();

    while (!failed()) {
        if (reader->parsed.count)
            return gather_parsed(reader);
        if (is_inside_record(reader)) {
            parse_line(reader);
            continue;
        }
        const uint32_t magic = next_magic(reader->input);
        if (!input_available(reader->input)) {
            if (!reader->layer_count)
                break;
            pop_layer(reader);
        } else if (magic == FRAME_MAGIC || magic == PACKED_MAGIC) {
            return open_frame(reader, magic == PACKED_MAGIC) ? &reader->batch : NULL;
        } else if (unzstd_comes_next(reader->input)) {
            push_layer(reader, false);
        } else if (!reader->input->offset && utf16_comes_next(reader->input)) {
            push_layer(reader, true); /* as Windows shells redirect text */
        } else if (reader->header.kind && !reader->line && *input_bytes(reader->input) != '{') {
            accept(reader, magic ? "no frame starts here; the stream is corrupt" : TORN);
        } else {
            parse_line(reader);
        }
    }
    return NULL;
}
