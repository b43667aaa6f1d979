/* Compiler hints for the few loops and calls that every record goes through. */
#ifndef BASE_HINTS_H
#define BASE_HINTS_H

#include <stddef.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* Put it before a loop whose body is so short that counting would be much of its work. */
#if defined(__clang__) || __GNUC__ >= 8
#define UNROLLED _Pragma("GCC unroll 4")
#define FULLY_UNROLLED _Pragma("GCC unroll 32")
#else
#define UNROLLED
#define FULLY_UNROLLED
#endif

/* Starts loading memory that will be needed soon, and does not wait for it. */
ALWAYS_INLINE void prefetch(const void *bytes, size_t size)
{
    enum { LINE_SIZE = 64 };
    for (size_t at = 0; at < size; at += LINE_SIZE)
        __builtin_prefetch((const char *)bytes + at);
    __builtin_prefetch((const char *)bytes + size - 1);
}

#endif
