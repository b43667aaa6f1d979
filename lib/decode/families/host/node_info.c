/* What the framework says about an op while its node call is open. */
#include "base/memory.h"
#include "decode/families/host/host.h"

enum { CONTEXTS_MAX = 55 };

const struct number_name op_task_types[] = {
    {0, "AI_CORE"}, {1, "AI_CPU"},        {2, "AI_VECTOR_CORE"}, {3, "WRITE_BACK"},
    {4, "MIX_AIC"}, {5, "MIX_AIV"},       {6, "FFTS_PLUS"},      {7, "DSA_SQE"},
    {8, "DVPP"},    {9, "COMMUNICATION"}, {10, "FUSION"},        {11, "INVALID"},
    {0, NULL},
};

static struct op_info info_at(const struct source *source, const uint8_t *record)
{
    struct op_info info = op_info_blank;
    info.start_ns = host_time(source, record);
    info.thread = host_thread(record);
    return info;
}

static void decode_basics(struct source *source, const uint8_t *record)
{
    struct op_info info = info_at(source, record);
    info.name = host_string(source, record + 24);
    info.task_type = name_of(op_task_types, load_u32(record + 32));
    info.op_type = host_string(source, record + 36);
    split_blocks(load_u32(record + 44), &info.blocks, &info.mix_blocks);
    info.hf32 = load_u32(record + 48) != 0;
    info.op_state = source->unaging ? TEXT("static") : TEXT("dynamic");
    source_put(source, &info.head);
}

static void decode_attributes(struct source *source, const uint8_t *record)
{
    struct op_info info = info_at(source, record);
    info.attributes = host_string(source, record + 36);
    source_put(source, &info.head);
}

/* A node lists its contexts; a communication call gives a range. Both become runs. */
static void decode_contexts(struct source *source, const uint8_t *record)
{
    const uint8_t *const ids = record + 36;
    const size_t count = MIN(load_u32(record + 32), CONTEXTS_MAX);
    const bool is_range = host_level(record) == LEVEL_COMMUNICATION && count == 2;
    struct contexts run = contexts_blank;
    run.start_ns = host_time(source, record);
    run.thread = host_thread(record);
    run.level = name_of(host_levels, host_level(record));
    for (size_t i = 0; i < count;) {
        run.first = run.last = load_u32(ids + 4 * i++);
        while (i < count && (is_range || load_u32(ids + 4 * i) == run.last + 1))
            run.last = load_u32(ids + 4 * i++);
        source_put(source, &run.head);
    }
}

const struct family node_basic_info_family = {
    .name = "node_basic_info",
    .files = "compact.node_basic_info",
    HOST_RECORDS(64),
    .decode = decode_basics,
};

const struct family node_attr_info_family = {
    .name = "node_attr_info",
    .files = "compact.node_attr_info",
    HOST_RECORDS(64),
    .decode = decode_attributes,
};

const struct family context_id_info_family = {
    .name = "context_id_info",
    .files = "additional.context_id_info",
    HOST_RECORDS(256),
    .decode = decode_contexts,
};
