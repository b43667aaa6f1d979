/* The host's two dictionaries, and its note on how the device codes ids. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/host.h"
#include "decode/slices.h"

/* For files that come without a dictionary. */
static const struct number_name usual_runtime_types[] = {
    {0, "KERNEL_AICORE"},
    {1, "KERNEL_AICPU"},
    {2, "EVENT_RECORD"},
    {3, "EVENT_WAIT"},
    {5, "MEMCPY_ASYNC"},
    {6, "MAINTENANCE"},
    {13, "MODEL_EXECUTE"},
    {14, "NOTIFY_WAIT"},
    {15, "NOTIFY_RECORD"},
    {26, "PROFILER_TRACE_EX"},
    {50, "STARS_COMMON"},
    {52, "FFTS_PLUS"},
    {64, "PROFILING_ENABLE"},
    {65, "PROFILING_DISABLE"},
    {66, "KERNEL_AIVEC"},
    {98, "FLIP_TASK"},
    {108, "KERNEL_MIX_AIC"},
    {109, "KERNEL_MIX_AIV"},
    {0, NULL},
};

static const struct text *decimal(uint64_t number)
{
    static struct buffer digits;
    digits.size = 0;
    put_uint(&digits, number);
    return text_of_buffer(&digits);
}

const struct text *decoder_string(struct decoder *decoder, uint64_t hash)
{
    if (!hash)
        return NULL;
    const struct text *const text = names_get(&decoder->strings, hash);
    return text ? text : decimal(hash);
}

const struct text *decoder_type_name(struct decoder *decoder, uint32_t level, uint32_t type)
{
    const struct text *const text = map_get(&decoder->types, map_pair(level, type));
    if (text)
        return text;
    if (level == LEVEL_RUNTIME && (!decoder->types.count || type == 6 || type == 98))
        return name_of(usual_runtime_types, type);
    return decimal(type);
}

/* Reads digits up to `stop`, and steps past it. */
static bool take_number(const char **at, const char *end, char stop, uint64_t *number)
{
    const char *const first = *at;
    for (*number = 0; *at < end && **at >= '0' && **at <= '9'; ++*at) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, (uint64_t)(**at - '0'), number))
            return false;
    }
    return *at > first && *at < end && *(*at)++ == stop;
}

static int64_t bytes_of_family(const struct source *source)
{
    const struct decoder *const decoder = source->decoder;
    int64_t bytes = 0;
    for (size_t i = 0; i < decoder->source_count; i++)
        bytes +=
            decoder->sources[i]->family == source->family ? source_size(decoder->sources[i]) : 0;
    return bytes;
}

static void read_entries(struct source *source, struct input *input, bool has_levels)
{
    struct decoder *const decoder = source->decoder;
    const int64_t bytes = bytes_of_family(source);
    for (size_t size; (size = input_line(input, TEXT_MAX / 4)); input_consume(input, size)) {
        const char *at = (const char *)input_bytes(input), *end = at + size;
        while (end > at && (end[-1] == '\n' || end[-1] == '\r' || !end[-1]))
            end--;
        uint64_t level = 0, key = 0;
        if (at == end)
            continue;
        if ((has_levels && !take_number(&at, end, '_', &level)) ||
            !take_number(&at, end, ':', &key))
            decoder_damage(decoder, "corrupt_line",
                           (struct place){input->name, input->offset, (int64_t)size},
                           "a line is no dictionary entry and was left out");
        else if (has_levels)
            map_put(&decoder->types, level << 32 | key, text_intern(at, (size_t)(end - at)));
        else
            names_put(&decoder->strings, key, text_intern(at, (size_t)(end - at)), bytes);
    }
}

static void read_strings(struct source *source, struct input *input)
{
    read_entries(source, input, false);
}

static void read_types(struct source *source, struct input *input)
{
    read_entries(source, input, true);
}

static void decode_id_coding(struct source *source, const uint8_t *record)
{
    source->decoder->expanded_ids = record[24] == 1;
}

const struct family hash_dic_family = {
    .name = "hash_dic",
    .files = "additional.hash_dic|Framework.hash_dic",
    .sides = ON_HOST | ON_DEVICE,
    .is_needed = true,
    .read = read_strings,
};

const struct family type_info_dic_family = {
    .name = "type_info_dic",
    .files = "additional.type_info_dic",
    .sides = ON_HOST,
    .is_needed = true,
    .read = read_types,
};

const struct family expand_stream_spec_family = {
    .name = "expand_stream_spec",
    .files = "compact.expand_stream_spec",
    .sides = ON_HOST,
    .is_needed = true,
    .size = 64,
    .magic = HOST_MAGIC,
    .decode = decode_id_coding,
};
