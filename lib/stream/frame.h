/*
 * The binary encoding: one frame holds up to ROWS_MAX records of one kind, column by column,
 * and needs nothing outside itself. profpipe-stream(5) gives the bytes. They are frozen: users
 * store streams, and every later release must read them.
 *
 * Decoding trusts nothing. Its functions return null, or what is wrong with the bytes.
 */
#ifndef STREAM_FRAME_H
#define STREAM_FRAME_H

#include "stream/rows.h"

enum {
    STREAM_VERSION = 1,
    FRAME_MAGIC = 0x46505089, /* \x89 P P F */
    FRAME_FIXED_SIZE = 56,    /* the header, without the kind's name */
    FRAME_PAYLOAD_MAX = 16 << 20,
    /* A packed frame is a zstd skippable frame with the header, then the whole as a zstd frame. */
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

/* The size of the header whose first FRAME_FIXED_SIZE bytes these are. */
size_t frame_header_size(const uint8_t *bytes);
const char *frame_read_header(const uint8_t *bytes, struct frame_header *header);
const char *frame_check_payload(const struct frame_header *header, const uint8_t *payload);
const char *frame_decode(const struct frame_header *header, const uint8_t *payload,
                         struct rows *rows);

/* One record with the fields that all have alike; or none, if one of the chosen may differ. */
const char *frame_decode_common(const struct frame_header *header, const uint8_t *payload,
                                struct field_choice choice, struct rows *rows);

/* Appends one frame with as many of the rows from `first` on as fit, and returns how many. */
uint32_t frame_encode(const struct rows *rows, uint32_t first, struct buffer *out);

#endif
