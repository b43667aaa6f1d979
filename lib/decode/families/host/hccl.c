/* What the communication library says on the host about its ops, their tasks and its streams. */
#include "decode/families/host/hccl.h"

#include "base/memory.h"

enum { GROUP_STREAMS_MAX = 8 };

// clang-format off
#define UNSET {255, "RESERVED"}, {UINT32_MAX, "INVALID_TYPE"}, {0, NULL}
const struct number_name hccl_dtypes[] = {
    {0, "INT8"}, {1, "INT16"}, {2, "INT32"}, {3, "FP16"}, {4, "FP32"}, {5, "INT64"}, {6, "UINT64"},
    {7, "UINT8"}, {8, "UINT16"}, {9, "UINT32"}, {10, "FP64"}, {11, "BFP16"}, {12, "INT128"},
    {14, "HIF8"}, {15, "FP8E4M3"}, {16, "FP8E5M2"}, {17, "FP8E8M0"}, UNSET,
};
const struct number_name hccl_links[] = {
    {0, "ON_CHIP"}, {1, "HCCS"}, {2, "PCIE"}, {3, "ROCE"}, {4, "SIO"}, {5, "HCCS_SW"},
    {6, "STANDARD_ROCE"}, {7, "UB"}, {8, "UBoE"}, UNSET,
};
const struct number_name hccl_transports[] = {
    {0, "SDMA"}, {1, "RDMA"}, {2, "LOCAL"}, {3, "UB"}, {4, "ROCE"}, UNSET,
};
const struct number_name hccl_rdma_types[] = {
    {0, "RDMA_SEND_NOTIFY"}, {1, "RDMA_SEND_PAYLOAD"}, UNSET,
};
const struct number_name hccl_reduce_ops[] = {
    {0, "SUM"}, {1, "MUL"}, {2, "MAX"}, {3, "MIN"}, UNSET,
};
// clang-format on

static const struct text *digits_of(uint64_t number)
{
    static struct buffer digits;
    digits.size = 0;
    put_uint(&digits, number);
    return text_of_buffer(&digits);
}

const struct text *hccl_group_id(const uint8_t *hash)
{
    return digits_of(load_u64(hash));
}

void hccl_name_codes(struct comm_info *info, struct hccl_codes codes)
{
    info->notify_id = codes.notify_id == UINT64_MAX ? NULL : digits_of(codes.notify_id);
    info->data_type = name_of(hccl_dtypes, codes.data_type);
    info->link = name_of(hccl_links, codes.link);
    info->transport = name_of(hccl_transports, codes.transport);
    info->rdma_type = name_of(hccl_rdma_types, codes.rdma_type);
}

struct comm_op_info hccl_op_at(const struct source *source, const uint8_t *record)
{
    struct comm_op_info info = comm_op_info_blank;
    info.start_ns = host_time(source, record);
    info.thread = host_thread(record);
    info.relay = record[24] & 1;
    info.retry = record[24] >> 1 & 1;
    info.data_type = name_of(hccl_dtypes, record[25]);
    info.algorithm = host_string(source, record + 26);
    info.count = load_i64(record + 34);
    info.group = host_string(source, record + 42);
    info.group_id = hccl_group_id(record + 42);
    return info;
}

static void decode_op(struct source *source, const uint8_t *record)
{
    const struct comm_op_info info = hccl_op_at(source, record);
    source_put(source, &info.head);
}

static void decode_task(struct source *source, const uint8_t *record)
{
    struct comm_info info = comm_info_blank;
    info.start_ns = host_time(source, record);
    info.thread = host_thread(record);
    info.name = host_string(source, record + 24);
    info.group = host_string(source, record + 40);
    info.group_id = hccl_group_id(record + 40);
    info.src = hccl_number(record + 48);
    info.dst = hccl_number(record + 52);
    info.ranks = hccl_number(record + 56);
    info.plane = hccl_number(record + 64);
    info.context = hccl_number(record + 68);
    info.estimated_us = hccl_real(record + 88);
    info.size_bytes = load_i64(record + 112);
    hccl_name_codes(&info, (struct hccl_codes){load_u64(record + 72), load_u32(record + 124),
                                               load_u32(record + 128), load_u32(record + 132),
                                               load_u32(record + 136)});
    source_put(source, &info.head);
}

static void decode_streams(struct source *source, const uint8_t *record)
{
    struct comm_stream stream = comm_stream_blank;
    stream.start_ns = host_time(source, record);
    stream.group = host_string(source, record + 24);
    stream.group_id = hccl_group_id(record + 24);
    stream.ranks = hccl_number(record + 32);
    for (size_t i = 0; i <= MIN(load_u32(record + 48), GROUP_STREAMS_MAX); i++) {
        stream.for_kernels = i == 0;
        stream.stream = load_u32(i == 0 ? record + 44 : record + 48 + 4 * i);
        source_put(source, &stream.head);
    }
}

const struct family hccl_op_info_family = {
    .name = "hccl_op_info",
    .files = "compact.hccl_op_info",
    HOST_RECORDS(64),
    .decode = decode_op,
};

const struct family hccl_info_family = {
    .name = "hccl_info",
    .files = "additional.hccl_info",
    HOST_RECORDS(256),
    .decode = decode_task,
};

const struct family mc2_comm_info_family = {
    .name = "mc2_comm_info",
    .files = "additional.mc2_comm_info",
    HOST_RECORDS(256),
    .decode = decode_streams,
};
