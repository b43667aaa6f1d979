/*
 * libarchive passes over gzip's checksum, so changed bytes would go unnoticed; this checks it.
 * It does not tell where a member ends either, so data of several members stays unchecked.
 */
#ifndef DECODE_FILES_GZIP_CHECK_H
#define DECODE_FILES_GZIP_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* Starts zeroed. */
struct gzip_check {
    struct buffer recent; /* the last packed block, and a little from before it */
    int64_t packed_size;
    bool has_several_members;
    uint32_t crc, plain_size;
};

void gzip_check_packed(struct gzip_check *check, const uint8_t *bytes, size_t size);
void gzip_check_plain(struct gzip_check *check, const uint8_t *bytes, size_t size);

/* After all the data, which ended at that packed offset. */
bool gzip_check_fails(const struct gzip_check *check, int64_t end);
void gzip_check_free(struct gzip_check *check);

#endif
