/* Data that the communication library reports in the same form on the host and on the AI CPU. */
#ifndef DECODE_FAMILIES_HOST_HCCL_H
#define DECODE_FAMILIES_HOST_HCCL_H

#include "decode/families/host/host.h"

extern const struct number_name hccl_dtypes[], hccl_links[], hccl_transports[], hccl_rdma_types[],
    hccl_reduce_ops[];

/* The numeric codes for the texts of a task. A code with all bits set means no value. */
struct hccl_codes {
    uint64_t notify_id;
    uint32_t data_type, link, transport, rdma_type;
};

void hccl_name_codes(struct comm_info *info, struct hccl_codes codes);

/* The hash of a group's name, as digits. */
const struct text *hccl_group_id(const uint8_t *hash);

/* Reads the description of an op, which is at byte 24 on both sides. */
struct comm_op_info hccl_op_at(const struct source *source, const uint8_t *record);

static inline int64_t hccl_number(const uint8_t *field)
{
    return load_u32(field) == UINT32_MAX ? ABSENT : load_u32(field);
}

static inline double hccl_real(const uint8_t *field)
{
    double value;
    memcpy(&value, field, sizeof value);
    return value;
}

/* Decodes a record of aicpu.data. Returns false if it is not a communication record. */
bool hccl_decode_aicpu(struct source *source, const uint8_t *record);

#endif
