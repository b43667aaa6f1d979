/* The Framework tables from late 2021 on: records of 256 bytes. */
#include "base/memory.h"
#include "decode/families/host/host.h"
#include "decode/families/job/entries.h"
#include "decode/families/job/op_table.h"

enum { RECORD_SIZE = 256, TENSORS_MAX = 5, AT_COUNT = 24, AT_TENSORS = 28 };

static uint64_t key_of(const struct op_desc *desc, uint64_t iteration)
{
    return hash_word(hash_word(map_pair(desc->stream, desc->task)) ^
                     map_pair(desc->model, (int64_t)iteration));
}

/*
 * A flag, and then the text or its key in hash_dic. For a long time MindSpore inverted the flag, so
 * it is trusted only if the dictionary does not contradict it.
 */
static const struct text *name_at(struct decoder *decoder, const uint8_t *flag, size_t room)
{
    const uint8_t *const bytes = flag + 8;
    const struct text *const known = names_get(&decoder->strings, load_u64(bytes));
    const size_t length = strnlen((const char *)bytes, room);
    if (known)
        return known;
    if (*flag || length > 8)
        return length ? text_intern(bytes, length) : NULL;
    return decoder_string(decoder, load_u64(bytes));
}

static void add_task(void *context, const uint8_t *record)
{
    struct op_table *const table = context;
    struct op_desc desc = op_desc_blank;
    desc.task_type = name_of(op_task_types, load_u32(record + 4));
    desc.name = name_at(table->source->decoder, record + 8, 120);
    desc.op_type = name_at(table->source->decoder, record + 136, 56);
    desc.op_state = load_u32(record + 216) ? TEXT("dynamic") : TEXT("static");
    desc.blocks = load_u32(record + 220);
    desc.model = load_u32(record + 224);
    desc.stream = load_u32(record + 228);
    desc.task = load_u32(record + 232);
    op_table_add_task(table, key_of(&desc, load_u64(record + 200)), &desc);
}

void op_table_read_task_records(struct op_table *table)
{
    each_host_record(table->source, RECORD_SIZE, true, add_task, table);
}

/* MindSpore has its own numbers for types and formats. Later it added this to distinguish them. */
enum { MINDSPORE_OFFSET = 200, MINDSPORE_INT16 = 33, MINDSPORE_LAST = 46 };

struct tensor_reader {
    struct op_table *table;
    bool lacks_offset;
};

static size_t tensor_count(const uint8_t *record)
{
    return MIN(load_u32(record + AT_COUNT), TENSORS_MAX);
}

static void look_at_types(void *context, const uint8_t *record)
{
    struct tensor_reader *const reader = context;
    for (size_t i = 0; i < tensor_count(record); i++) {
        const uint32_t type = load_u32(record + AT_TENSORS + i * TENSOR_SIZE + 8);
        reader->lacks_offset |= type >= MINDSPORE_INT16 && type <= MINDSPORE_LAST;
    }
}

static void add_tensors(void *context, const uint8_t *record)
{
    const struct tensor_reader *const reader = context;
    uint8_t entries[TENSORS_MAX * TENSOR_SIZE];
    memcpy(entries, record + AT_TENSORS, sizeof entries);
    for (size_t at = 0; reader->lacks_offset && at < sizeof entries; at += TENSOR_SIZE) {
        store_u32(entries + at + 4, load_u32(entries + at + 4) + MINDSPORE_OFFSET);
        store_u32(entries + at + 8, load_u32(entries + at + 8) + MINDSPORE_OFFSET);
    }
    struct tensors tensors = tensors_blank;
    describe_tensors(entries, tensor_count(record), &tensors);
    struct op_desc desc = op_desc_blank;
    desc.model = load_u32(record + 4);
    desc.stream = load_u32(record + 16);
    desc.task = load_u32(record + 20);
    desc.input_shapes = tensors.input_shapes;
    desc.input_dtypes = tensors.input_dtypes;
    desc.input_formats = tensors.input_formats;
    desc.output_shapes = tensors.output_shapes;
    desc.output_dtypes = tensors.output_dtypes;
    desc.output_formats = tensors.output_formats;
    op_table_add_details(reader->table, key_of(&desc, load_u64(record + 8)), &desc, true);
}

void op_table_read_tensors(struct op_table *table)
{
    struct tensor_reader reader = {.table = table};
    each_host_record(table->source, RECORD_SIZE, false, look_at_types, &reader);
    each_host_record(table->source, RECORD_SIZE, true, add_tensors, &reader);
}
