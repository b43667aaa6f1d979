/*
 * Raw files are nearly in time order. But a call is logged when it ends, and its duration has no
 * limit. So each source is read twice. The first pass, the survey, gives every chunk a floor (a
 * lower bound on its times), and at once decodes the few late records below it. In the second pass
 * all sources advance together. The lowest floor still ahead is then a valid watermark for any file
 * contents.
 */
#include "decode/decoder.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/layout/expected_files.h"
#include "decode/layout/folder_info.h"
#include "decode/raw/slices.h"

enum { RELEASE_RECORDS = 8192, SKIPPED_TYPES_MAX = 64 };

struct chunk {
    uint64_t floor; /* never below that of the chunk before */
    bool has_late_records;
};

struct source_progress {
    struct slice_reader reader;
    struct chunk *chunks;
    size_t chunk_count, next_chunk;
    int64_t next_ns;
};

struct skipped_type {
    uint32_t type;
    int64_t count;
};

struct decoder *decoder_new(const struct decode_options *options, struct writer *writer)
{
    const struct decoder decoder = {.options = options,
                                    .writer = writer,
                                    .capture = capture_blank,
                                    .reorder = xcalloc(1, sizeof(struct reorder))};
    return xmemdup(&decoder, sizeof decoder);
}

static void free_source(struct source *source)
{
    if (source->progress) {
        slice_reader_close(&source->progress->reader);
        free(source->progress->chunks);
        free(source->progress);
    }
    map_free(&source->skipped, free);
    free(source->slices);
    if (source->family->free_state)
        source->family->free_state(source->state);
    free(source->state);
    free(source);
}

void decoder_free(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->source_count; i++)
        free_source(decoder->sources[i]);
    for (size_t i = 0; i < decoder->side_count; i++) {
        yajl_tree_free(decoder->sides[i]->info);
        yajl_tree_free(decoder->sides[i]->settings);
        free(decoder->sides[i]);
    }
    capture_context_clear(&decoder->job);
    names_free(&decoder->strings);
    map_free(&decoder->types, NULL);
    map_free(&decoder->python_names, free);
    map_free(&decoder->notes_by_code, free);
    reorder_free(decoder->reorder);
    free(decoder->reorder);
    free(decoder->sources);
    free(decoder->sides);
    free(decoder);
}

struct side *decoder_add_side(struct decoder *decoder, enum side_type type, struct node *folder)
{
    const struct side side = {.type = type, .folder = folder, .device = device_blank};
    return *APPEND(decoder->sides, decoder->side_count) = xmemdup(&side, sizeof side);
}

void decoder_promise_marks(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->side_count; i++)
        decoder->sides[i]->device.has_marks = true;
}

uint64_t timestamp_at_8(const uint8_t *record)
{
    return load_u64(record + 8);
}

uint64_t timestamp_at_16(const uint8_t *record)
{
    return load_u64(record + 16);
}

void source_skip(struct source *source, uint32_t type)
{
    if (source->skipped.count >= SKIPPED_TYPES_MAX && !map_get(&source->skipped, type))
        type = UINT32_MAX;
    struct skipped_type *const skipped = map_obtain(&source->skipped, type, sizeof *skipped);
    *skipped = (struct skipped_type){type, skipped->count + 1};
}

static void note_skipped(struct source *source)
{
    const struct skipped_type *skipped;
    MAP_EACH (skipped, &source->skipped) {
        const struct text *const type = skipped->type == UINT32_MAX
                                            ? TEXT("other unknown types")
                                            : text_format("unknown type %" PRIu32, skipped->type);
        decoder_note(source->decoder, "unknown_type",
                     (struct place){source_path(source), ABSENT, skipped->count},
                     "%" PRId64 " record(s) of %s were not read", skipped->count, type->bytes);
    }
}

/* A timestamp from the middle of the chunk. */
static uint64_t typical_timestamp(const struct family *family, const uint8_t *records, size_t count)
{
    uint64_t ticks[3];
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        ticks[i] = family->timestamp(records + count * (i + 1) / 4 * family->size);
    return median_of_three(ticks);
}

/* Returns whether there were any. */
static bool decode_late_records(struct source *source, const uint8_t *at, size_t count,
                                uint64_t floor)
{
    const struct family family = *source->family;
    bool found = false;
    for (; count--; at += family.size) {
        if (RARELY(family.timestamp(at) < floor)) {
            family.decode(source, at);
            found = true;
        }
    }
    return found;
}

static void decode_all(struct source *source, const uint8_t *at, size_t count)
{
    const struct family family = *source->family;
    for (; count--; at += family.size)
        family.decode(source, at);
}

static void survey_records(struct source *source, struct slice_reader *reader)
{
    const struct family *const family = source->family;
    struct source_progress *const progress = source->progress = xcalloc(1, sizeof *progress);
    struct chunk chunk = {.floor = 1};
    const uint8_t *records = NULL;
    for (size_t count; (count = slice_reader_next(reader, &records));) {
        /* Nothing is known before the first chunk, so all its records count as late. */
        if (!family->timestamp || !progress->chunk_count)
            decode_all(source, records, count);
        else
            chunk.has_late_records = decode_late_records(source, records, count, chunk.floor);
        if (family->timestamp) {
            *APPEND(progress->chunks, progress->chunk_count) = chunk;
            chunk.floor = MAX(chunk.floor, typical_timestamp(family, records, count));
        }
    }
}

static void survey_chunks(struct source *source, struct slice_reader *reader)
{
    struct source_progress *const progress = source->progress = xcalloc(1, sizeof *progress);
    const uint8_t *records = NULL;
    for (size_t count; (count = slice_reader_next(reader, &records));)
        *APPEND(progress->chunks, progress->chunk_count) =
            (struct chunk){.floor = source->family->survey_chunk(source, records, count)};
    for (size_t i = progress->chunk_count; i-- > 1;)
        progress->chunks[i - 1].floor =
            MIN(progress->chunks[i - 1].floor, progress->chunks[i].floor);
}

static void find_next_time(struct source *source)
{
    struct source_progress *const progress = source->progress;
    progress->next_ns = INT64_MAX;
    if (progress->next_chunk < progress->chunk_count)
        progress->next_ns = source_time(source, progress->chunks[progress->next_chunk].floor);
    else
        slice_reader_close(&progress->reader);
}

static void survey(struct source *source)
{
    const struct family *const family = source->family;
    if (family->start && !family->start(source))
        return;
    struct slice_reader reader;
    slice_reader_open(&reader, source, true);
    if (family->read) {
        struct input input;
        slice_reader_as_input(&reader, &input);
        family->read(source, &input);
        input_close(&input);
    } else if (family->decode_chunk) {
        survey_chunks(source, &reader);
        slice_reader_open(&source->progress->reader, source, false);
        find_next_time(source);
    } else if (family->decode) {
        survey_records(source, &reader);
        slice_reader_open(&source->progress->reader, source, false);
        const uint8_t *decoded = NULL;
        if (source->progress->chunk_count > 1)
            slice_reader_next(&source->progress->reader, &decoded);
        source->progress->next_chunk = 1;
        find_next_time(source);
    }
    slice_reader_close(&reader);
    if (family->finish)
        family->finish(source);
}

/* Returns the number of bytes that it processed. */
static int64_t advance(struct source *source)
{
    const struct family *const family = source->family;
    struct source_progress *const progress = source->progress;
    const struct chunk chunk = progress->chunks[progress->next_chunk++];
    const uint8_t *records = NULL;
    const size_t count = slice_reader_next(&progress->reader, &records);
    const size_t size = count * family->size;
    if (family->decode_chunk) {
        family->decode_chunk(source, records, count);
    } else if (chunk.has_late_records) {
        for (size_t at = 0; at < size; at += family->size) {
            if (family->timestamp(records + at) >= chunk.floor)
                family->decode(source, records + at);
        }
    } else {
        decode_all(source, records, count);
    }
    find_next_time(source);
    return (int64_t)size;
}

/* The source that is furthest behind, or null when all are done. */
static struct source *earliest_source(const struct decoder *decoder)
{
    struct source *found = NULL;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < decoder->source_count; i++) {
        struct source *const source = decoder->sources[i];
        if (source->progress && source->progress->next_ns < least) {
            least = source->progress->next_ns;
            found = source;
        }
    }
    return found;
}

static bool is_wanted(const struct decode_options *options, const struct family *family)
{
    return !words_contain(&options->skip, family->name) &&
           (!options->only.count || family->is_needed ||
            words_contain(&options->only, family->name));
}

/* Returns the total size of the sources that are read. */
static int64_t survey_all(struct decoder *decoder)
{
    int64_t total = 0;
    for (const struct family *const *family = families; *family; family++) {
        for (size_t i = 0; i < decoder->source_count && !failed(); i++) {
            struct source *const source = decoder->sources[i];
            if (source->family == *family && is_wanted(decoder->options, *family)) {
                survey(source);
                total += source_size(source);
            }
        }
    }
    for (const struct family *const *family = families; *family; family++) {
        if ((*family)->conclude)
            (*family)->conclude(decoder);
    }
    return total;
}

void decoder_rate_links(const struct decoder *decoder, struct device *device)
{
    const struct link_rates rates =
        chip_link_rates_of_export(decoder->capture.product, decoder->export_clues);
    device->hccs_gbps = rates.hccs;
    device->pcie_gbps = rates.pcie;
    device->rdma_gbps = rates.rdma;
}

void decoder_announce(struct decoder *decoder)
{
    labels_put_capture(&decoder->options->labels, decoder->writer, &decoder->capture);
    for (size_t i = 0; i < decoder->job.group_count; i++)
        writer_put(decoder->writer, &decoder->job.groups[i]->head);
}

static void announce(struct decoder *decoder)
{
    if (decoder->is_announced)
        return;
    decoder->is_announced = true;
    const struct source *const first = earliest_source(decoder);
    int64_t first_ns = reorder_earliest(decoder->reorder);
    first_ns = first ? MIN(first_ns, first->progress->next_ns) : first_ns;
    decoder->capture.first_ns = first_ns == INT64_MAX ? ABSENT : first_ns;
    if (decoder->chip) {
        decoder->capture.chip = decoder->chip->platform;
        decoder->capture.product = text_of(decoder->chip->product);
        const bool is_native = decoder->chip->traits & CHIP_NATIVE_EXPORT;
        if (!decoder->capture.exporter)
            decoder->capture.exporter = is_native ? TEXT("native") : TEXT("python");
    }
    decoder_announce(decoder);
    for (size_t i = 0; i < decoder->side_count; i++) {
        struct side *const side = decoder->sides[i];
        if (side->clock.denominator)
            side->device.own_clock_ns =
                clock_span_ns(&side->clock, side->clock.anchor_ticks) - side->clock.anchor_ns;
        if (side->type == ON_DEVICE)
            writer_put(decoder->writer, &side->device.head);
    }
}

void decoder_release(struct decoder *decoder, int64_t time_ns)
{
    decoder->unreleased = 0;
    /* The capture states its earliest time. */
    if (!decoder->is_announced && reorder_earliest(decoder->reorder) >= time_ns)
        return;
    announce(decoder);
    reorder_release(decoder->reorder, decoder->writer, time_ns);
}

static void catch_up(struct decoder *decoder, int64_t time_ns)
{
    for (const struct family *const *family = families; *family; family++) {
        if ((*family)->catch_up)
            (*family)->catch_up(decoder, time_ns);
    }
}

void decoder_run(struct decoder *decoder)
{
    const int64_t total = survey_all(decoder);
    if (failed()) {
        catch_up(decoder, INT64_MAX); /* which frees what the families hold */
        return;
    }
    announce(decoder);
    for (size_t i = 0; i < decoder->side_count; i++) {
        if (decoder->sides[i]->info)
            folder_info_write(decoder->sides[i], decoder->writer);
    }
    int64_t done = 0;
    for (struct source *source; !failed() && (source = earliest_source(decoder));) {
        if (decoder->unreleased >= RELEASE_RECORDS) {
            catch_up(decoder, source->progress->next_ns);
            decoder->unreleased = 0;
            reorder_release(decoder->reorder, decoder->writer, source->progress->next_ns);
            if (decoder->options->progress)
                decoder->options->progress(text_or(decoder->capture.name, ""), done, total);
        }
        done += advance(source);
    }
    catch_up(decoder, INT64_MAX);
    for (size_t i = 0; i < decoder->source_count; i++)
        note_skipped(decoder->sources[i]);
    expected_files_check(decoder);
    decoder_sum_up_notes(decoder);
    reorder_release(decoder->reorder, decoder->writer, INT64_MAX);
}
