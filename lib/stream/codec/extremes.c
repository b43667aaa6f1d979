#include "stream/codec/extremes.h"

#include "base/memory.h"

enum { VECTOR_SLOTS = 4 };

typedef int64_t words __attribute__((vector_size(8 * VECTOR_SLOTS)));
typedef uint64_t unsigned_words __attribute__((vector_size(8 * VECTOR_SLOTS)));

#ifdef __x86_64__
/* Older x86 has no vector comparison of 64-bit integers. Arm always has. */
#define VECTORIZED_TARGET __attribute__((target("avx2")))
#define VECTORIZED_IS_AVAILABLE __builtin_cpu_supports("avx2")
#else
#define VECTORIZED_TARGET
#define VECTORIZED_IS_AVAILABLE true
#endif

#define CHOOSE(mask, a, b) (((a) & (mask)) | ((b) & ~(mask)))

#define LESSER(a, b) CHOOSE((a) < (b), a, b)
#define GREATER(a, b) CHOOSE((a) > (b), a, b)

/*
 * After subtracting one, ABSENT wraps to the top and so stays out of the minimum. Rows are taken in
 * pairs, because each step must wait for the previous one. With an odd count, the middle row is
 * used twice.
 */
VECTORIZED_TARGET static void scan_vectorized(const struct rows *rows, struct extremes *of_slots)
{
    const size_t step = record_size_for(rows->width), apart = rows->count / 2 * step;
    for (uint32_t next = 0; next < rows->width; next += VECTOR_SLOTS) {
        const uint32_t first = MIN(next, rows->width - VECTOR_SLOTS);
        const char *at = (const char *)(record_slots(rows_at(rows, 0)) + first);
        words below_least = (words){0} + INT64_MAX, greatest = (words){0} + ABSENT,
              any_absent = {0};
        for (uint32_t pairs = (rows->count + 1) / 2; pairs--; at += step) {
            words a, b;
            memcpy(&a, at, sizeof a);
            memcpy(&b, at + apart, sizeof b);
            const words below =
                LESSER((words)((unsigned_words)a - 1), (words)((unsigned_words)b - 1));
            const words above = GREATER(a, b);
            below_least = LESSER(below, below_least);
            greatest = GREATER(above, greatest);
            any_absent |= (a == ABSENT) | (b == ABSENT);
        }
        const words least = (words)((unsigned_words)below_least + 1);
        for (uint32_t i = 0; i < VECTOR_SLOTS; i++)
            of_slots[first + i] = (struct extremes){least[i], greatest[i], any_absent[i] != 0};
    }
}

static void scan_singly(const struct rows *rows, struct extremes *of_slots)
{
    for (uint32_t slot = 0; slot < rows->width; slot++) {
        struct extremes found = {INT64_MAX, ABSENT, false};
        for (uint32_t row = 0; row < rows->count; row++) {
            const int64_t cell = record_slots(rows_at(rows, row))[slot].integer;
            found.least = cell == ABSENT ? found.least : MIN(found.least, cell);
            found.greatest = MAX(found.greatest, cell);
            found.any_absent |= cell == ABSENT;
        }
        of_slots[slot] = found;
    }
}

void rows_extremes(const struct rows *rows, struct extremes *of_slots)
{
    if (rows->width >= VECTOR_SLOTS && VECTORIZED_IS_AVAILABLE)
        scan_vectorized(rows, of_slots);
    else
        scan_singly(rows, of_slots);
}
