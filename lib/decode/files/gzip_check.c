#include "decode/files/gzip_check.h"

#include "base/bytes.h"
#include "base/memory.h"

enum { HEADER_SIZE = 10, TRAILER_SIZE = 8, OVERLAP = 64 };

static bool has_header(const char *at, const char *end)
{
    for (; (at = memmem(at, (size_t)(end - at), "\x1F\x8B\x08", 3)); at++) {
        /* Reserved flags are clear, and the hint about the level is 0, 2 or 4. */
        if (end - at >= HEADER_SIZE && !(at[3] & 0xE0) && !(at[8] & ~6))
            return true;
    }
    return false;
}

void gzip_check_packed(struct gzip_check *check, const uint8_t *bytes, size_t size)
{
    struct buffer *const recent = &check->recent;
    if (!size)
        return;
    if (recent->size > OVERLAP) {
        memmove(recent->bytes, recent->bytes + recent->size - OVERLAP, OVERLAP);
        recent->size = OVERLAP;
    }
    buffer_add(recent, bytes, size);
    check->packed_size += (int64_t)size;
    const bool holds_start = check->packed_size == (int64_t)recent->size;
    check->has_several_members |=
        has_header(recent->bytes + holds_start, recent->bytes + recent->size);
}

/* CRC-32, eight bytes at a step: table n gives a byte's effect n bytes later. */
void gzip_check_plain(struct gzip_check *check, const uint8_t *bytes, size_t size)
{
    static uint32_t tables[8][256];
    if (!tables[0][1]) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            for (uint32_t bit = 0, entry = byte; bit < 64; bit++)
                tables[bit / 8][byte] = entry = entry >> 1 ^ (entry & 1 ? 0xEDB88320U : 0);
        }
    }
    check->plain_size += (uint32_t)size;
    uint32_t crc = ~check->crc;
    for (; size >= 8; bytes += 8, size -= 8) {
        const uint64_t word = load_u64(bytes) ^ crc;
        crc = tables[7][word & 0xFF] ^ tables[6][word >> 8 & 0xFF] ^ tables[5][word >> 16 & 0xFF] ^
              tables[4][word >> 24 & 0xFF] ^ tables[3][word >> 32 & 0xFF] ^
              tables[2][word >> 40 & 0xFF] ^ tables[1][word >> 48 & 0xFF] ^ tables[0][word >> 56];
    }
    for (; size; bytes++, size--)
        crc = crc >> 8 ^ tables[0][(crc ^ *bytes) & 0xFF];
    check->crc = ~crc;
}

bool gzip_check_fails(const struct gzip_check *check, int64_t end)
{
    const int64_t at = (int64_t)check->recent.size - (check->packed_size - end) - TRAILER_SIZE;
    if (at < 0 || end > check->packed_size)
        return false;
    const char *const trailer = check->recent.bytes + at;
    if (load_u32(trailer + 4) != check->plain_size)
        return !check->has_several_members;
    return load_u32(trailer) != check->crc;
}

void gzip_check_free(struct gzip_check *check)
{
    buffer_free(&check->recent);
}
