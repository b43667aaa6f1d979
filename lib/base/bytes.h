/* Little-endian integers at any alignment. Both supported architectures are little-endian. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "profpipe needs a little-endian host");

#define DEFINE_ACCESS(name, type)                                                                  \
    static inline type load_##name(const void *from)                                               \
    {                                                                                              \
        type value;                                                                                \
        memcpy(&value, from, sizeof value);                                                        \
        return value;                                                                              \
    }                                                                                              \
    static inline void store_##name(void *to, type value)                                          \
    {                                                                                              \
        memcpy(to, &value, sizeof value);                                                          \
    }

DEFINE_ACCESS(u8, uint8_t)
DEFINE_ACCESS(u16, uint16_t)
DEFINE_ACCESS(u32, uint32_t)
DEFINE_ACCESS(u64, uint64_t)
DEFINE_ACCESS(i64, int64_t)
DEFINE_ACCESS(f64, double)

#undef DEFINE_ACCESS

#endif
