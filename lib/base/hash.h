/* Hashes for tables (not stable across releases) and the checksum of frames (stable). */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_word(uint64_t word)
{
    const __uint128_t product = (__uint128_t)(word ^ 0x2D358DCCAA6C78A5U) * 0x9E3779B97F4A7C15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t size);

/* CRC-32C. Pass 0, or an earlier result to continue it. */
uint32_t crc32c(uint32_t crc, const void *bytes, size_t size);

/* The same without processor support. It is public so that tests can compare the two. */
uint32_t crc32c_portable(uint32_t crc, const void *bytes, size_t size);

#endif
