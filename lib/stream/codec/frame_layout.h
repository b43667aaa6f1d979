/* What the code that writes and reads frames must agree on. */
#ifndef STREAM_CODEC_FRAME_LAYOUT_H
#define STREAM_CODEC_FRAME_LAYOUT_H

#include "base/bytes.h"
#include "base/hash.h"
#include "stream/codec/frame.h"

enum header_offset {
    AT_MAGIC = 0,
    AT_VERSION = 4,
    AT_NAME_SIZE = 5,
    AT_FLAGS = 6, /* none so far; a reader refuses those it does not know */
    AT_PAYLOAD_SIZE = 8,
    AT_COUNT = 12,
    AT_FIRST = 16,
    AT_LAST = 24,
    AT_FIRST_ITERATION = 32,
    AT_LAST_ITERATION = 40,
    AT_PAYLOAD_CRC = 48,
    AT_HEADER_CRC = 52,
};

/*
 * A column is the size of its name, its name, these bytes, and one code of `code size` bytes per
 * record. Code 0 is absent, and code n is base + n - 1. If there are no codes, every record has the
 * base.
 */
enum column_offset { AT_TYPE = 0, AT_CODE_SIZE = 1, AT_BASE = 2, COLUMN_FIXED_SIZE = 10 };

static inline uint32_t header_crc(const uint8_t *header)
{
    return crc32c(crc32c(0, header, AT_HEADER_CRC), header + FRAME_FIXED_SIZE,
                  header[AT_NAME_SIZE]);
}

/* Sets the size and the checksums of a frame whose other bytes are written. */
static inline void frame_seal(uint8_t *header, size_t payload_size)
{
    store_u32(header + AT_PAYLOAD_SIZE, (uint32_t)payload_size);
    store_u32(header + AT_PAYLOAD_CRC, crc32c(0, header + frame_header_size(header), payload_size));
    store_u32(header + AT_HEADER_CRC, header_crc(header));
}

extern const char FRAME_MALFORMED[];

/* This is delayed until a text is unpacked, because interning is the slowest part of parsing. */
void frame_read_strings(struct frame_parts *parts);

#endif
