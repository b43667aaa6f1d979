/*
 * The binary encoding: one frame holds up to ROWS_MAX records of one kind, column by column, and
 * needs nothing outside itself. profpipe-stream(5) gives the bytes. They are frozen: users store
 * streams, and every later release must read them.
 *
 * Decoding checks all input. Its functions return null, or what is wrong with the bytes.
 */
#ifndef STREAM_CODEC_FRAME_H
#define STREAM_CODEC_FRAME_H

#include "stream/values.h"

enum {
    STREAM_VERSION = 1,
    FRAME_MAGIC = 0x46505089, /* \x89 P P F */
    FRAME_FIXED_SIZE = 56,    /* the header, without the kind's name */
    FRAME_PAYLOAD_MAX = 16 << 20,
    /*
     * A packed frame is a zstd skippable frame with the header, then the full frame as a zstd
     * frame.
     */
    PACKED_MAGIC = 0x184D2A57,
    PACKED_PREFIX_SIZE = 12, /* magic, size of the skippable content, size of the zstd frame */
};

struct frame_header {
    struct kind *kind;
    uint32_t count;
    struct bounds bounds;
    size_t header_size, payload_size;
    uint32_t payload_crc;
};

/* The parts of a payload, not yet unpacked. They point into the payload. Free `strings`. */
struct frame_parts {
    struct kind *kind;
    uint32_t count, string_count, column_count;
    const uint8_t *unread_strings; /* null once they are in `strings`, as pointers to texts */
    struct buffer strings;
    struct frame_column {
        uint32_t slot;
        enum type type;
        size_t code_size;
        int64_t base;
        const uint8_t *codes;
    } columns[FIELDS_MAX];
};

/* Returns the size of a header, given its first FRAME_FIXED_SIZE bytes. */
size_t frame_header_size(const uint8_t *bytes);
const char *frame_read_header(const uint8_t *bytes, struct frame_header *header);
const char *frame_check_payload(const struct frame_header *header, const uint8_t *payload);

/* It also adds the frame's fields to its kind. */
const char *frame_take_apart(const struct frame_header *header, const uint8_t *payload,
                             struct frame_parts *parts);
const char *frame_decode(struct frame_parts *parts, struct rows *rows);

/* Unpacks one slot and no other. */
const char *frame_decode_field(struct frame_parts *parts, uint32_t slot, struct values *values);

/* Appends one frame with as many rows as fit, starting at `first`. Returns the number of rows. */
uint32_t frame_encode(const struct rows *rows, uint32_t first, struct buffer *out);

/*
 * Takes two valid frames with the same number of records. Fills the empty buffer with the first,
 * without the fields of `replaced`, and with those of the second. False if that is over a limit.
 */
bool frame_join(const uint8_t *frame, const uint8_t *added, const struct kind *replaced,
                struct buffer *out);

#endif
