/* The host's two dictionaries, and its note on how the device codes ids. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/host/dictionary_lines.h"
#include "decode/families/host/host.h"
#include "decode/raw/slices.h"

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

static void read_string_run(struct source *source, struct input *input)
{
    for (struct dictionary_entry entry; dictionary_next(source, input, false, &entry);)
        names_put(&source->decoder->strings, entry.key, entry.text);
}

static void read_type_run(struct source *source, struct input *input)
{
    for (struct dictionary_entry entry; dictionary_next(source, input, true, &entry);)
        map_put(&source->decoder->types, entry.level << 32 | entry.key, entry.text);
}

static void read_strings(struct source *source, struct input *input)
{
    read_by_runs(source, input, read_string_run);
}

static void read_types(struct source *source, struct input *input)
{
    read_by_runs(source, input, read_type_run);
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
