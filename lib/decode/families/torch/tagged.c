#include "decode/families/torch/tagged.h"

#include "base/memory.h"

enum { RECORD_MAX = 16 << 20 };

const struct text *tagged_text(struct tagged_value value)
{
    return value.size ? text_intern(value.bytes, MIN(value.size, TEXT_MAX / 4)) : NULL;
}

bool tagged_is_due(struct source *source, uint64_t ticks)
{
    struct tagged_file *const file = source->state;
    if (file->sample_count < COUNT_OF(file->samples))
        file->samples[file->sample_count++] = ticks;
    if (!file->late_ticks || ticks < file->late_ticks || ticks >= TAGGED_TICKS_MAX)
        return !file->is_surveyed;
    file->least_ticks = MIN(file->least_ticks, ticks);
    return file->is_surveyed;
}

static void decode_record(struct source *source, const uint8_t *bytes, size_t size)
{
    struct tagged_file *const file = source->state;
    const struct tagged_format *const format = source->family->format;
    const struct tagged_value record = tagged_value_at(bytes);
    if (!format->decode(source, record) && !file->is_surveyed)
        decoder_damage(source->decoder, "bad_record",
                       (struct place){source_path(source), file->offset, record.size},
                       "a record is corrupt or comes from an unknown release, and was skipped");
    file->offset += (int64_t)size;
}

/* The size of the record that starts with these bytes, as far as they tell it. */
static size_t size_needed(const void *bytes, size_t count)
{
    const size_t size = count < TAGGED_HEAD_SIZE ? 0 : load_u32((const uint8_t *)bytes + 2);
    return TAGGED_HEAD_SIZE + size;
}

/* Returns the number of bytes that it used. */
static size_t continue_record(struct source *source, const uint8_t *bytes, size_t count)
{
    struct tagged_file *const file = source->state;
    struct buffer *const partial = &file->partial;
    const size_t used = MIN(size_needed(partial->bytes, partial->size) - partial->size, count);
    buffer_add(partial, bytes, used);
    const size_t size = size_needed(partial->bytes, partial->size);
    file->is_lost = size > RECORD_MAX;
    if (partial->size == size) {
        decode_record(source, (const uint8_t *)partial->bytes, size);
        partial->size = 0;
    }
    return used;
}

void tagged_decode(struct source *source, const uint8_t *bytes, size_t count)
{
    struct tagged_file *const file = source->state;
    file->least_ticks = TAGGED_TICKS_MAX;
    for (size_t used; count && !file->is_lost; bytes += used, count -= used) {
        used = size_needed(bytes, count);
        if (file->partial.size || used > count)
            used = continue_record(source, bytes, count);
        else
            decode_record(source, bytes, used);
    }
    if (file->sample_count == COUNT_OF(file->samples)) {
        file->late_ticks = MAX(file->late_ticks, median_of_three(file->samples));
        file->sample_count = 0;
    }
}

uint64_t tagged_survey(struct source *source, const uint8_t *bytes, size_t count)
{
    tagged_decode(source, bytes, count);
    return ((const struct tagged_file *)source->state)->least_ticks;
}

void tagged_finish(struct source *source)
{
    struct tagged_file *const file = source->state;
    if (file->partial.size)
        decoder_damage(source->decoder, "torn_record",
                       (struct place){source_path(source), file->offset, ABSENT}, "%s",
                       file->is_lost
                           ? "a record has an invalid length; the rest of the file is lost"
                           : "the file ends inside a record");
    tagged_free(file);
    *file = (struct tagged_file){.is_surveyed = true};
}

void tagged_read(struct source *source, struct input *input)
{
    for (size_t count; (count = input_fill(input, 1)) && input_bytes(input);
         input_consume(input, count))
        tagged_decode(source, input_bytes(input), count);
    tagged_finish(source);
}

void tagged_free(void *state)
{
    buffer_free(&((struct tagged_file *)state)->partial);
}
