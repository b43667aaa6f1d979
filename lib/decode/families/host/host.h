/* The host's binary families share a header: magic, level, type, thread, and usually a time. */
#ifndef DECODE_FAMILIES_HOST_HOST_H
#define DECODE_FAMILIES_HOST_HOST_H

#include "decode/raw/family.h"

enum host_level {
    LEVEL_RUNTIME = 5000,
    LEVEL_COMMUNICATION = 5500,
    LEVEL_NODE = 10000,
    LEVEL_MODEL = 15000,
    LEVEL_ACL = 20000,
};

extern const struct number_name host_levels[];
extern const struct number_name op_task_types[];

/* Initializes a family whose records have `record_size` bytes and a time at byte 16. */
#define HOST_RECORDS(record_size)                                                                  \
    .sides = ON_HOST, .size = (record_size), .magic = HOST_MAGIC, .timestamp = timestamp_at_16

static inline uint32_t host_level(const uint8_t *record)
{
    return load_u16(record + 2);
}

static inline uint32_t host_type(const uint8_t *record)
{
    return load_u32(record + 4);
}

static inline uint32_t host_thread(const uint8_t *record)
{
    return load_u32(record + 8);
}

static inline int64_t host_time(const struct source *source, const uint8_t *record)
{
    return source_time(source, load_u64(record + 16));
}

static inline const struct text *host_string(const struct source *source, const uint8_t *hash)
{
    return decoder_string(source->decoder, load_u64(hash));
}

/* The low half is the block count. The high half is the other core's blocks per block. */
static inline void split_blocks(uint32_t coded, int64_t *blocks, int64_t *mix_blocks)
{
    *blocks = coded & 0xFFFF;
    *mix_blocks = *blocks * (coded >> 16);
}

enum { TENSOR_SIZE = 44 };

const struct text *tensor_dtype_name(uint32_t number);
const struct text *tensor_format_name(uint32_t number);

/* Formats `count` tensors into the six texts of `tensors`. */
void describe_tensors(const uint8_t *first, size_t count, struct tensors *tensors);

#endif
