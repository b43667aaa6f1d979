#include "base/hash.h"

#include "base/bytes.h"

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = size;
    for (; size >= 8; at += 8, size -= 8)
        hash = hash_word(hash ^ load_u64(at));
    uint64_t tail = 0;
    while (size)
        tail = tail << 8 | at[--size];
    return hash_word(hash ^ tail);
}

uint32_t crc32c_portable(uint32_t crc, const void *bytes, size_t size)
{
    static uint32_t table[256];
    if (!table[1]) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t entry = byte;
            for (int bit = 0; bit < 8; bit++)
                entry = entry >> 1 ^ (entry & 1 ? 0x82F63B78U : 0);
            table[byte] = entry;
        }
    }
    const uint8_t *const at = bytes;
    crc = ~crc;
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ at[i]) & 0xFF];
    return ~crc;
}

#if defined(__x86_64__)
#include <nmmintrin.h>
#define CRC_TARGET "sse4.2"
#define CRC_AVAILABLE __builtin_cpu_supports("sse4.2")
#define CRC_WORD _mm_crc32_u64
#define CRC_BYTE _mm_crc32_u8
#elif defined(__aarch64__) && defined(__linux__) && !defined(__clang__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define CRC_TARGET "+crc"
#define CRC_AVAILABLE (getauxval(AT_HWCAP) & HWCAP_CRC32)
#define CRC_WORD __crc32cd
#define CRC_BYTE __crc32cb
#endif

#ifdef CRC_TARGET
__attribute__((target(CRC_TARGET))) static uint32_t crc32c_native(uint32_t crc, const uint8_t *at,
                                                                  size_t size)
{
    crc = ~crc;
    for (; size >= 8; at += 8, size -= 8)
        crc = (uint32_t)CRC_WORD(crc, load_u64(at));
    for (; size; at++, size--)
        crc = CRC_BYTE(crc, *at);
    return ~crc;
}
#endif

uint32_t crc32c(uint32_t crc, const void *bytes, size_t size)
{
#ifdef CRC_TARGET
    if (CRC_AVAILABLE)
        return crc32c_native(crc, bytes, size);
#endif
    return crc32c_portable(crc, bytes, size);
}
