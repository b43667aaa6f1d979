/* What the host says about models and ACL graphs while it loads or records them. */
#include "base/memory.h"
#include "decode/families/host/host.h"
#include "decode/families/host/twins.h"
#include "decode/raw/sized.h"

enum { RECORD_SIZE = 256, HEADER_SIZE = 24, AT_TENSORS = 88 };

static int64_t id_or_absent(uint32_t id)
{
    return id == UINT32_MAX ? ABSENT : id;
}

static void decode_model(struct source *source, const uint8_t *record)
{
    struct graph_id model = graph_id_blank;
    model.name = host_string(source, record + 24);
    model.graph = id_or_absent(load_u32(record + 32));
    model.model = id_or_absent(load_u32(record + 36));
    source_put(source, &model.head);
}

static const struct text *original_ops(const struct source *source, const uint8_t *record)
{
    enum { OPS_MAX = 8 };
    struct buffer list = {0};
    for (size_t i = 0; i < MIN(load_u32(record + 32), OPS_MAX); i++) {
        const struct text *const name = host_string(source, record + 76 + 8 * i);
        if (name)
            buffer_format(&list, "%s%.*s", list.size ? ";" : "", TEXT_MAX / OPS_MAX / 2,
                          name->bytes);
    }
    const struct text *const text = list.size ? text_of_buffer(&list) : NULL;
    buffer_free(&list);
    return text;
}

static void decode_fusion(struct source *source, const uint8_t *record)
{
    struct fusion_op op = fusion_op_blank;
    op.start_ns = host_time(source, record);
    op.thread = host_thread(record);
    op.name = host_string(source, record + 24);
    op.original_ops = original_ops(source, record);
    op.input_bytes = load_i64(record + 36);
    op.output_bytes = load_i64(record + 44);
    op.weight_bytes = load_i64(record + 52);
    op.workspace_bytes = load_i64(record + 60);
    op.total_bytes = load_i64(record + 68);
    source_put(source, &op.head);
}

static void decode_parts(struct source *source, const uint8_t *record)
{
    enum { PARTS_MAX = (RECORD_SIZE - 32) / 4 };
    struct stream_part part = stream_part_blank;
    part.logical_stream = load_u32(record + 24);
    for (size_t i = 0; i < MIN(load_u32(record + 28), PARTS_MAX); i++) {
        part.stream = load_u32(record + 32 + 4 * i);
        source_put(source, &part.head);
    }
}

static void put_graph_stream(struct source *source, const uint8_t *record, bool is_destroyed,
                             struct graph_stream graph)
{
    graph.head = graph_stream_blank.head;
    graph.start_ns = host_time(source, record);
    if (is_destroyed)
        graph.stream = graph.original_stream = ABSENT;
    source_put(source, &graph.head);
}

static void decode_stream(struct source *source, const uint8_t *record)
{
    put_graph_stream(source, record, load_u16(record + 24) != 0,
                     (struct graph_stream){.stream = load_u16(record + 26),
                                           .original_stream = load_u16(record + 28),
                                           .model = load_u16(record + 30),
                                           .device = load_u16(record + 32)});
}

static void decode_stream_v2(struct source *source, const uint8_t *record)
{
    put_graph_stream(source, record, record[26] != 0,
                     (struct graph_stream){.device = load_u16(record + 24),
                                           .stream = load_u32(record + 28),
                                           .original_stream = load_u32(record + 32),
                                           .model = load_u32(record + 36)});
}

static uint64_t hash_stream(const uint8_t *record)
{
    const uint16_t ids[] = {load_u16(record + 32), load_u16(record + 26), load_u16(record + 30)};
    return hash_bytes(ids, sizeof ids);
}

static uint64_t hash_stream_v2(const uint8_t *record)
{
    const uint16_t ids[] = {load_u16(record + 24), load_u16(record + 28), load_u16(record + 36)};
    return hash_bytes(ids, sizeof ids);
}

static void decode_op(struct source *source, const uint8_t *record, size_t size)
{
    struct graph_op op = graph_op_blank;
    op.start_ns = host_time(source, record);
    op.model = id_or_absent(load_u32(record + 24));
    op.device = load_u32(record + 28);
    op.stream = load_u32(record + 32);
    op.task = load_u32(record + 36);
    if (source->decoder->chip->traits & CHIP_SHORT_IDS)
        op.task &= UINT16_MAX;
    op.task_type = name_of(op_task_types, load_u32(record + 40));
    split_blocks(load_u32(record + 44), &op.blocks, &op.mix_blocks);
    op.name = host_string(source, record + 48);
    op.op_type = host_string(source, record + 56);
    op.attributes = host_string(source, record + 64);
    op.hf32 = load_u32(record + 80) != 0;
    op.op_state = source->unaging ? TEXT("static") : TEXT("dynamic");

    struct tensors tensors = tensors_blank;
    describe_tensors(record + AT_TENSORS,
                     MIN(load_u32(record + 84), (size - AT_TENSORS) / TENSOR_SIZE), &tensors);
    op.input_shapes = tensors.input_shapes;
    op.input_dtypes = tensors.input_dtypes;
    op.input_formats = tensors.input_formats;
    op.output_shapes = tensors.output_shapes;
    op.output_dtypes = tensors.output_dtypes;
    op.output_formats = tensors.output_formats;
    source_put(source, &op.head);
}

static void decode_fixed_op(struct source *source, const uint8_t *record)
{
    decode_op(source, record, RECORD_SIZE);
}

static size_t measure_op(const uint8_t *header)
{
    enum { SIZE_LIMIT = AT_TENSORS + 4096 * TENSOR_SIZE };
    const size_t size = HEADER_SIZE + (size_t)load_u32(header + 12);
    return load_u16(header) == HOST_MAGIC && size >= AT_TENSORS && size <= SIZE_LIMIT ? size : 0;
}

/* These two have no timestamp, so that they come before the first launch. */
const struct family graph_id_map_family = {
    .name = "graph_id_map",
    .files = "additional.graph_id_map",
    .sides = ON_HOST,
    .size = RECORD_SIZE,
    .magic = HOST_MAGIC,
    .decode = decode_model,
};

const struct family logic_stream_info_family = {
    .name = "logic_stream_info",
    .files = "additional.logic_stream_info",
    .sides = ON_HOST,
    .size = RECORD_SIZE,
    .magic = HOST_MAGIC,
    .decode = decode_parts,
};

const struct family fusion_op_info_family = {
    .name = "fusion_op_info",
    .files = "additional.fusion_op_info",
    HOST_RECORDS(RECORD_SIZE),
    .decode = decode_fusion,
};

const struct family capture_stream_info_family = {
    .name = "capture_stream_info",
    .files = "compact.capture_stream_info",
    HOST_RECORDS(64),
    .decode = decode_stream,
};

const struct family capture_stream_info_v2_family = {
    .name = "capture_stream_info_v2",
    .files = "compact.capture_stream_info_v2",
    V2_RECORDS(&capture_stream_info_family, hash_stream, hash_stream_v2, decode_stream_v2),
};

const struct family capture_op_info_family = {
    .name = "capture_op_info",
    .files = "additional.capture_op_info",
    HOST_RECORDS(RECORD_SIZE),
    .decode = decode_fixed_op,
};

const struct family variable_op_info_family = {
    .name = "variable_op_info",
    .files = "variable.capture_op_info",
    .sides = ON_HOST,
    .format = &(const struct sized_format){HEADER_SIZE, measure_op, decode_op},
    .read = read_sized_records,
};
