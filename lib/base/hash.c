#include "base/hash.h"

#include "base/bytes.h"
#include "base/hints.h"

#define POLYNOMIAL 0x82F63B78U

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = size;
    for (; size >= 8; at += 8, size -= 8)
        hash = hash_word(hash ^ load_u64(at));
    uint64_t tail = 0;
    if (size && at != bytes)
        tail = load_u64(at + size - 8) >> (64 - 8 * size);
    else if (size >= 4)
        tail = load_u32(at) | (uint64_t)load_u32(at + size - 4) << 8 * (size - 4);
    else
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
                entry = entry >> 1 ^ (entry & 1 ? POLYNOMIAL : 0);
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
#define CRC_STATE uint64_t
#define CRC_WORD _mm_crc32_u64
#define CRC_BYTE _mm_crc32_u8
#elif defined(__aarch64__) && defined(__linux__) && !defined(__clang__)
#include <arm_acle.h>
#include <sys/auxv.h>
#define CRC_TARGET "+crc"
#define CRC_AVAILABLE (getauxval(AT_HWCAP) & HWCAP_CRC32)
#define CRC_STATE uint32_t
#define CRC_WORD __crc32cd
#define CRC_BYTE __crc32cb
#endif

#ifdef CRC_TARGET
enum { LANE_SIZE = 2048 };

/* What a remainder becomes when LANE_SIZE zeros follow it: its product with x^(8 * LANE_SIZE). */
static uint32_t past_a_lane(uint32_t crc)
{
    static uint32_t by_nibble[8][16];
    if (!by_nibble[0][1]) {
        uint32_t power = 1U << 31;
        for (int degree = -8 * LANE_SIZE; degree < 32; degree++) {
            for (uint32_t nibble = 0; degree >= 0 && nibble < 16; nibble++)
                by_nibble[7 - degree / 4][nibble] ^= nibble & 8U >> degree % 4 ? power : 0;
            power = power >> 1 ^ (power & 1 ? POLYNOMIAL : 0);
        }
    }
    uint32_t product = 0;
    for (int i = 0; i < 8; i++)
        product ^= by_nibble[i][crc >> 4 * i & 15];
    return product;
}

/*
 * The instruction takes three cycles and can start in each, so three lanes run at a time.
 * In a pipeline from prof-decode to prof-csv, one lane takes 6% of the user CPU time, three take
 * 3%.
 */
__attribute__((target(CRC_TARGET))) static uint32_t crc32c_native(uint32_t crc, const uint8_t *at,
                                                                  size_t size)
{
    const size_t lane = LANE_SIZE;
    crc = ~crc;
    for (; size >= 3 * lane; at += 3 * lane, size -= 3 * lane) {
        CRC_STATE first = crc, second = 0, third = 0;
        UNROLLED
        for (size_t i = 0; i < lane; i += 8) {
            first = CRC_WORD(first, load_u64(at + i));
            second = CRC_WORD(second, load_u64(at + lane + i));
            third = CRC_WORD(third, load_u64(at + 2 * lane + i));
        }
        crc = past_a_lane(past_a_lane((uint32_t)first) ^ (uint32_t)second) ^ (uint32_t)third;
    }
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
