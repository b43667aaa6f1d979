#include "stream/writer.h"

#include <unistd.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "stream/capture_stages.h"
#include "stream/codec/frame.h"
#include "stream/codec/ndjson.h"
#include "stream/parts.h"

enum { WAITING_MAX_BYTES = 8 << 20 };

struct writer {
    const char *program;
    struct writer_options options;
    struct output output;
    ZSTD_CCtx *zstd;
    struct buffer plain; /* what is about to be compressed */
    bool has_begun;
    int64_t watermark;
    struct end end;

    struct rows batches[KINDS_MAX];
    uint32_t waiting[KINDS_MAX]; /* the kinds whose batch is not empty, oldest first */
    uint32_t waiting_count;
};

struct writer *writer_new(const char *program, int fd, struct writer_options options)
{
    struct writer *const writer = xcalloc(1, sizeof *writer);
    writer->program = program;
    writer->options = options;
    writer->watermark = ABSENT;
    writer->end = end_blank;
    writer->end.damage = 0;
    output_open_fd(&writer->output, fd);
    if (isatty(fd)) {
        writer->options.ndjson = true;
        if (options.zstd)
            fail("stdout: compressed data is not written to a terminal; redirect it");
    }
    if (options.zstd && !(writer->zstd = ZSTD_createCCtx()))
        fatal("out of memory");
    /* Frames have a checksum of their own; lines would have none. */
    if (writer->zstd)
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, writer->options.ndjson);
    return writer;
}

static size_t put_compressed(struct writer *writer, const void *bytes, size_t size)
{
    const size_t room = ZSTD_compressBound(size);
    const size_t packed = ZSTD_compress2(writer->zstd, buffer_reserve(&writer->output.buffer, room),
                                         room, bytes, size);
    if (ZSTD_isError(packed))
        fatal("cannot compress: %s", ZSTD_getErrorName(packed));
    writer->output.buffer.size += packed;
    return packed;
}

static void put_packed_frame(struct writer *writer, const uint8_t *frame, size_t size)
{
    struct buffer *const out = &writer->output.buffer;
    const size_t header_size = frame_header_size(frame), prefix_at = out->size;
    buffer_extend(out, PACKED_PREFIX_SIZE);
    buffer_add(out, frame, header_size);
    const size_t packed = put_compressed(writer, frame, size);
    store_u32(out->bytes + prefix_at, PACKED_MAGIC);
    store_u32(out->bytes + prefix_at + 4, (uint32_t)(4 + header_size));
    store_u32(out->bytes + prefix_at + 8, (uint32_t)packed);
}

static void compress_lines(struct writer *writer)
{
    if (writer->plain.size)
        put_compressed(writer, writer->plain.bytes, writer->plain.size);
    writer->plain.size = 0;
}

static void put_rows(struct writer *writer, const struct rows *rows)
{
    struct buffer *const out = writer->zstd ? &writer->plain : &writer->output.buffer;
    for (uint32_t done = 0; done < rows->count; output_drain(&writer->output)) {
        if (writer->options.ndjson) {
            ndjson_put(out, rows_at(rows, done++));
            if (writer->zstd && out->size >= 1 << 20)
                compress_lines(writer);
            continue;
        }
        done += frame_encode(rows, done, out);
        if (writer->zstd) {
            put_packed_frame(writer, (const uint8_t *)out->bytes, out->size);
            out->size = 0;
        }
    }
}

static void put_alone(struct writer *writer, const struct record *record)
{
    struct rows *const rows = &writer->batches[record->kind];
    rows_add(rows, record);
    put_rows(writer, rows);
    rows_clear(rows);
}

static void begin(struct writer *writer)
{
    if (writer->has_begun)
        return;
    writer->has_begun = true;
    struct begin record = begin_blank;
    record.version = STREAM_VERSION;
    put_alone(writer, &record.head);
}

static void flush_kind(struct writer *writer, uint32_t kind)
{
    begin(writer);
    if (!writer->batches[kind].count)
        return;
    put_rows(writer, &writer->batches[kind]);
    rows_clear(&writer->batches[kind]);
    uint32_t at = 0;
    while (writer->waiting[at] != kind)
        at++;
    memmove(&writer->waiting[at], &writer->waiting[at + 1],
            (--writer->waiting_count - at) * sizeof *writer->waiting);
}

void writer_flush(struct writer *writer)
{
    begin(writer);
    while (writer->waiting_count)
        flush_kind(writer, writer->waiting[0]);
}

static const struct text *with_stage(const struct text *stages, const char *stage)
{
    if (!stages || !stages->size)
        return text_of(stage);
    return list_contains(stages->bytes, stage) ? stages
                                               : text_format("%s,%s", stages->bytes, stage);
}

static void put_context(struct writer *writer, const struct record *record)
{
    static struct wide_record extended;
    writer_flush(writer);
    if (record->kind == KIND_CAPTURE) {
        struct capture *const capture = record_copy(&extended, record);
        if (!list_contains(text_or(capture->stages, ""), writer->program))
            capture_mark_stage(capture, writer->program);
        capture->stages = with_stage(capture->stages, writer->program);
        record = &capture->head;
        writer->watermark = ABSENT;
    }
    put_alone(writer, record);
}

void writer_separate(struct writer *writer)
{
    if (writer->has_begun || writer->waiting_count)
        put_context(writer, &capture_blank.head);
}

/* Many kinds at once must not each keep a full batch. */
static void limit_waiting(struct writer *writer)
{
    if (writer->waiting_count < WAITING_MAX_BYTES / ROWS_MAX_BYTES)
        return;
    const uint32_t oldest = writer->waiting[0];
    flush_kind(writer, oldest);
    buffer_free(&writer->batches[oldest].buffer);
}

void writer_put(struct writer *writer, const struct record *record)
{
    struct rows *const rows = &writer->batches[record->kind];
    if (!rows->count) {
        if (kind_get(record->kind)->traits & KIND_IS_CONTEXT) {
            put_context(writer, record);
            return;
        }
        limit_waiting(writer);
        writer->waiting[writer->waiting_count++] = record->kind;
    }
    rows_add(rows, record);
    if (rows_are_full(rows))
        flush_kind(writer, record->kind);
}

void writer_put_with(struct writer *writer, const struct record *record, uint32_t slot,
                     int64_t value)
{
    struct rows *const rows = &writer->batches[record->kind];
    if (RARELY(!rows->count || MAX(slot + 1, record->width) > rows->width)) {
        static struct wide_record copy;
        record_copy(&copy, record);
        record_at(&copy, slot)->integer = value;
        writer_put(writer, &copy.head);
        return;
    }
    rows_add_padded(rows, record)[slot].integer = value;
    if (rows_are_full(rows))
        flush_kind(writer, record->kind);
}

void writer_put_each(struct writer *writer, const struct rows *rows, uint32_t first, uint32_t count)
{
    const size_t size = record_size_for(rows->width);
    for (const uint32_t end = first + count; first < end;) {
        /* The first may open a batch, and the last that fits has to close it. */
        writer_put(writer, rows_at(rows, first++));
        struct rows *const batch = &writer->batches[rows->kind->id];
        if (!batch->count || batch->width != rows->width)
            continue;
        const uint32_t more = MIN(
            end - first, (uint32_t)MIN(ROWS_MAX - 1, (ROWS_MAX_BYTES - 1) / size) - batch->count);
        buffer_add(&batch->buffer, rows_at(rows, first), more * size);
        batch->count += more;
        first += more;
    }
}

void writer_put_rows(struct writer *writer, const struct rows *rows, uint32_t first, uint32_t count)
{
    enum { WORTH_A_FRAME = 64 };
    const size_t size = record_size_for(rows->width);
    while (count >= WORTH_A_FRAME && !(rows->kind->traits & KIND_IS_CONTEXT)) {
        struct rows part = *rows;
        part.buffer.bytes += first * size;
        part.count = (uint32_t)MIN(MIN(count, ROWS_MAX), ROWS_MAX_BYTES / size + 1);
        flush_kind(writer, rows->kind->id);
        put_rows(writer, &part);
        first += part.count;
        count -= part.count;
    }
    writer_put_each(writer, rows, first, count);
}

bool writer_put_frame(struct writer *writer, const struct kind *kind, const uint8_t *frame,
                      size_t size)
{
    if (writer->options.ndjson)
        return false;
    flush_kind(writer, kind->id);
    if (writer->zstd)
        put_packed_frame(writer, frame, size);
    else
        buffer_add(&writer->output.buffer, frame, size);
    output_drain(&writer->output);
    return true;
}

void writer_pass(struct writer *writer, struct batch *batch)
{
    if (batch->kind->traits & KIND_IS_CONTEXT) {
        const struct rows *const rows = batch_rows(batch);
        for (uint32_t i = 0; i < rows->count; i++)
            put_context(writer, rows_at(rows, i));
        return;
    }
    size_t size = 0;
    const uint8_t *const frame = writer->options.ndjson ? NULL : batch_frame(batch, &size);
    if (frame) {
        writer_put_frame(writer, batch->kind, frame, size);
        return;
    }
    flush_kind(writer, batch->kind->id);
    put_rows(writer, batch_rows(batch));
}

void writer_watermark(struct writer *writer, int64_t time_ns)
{
    if (time_ns <= writer->watermark || time_ns == INT64_MAX)
        return;
    writer_flush(writer);
    struct watermark record = watermark_blank;
    record.time_ns = writer->watermark = time_ns;
    put_alone(writer, &record.head);
}

void writer_inherit(struct writer *writer, const struct end *end)
{
    char *const stages = xstrdup(text_or(end->stages, ""));
    char *rest = stages;
    for (const char *stage; (stage = strsep(&rest, ",")) && *stage;)
        writer->end.stages = with_stage(writer->end.stages, stage);
    free(stages);
    if (end->damage > 0)
        writer->end.damage = add_clamped(writer->end.damage, end->damage);
}

void writer_count_damage(struct writer *writer)
{
    writer->end.damage = add_clamped(writer->end.damage, 1);
    diag_mark_damaged();
}

void writer_resume(struct writer *writer)
{
    writer->has_begun = true;
}

bool writer_finish(struct writer *writer)
{
    if (!failed()) {
        writer_flush(writer);
        writer->end.stages = with_stage(writer->end.stages, writer->program);
        put_alone(writer, &writer->end.head);
    }
    return writer_suspend(writer);
}

bool writer_suspend(struct writer *writer)
{
    if (!failed())
        writer_flush(writer);
    if (writer->zstd)
        compress_lines(writer);
    output_close(&writer->output);
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++)
        buffer_free(&writer->batches[kind].buffer);
    buffer_free(&writer->plain);
    ZSTD_freeCCtx(writer->zstd);
    free(writer);
    return !failed();
}
