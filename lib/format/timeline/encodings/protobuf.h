/* Appends fields in the wire format of Protocol Buffers. */
#ifndef FORMAT_TIMELINE_ENCODINGS_PROTOBUF_H
#define FORMAT_TIMELINE_ENCODINGS_PROTOBUF_H

#include "base/buffer.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, VARINT_MAX = 10 };

ALWAYS_INLINE char *write_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

ALWAYS_INLINE size_t varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* The tag and the size of a field whose bytes follow. */
ALWAYS_INLINE char *write_proto_head(char *at, uint32_t field, size_t size)
{
    return write_varint(write_varint(at, field << 3 | WIRE_BYTES), size);
}

/* Each of these writes one field; the `write_` one needs room for two varints. */
ALWAYS_INLINE char *write_proto_int(char *at, uint32_t field, uint64_t value)
{
    return write_varint(write_varint(at, field << 3 | WIRE_VARINT), value);
}

ALWAYS_INLINE void proto_int(struct buffer *out, uint32_t field, uint64_t value)
{
    buffer_commit(out, write_proto_int(buffer_reserve(out, 2 * VARINT_MAX), field, value));
}

ALWAYS_INLINE void proto_double(struct buffer *out, uint32_t field, double value)
{
    char *const at = write_varint(buffer_reserve(out, 2 * VARINT_MAX), field << 3 | WIRE_FIXED64);
    buffer_commit(out, write_bytes(at, &value, sizeof value));
}

ALWAYS_INLINE void proto_bytes(struct buffer *out, uint32_t field, const void *bytes, size_t size)
{
    char *const at = write_varint(buffer_reserve(out, 2 * VARINT_MAX), field << 3 | WIRE_BYTES);
    buffer_commit(out, write_varint(at, size));
    buffer_add(out, bytes, size);
}

/* Starts a message in a field. Pass the result to proto_close() after the message's fields. */
ALWAYS_INLINE size_t proto_open(struct buffer *out, uint32_t field)
{
    buffer_commit(out, write_varint(buffer_reserve(out, VARINT_MAX), field << 3 | WIRE_BYTES) + 1);
    return out->size;
}

/* Most messages are short enough for the one byte of size that was left free. */
ALWAYS_INLINE void proto_close(struct buffer *out, size_t start)
{
    const size_t size = out->size - start;
    if (size >= 0x80) {
        char digits[VARINT_MAX];
        const size_t more = (size_t)(write_varint(digits, size) - digits) - 1;
        buffer_extend(out, more);
        memmove(out->bytes + start + more, out->bytes + start, size);
    }
    write_varint(out->bytes + start - 1, size);
}

#endif
