#include "decode/raw/slices.h"

#include <inttypes.h>

#include "base/memory.h"

enum { CHUNK_SIZE = 64 << 10 };

int64_t source_size(const struct source *source)
{
    int64_t size = 0;
    for (size_t i = 0; i < source->slice_count; i++)
        size += source->slices[i].file->size;
    return size;
}

const char *source_path(const struct source *source)
{
    return source->slices[0].file->path;
}

struct place source_place(const struct source *source, int64_t position, int64_t count)
{
    size_t i = 0;
    for (; i + 1 < source->slice_count && position >= source->slices[i].file->size; i++)
        position -= source->slices[i].file->size;
    return (struct place){source->slices[i].file->path, position, count};
}

void slice_reader_open(struct slice_reader *reader, struct source *source, bool reports)
{
    *reader = (struct slice_reader){.source = source, .reports = reports, .last_count = -1};
    reader->needs_resync = source->slices[0].number > 0;
    /*
     * A single file is what the user asked for. In a capture, earlier slices were deleted for
     * space.
     */
    if (reports && reader->needs_resync && source->side->folder)
        decoder_damage(source->decoder, "aged_out", IN_FILE(source_path(source)),
                       "earlier slices were deleted, so the start of the run is missing");
}

void slice_reader_close(struct slice_reader *reader)
{
    node_close(&reader->file);
    free(reader->bytes);
    reader->bytes = NULL;
}

static bool is_short(const struct slice *slice)
{
    return slice->promised_size > slice->file->size;
}

static bool follows_gap(const struct source *source, size_t index)
{
    const struct slice *const slice = &source->slices[index];
    return index && (slice->number - 1 > slice[-1].number || is_short(slice - 1));
}

static bool open_next_slice(struct slice_reader *reader)
{
    const struct slice *const next = &reader->source->slices[reader->next_slice];
    if (reader->reports && reader->next_slice && next->number - 1 > next[-1].number)
        decoder_damage(reader->source->decoder, "missing_slice",
                       (struct place){next->file->path, ABSENT, next->number - next[-1].number - 1},
                       "%" PRId64 " slice(s) before this one are missing",
                       next->number - next[-1].number - 1);
    if (reader->reports && is_short(next))
        decoder_damage(reader->source->decoder, "short_file",
                       (struct place){next->file->path, next->file->size,
                                      next->promised_size - next->file->size},
                       "it ends %" PRId64 " bytes earlier than its .done file says",
                       next->promised_size - next->file->size);
    reader->next_slice++;
    return node_open(&reader->file, next->file);
}

/* Returns 0 at the end, and where bytes are missing. */
static size_t read_on(struct slice_reader *reader, void *into, size_t room)
{
    while (!failed()) {
        const size_t count = reader->file.node ? node_read(&reader->file, into, room) : 0;
        if (count)
            return count;
        node_close(&reader->file);
        if (reader->next_slice == reader->source->slice_count ||
            follows_gap(reader->source, reader->next_slice) || !open_next_slice(reader))
            break;
    }
    return 0;
}

static bool cross_gap(struct slice_reader *reader)
{
    node_close(&reader->file);
    return !failed() && reader->next_slice < reader->source->slice_count &&
           follows_gap(reader->source, reader->next_slice) && open_next_slice(reader);
}

static size_t pull(struct input *input, void *into, size_t room)
{
    struct slice_reader *const reader = input->context;
    size_t count = read_on(reader, into, room);
    while (!count && !reader->stops_at_gaps && cross_gap(reader))
        count = read_on(reader, into, room);
    return count;
}

void slice_reader_as_input(struct slice_reader *reader, struct input *input)
{
    *input = (struct input){.name = source_path(reader->source), .pull = pull, .context = reader};
}

void read_by_runs(struct source *source, struct input *input,
                  void (*read)(struct source *source, struct input *input))
{
    struct slice_reader *const reader = input->context;
    reader->stops_at_gaps = true;
    do
        read(source, input);
    while (cross_gap(reader));
}

static void add_invalid_bytes(struct slice_reader *reader, size_t at, size_t size)
{
    if (!reader->invalid_bytes_size)
        reader->invalid_bytes_from = reader->position + (int64_t)at;
    reader->invalid_bytes_size += (int64_t)size;
    reader->last_count = -1;
    reader->has_gap = true;
}

static void report_invalid_bytes(struct slice_reader *reader, bool is_tail)
{
    const int64_t size = reader->invalid_bytes_size;
    reader->invalid_bytes_size = 0;
    if (!size || !reader->reports)
        return;
    const struct place place = source_place(reader->source, reader->invalid_bytes_from, size);
    if (is_tail && size < (int64_t)reader->source->family->size)
        decoder_damage(reader->source->decoder, "torn_record", place,
                       "the last record is incomplete; %" PRId64 " bytes were skipped", size);
    else
        decoder_damage(reader->source->decoder, "corrupt_bytes", place,
                       "%" PRId64 " bytes are not complete %s records, and were skipped", size,
                       reader->source->family->name);
}

/* Without a magic number, only the end of an unbroken run of slices shows where records start. */
static void align_by_size(struct slice_reader *reader)
{
    const struct source *const source = reader->source;
    int64_t run = (int64_t)reader->size;
    run += reader->file.node ? reader->file.node->size - reader->file.offset : 0;
    for (size_t i = reader->next_slice; i < source->slice_count && !follows_gap(source, i); i++)
        run += source->slices[i].file->size;
    reader->taken = (size_t)run % source->family->size;
    add_invalid_bytes(reader, 0, reader->taken);
    reader->needs_resync = false;
}

/* Returns false when there is nothing left. */
static bool refill(struct slice_reader *reader)
{
    if (!reader->bytes)
        reader->bytes = xmalloc(CHUNK_SIZE);
    if (reader->at_break) {
        add_invalid_bytes(reader, reader->taken, reader->size - reader->taken);
        report_invalid_bytes(reader, true);
        reader->taken = reader->size;
        if (!cross_gap(reader))
            return false;
        reader->at_break = false;
        reader->needs_resync = true;
    }
    reader->size -= reader->taken;
    memmove(reader->bytes, reader->bytes + reader->taken, reader->size);
    reader->position += (int64_t)reader->taken;
    reader->taken = 0;
    while (reader->size < CHUNK_SIZE && !reader->at_break) {
        const size_t count =
            read_on(reader, reader->bytes + reader->size, CHUNK_SIZE - reader->size);
        reader->size += count;
        reader->at_break = !count;
    }
    if (reader->needs_resync && !reader->source->family->magic)
        align_by_size(reader);
    return true;
}

static void check_loss_counter(struct slice_reader *reader, size_t at)
{
    const uint16_t mask = reader->source->family->loss_mask;
    const int32_t step = mask & -mask, count = load_u16(reader->bytes + at) & mask;
    const int32_t missing = (count - reader->last_count - step) & mask;
    reader->has_gap |= missing && reader->last_count >= 0;
    if (missing && reader->last_count >= 0)
        decoder_damage(reader->source->decoder, "loss_counter",
                       source_place(reader->source, reader->position + (int64_t)at, missing / step),
                       "the record counter jumps; at least %" PRId32 " record(s) were lost",
                       missing / step);
    reader->last_count = count;
}

static void see_log_record(struct slice_reader *reader, const uint8_t *record)
{
    struct source *const source = reader->source;
    const uint64_t timestamp = source->family->timestamp(record);
    if (!timestamp)
        return;
    if (reader->has_gap && reader->last_timestamp) {
        struct log_gap gap = log_gap_blank;
        gap.start_ns = source_time(source, reader->last_timestamp / 2 + timestamp / 2);
        gap.device = source->side->device.device;
        source_put(source, &gap.head);
    }
    reader->has_gap = false;
    reader->last_timestamp = timestamp;
}

bool source_trusts_late_time(struct source *source)
{
    const struct capture *const capture = &source->decoder->capture;
    if (capture->end_ns == ABSENT || text_is(capture->clock, "device"))
        return true;
    decoder_damage(source->decoder, "wild_time", (struct place){source_path(source), ABSENT, 1},
                   "a record has a timestamp long after the capture ended, and was skipped");
    return false;
}

static inline bool has_magic(const struct family *family, const uint8_t *record)
{
    return !family->magic || load_u16(record + family->magic_at) == family->magic;
}

static bool is_complete(const struct slice_reader *reader, size_t at)
{
    const struct family *const family = reader->source->family;
    return has_magic(family, reader->bytes + at) &&
           (at + 2 * family->size > reader->size ||
            has_magic(family, reader->bytes + at + family->size));
}

/*
 * Two magic bytes can occur by chance. So after corrupt bytes, the next record must also have them,
 * and must continue the counter.
 */
static bool resumes_at(const struct slice_reader *reader, size_t at)
{
    const struct family *const family = reader->source->family;
    const uint8_t *const record = reader->bytes + at;
    const int32_t mask = family->loss_mask;
    if (!has_magic(family, record))
        return false;
    if (at + 2 * family->size <= reader->size)
        return has_magic(family, record + family->size) &&
               !((load_u16(record + family->size) ^ (load_u16(record) + (mask & -mask))) & mask);
    return at + family->size == reader->size ||
           (reader->position + (int64_t)at) % (int64_t)family->size == 0;
}

/* Nearly always nothing is wrong, and this faster loop handles all the buffered bytes. */
static size_t count_valid_bytes(struct slice_reader *reader)
{
    const struct family family = *reader->source->family;
    const int32_t mask = reader->reports ? family.loss_mask : 0, step = mask & -mask;
    const size_t needed = 2 * family.size;
    if (reader->taken || reader->needs_resync || reader->invalid_bytes_size ||
        reader->size < needed || (mask && reader->last_count < 0) ||
        !has_magic(&family, reader->bytes))
        return 0;
    int32_t count = reader->last_count;
    const uint8_t *at = reader->bytes, *const last = at + reader->size - needed;
    if (mask) {
        for (; at <= last && has_magic(&family, at + family.size) &&
               !((load_u16(at) ^ (count + step)) & mask);
             at += family.size)
            count = (count + step) & mask;
    } else if (!family.magic) {
        at += (reader->size / family.size - 1) * family.size;
    } else {
        while (at <= last && has_magic(&family, at + family.size))
            at += family.size;
    }
    reader->last_count = count;
    return (size_t)(at - reader->bytes);
}

/* Moves the good records in the buffer to the front, and returns their count. */
static size_t skip_invalid(struct slice_reader *reader)
{
    const struct family *const family = reader->source->family;
    const size_t size = family->size, needed = reader->at_break ? size : 2 * size;
    size_t kept = count_valid_bytes(reader), at = reader->taken + kept;
    const bool reports_gaps = family->logs_tasks && reader->reports;
    if (kept && reports_gaps)
        see_log_record(reader, reader->bytes + kept - size);
    while (at + needed <= reader->size) {
        if (reader->needs_resync ? !resumes_at(reader, at) : !is_complete(reader, at)) {
            reader->needs_resync = true;
            add_invalid_bytes(reader, at++, 1);
            continue;
        }
        reader->needs_resync = false;
        if (reader->invalid_bytes_size)
            report_invalid_bytes(reader, false);
        if (family->loss_mask && reader->reports)
            check_loss_counter(reader, at);
        if (reports_gaps)
            see_log_record(reader, reader->bytes + at);
        if (at != kept)
            memmove(reader->bytes + kept, reader->bytes + at, size);
        kept += size;
        at += size;
    }
    reader->taken = at;
    return kept / size;
}

static bool is_blank(const struct slice_reader *reader, size_t at)
{
    const size_t size = reader->source->family->size;
    const uint8_t *const record = reader->bytes + at;
    return at + size <= reader->size && !record[0] && memcmp(record, record + 1, size - 1) == 0;
}

/* The same without a magic number. The zeros may reach into the records on both sides. */
static size_t skip_blanks(struct slice_reader *reader)
{
    const size_t size = reader->source->family->size, needed = reader->at_break ? size : 2 * size;
    size_t kept = 0, at = reader->taken;
    for (; at + needed <= reader->size; at += size) {
        const bool follows_blank = reader->follows_blank;
        reader->follows_blank = is_blank(reader, at);
        if (follows_blank || reader->follows_blank || is_blank(reader, at + size)) {
            add_invalid_bytes(reader, at, size);
            continue;
        }
        report_invalid_bytes(reader, false);
        memmove(reader->bytes + kept, reader->bytes + at, size);
        kept += size;
    }
    reader->taken = at;
    return kept / size;
}

size_t slice_reader_next(struct slice_reader *reader, const uint8_t **records)
{
    const struct family *const family = reader->source->family;
    size_t count = 0;
    while (!count && refill(reader))
        count =
            family->is_never_blank && !family->magic ? skip_blanks(reader) : skip_invalid(reader);
    *records = reader->bytes;
    return count;
}
