/* libFuzzer seldom hits on the numbers that hurt, so half of all mutations plant one. */
#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

static size_t roll(uint64_t *dice, size_t sides)
{
    *dice = hash_word(*dice);
    return *dice % sides;
}

/* Of 2, 4 or 8 bytes: near zero, or near either end of the signed or the unsigned range. */
static void plant_word(uint8_t *bytes, size_t size, uint64_t *dice)
{
    static const size_t widths[] = {2, 4, 8, 8};
    const size_t width = widths[roll(dice, COUNT_OF(widths))];
    const uint64_t word = ((uint64_t)roll(dice, 4) << (8 * width - 2)) + roll(dice, 3) - 1;
    const size_t step = roll(dice, 2) ? 2 : 1, at = roll(dice, size) / step * step;
    for (size_t i = 0; i < width && at + i < size; i++)
        bytes[at + i] = (uint8_t)(word >> 8 * i);
}

/* In place of the next number in a text. */
static size_t plant_digits(uint8_t *bytes, size_t size, size_t room, uint64_t *dice)
{
    static const char *const numbers[] = {
        "0",     "-1",  "65536", "4294967295", "9223372036854775807", "-9223372036854775807",
        "1e308", "0.0", "null",  "9223372036", "9223372036854775",    "-9223372036854775",
        "1e-308"};
    size_t start = roll(dice, size);
    while (start < size && !isdigit(bytes[start]))
        start++;
    while (start && isdigit(bytes[start - 1]))
        start--;
    size_t end = start;
    while (end < size && (isdigit(bytes[end]) || bytes[end] == '.'))
        end++;
    const char *const number = numbers[roll(dice, COUNT_OF(numbers))];
    const size_t length = strlen(number), new_size = size - (end - start) + length;
    if (new_size > room)
        return size;
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, number, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return new_size;
}

/* In place of the next string that is a member's value in JSON. */
static void plant_null(uint8_t *bytes, size_t size, uint64_t *dice)
{
    const size_t from = roll(dice, size);
    uint8_t *const colon = memmem(bytes + from, size - from, ":\"", 2);
    const uint8_t *const last =
        colon ? memchr(colon + 2, '"', size - (size_t)(colon + 2 - bytes)) : NULL;
    for (ptrdiff_t i = 0; last && last - colon >= 4 && i < last - colon; i++)
        colon[1 + i] = (uint8_t)(i < 4 ? "null"[i] : ' ');
}

/* Nothing in a database may move. Most of a page is unused, and holds zeros. */
static void change_page(uint8_t *bytes, size_t size, uint64_t *dice)
{
    enum { WINDOW = 12 };
    size_t at = roll(dice, size - WINDOW);
    while (at < size - WINDOW && !bytes[at])
        at++;
    LLVMFuzzerMutate(bytes + at, WINDOW, WINDOW);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t dice = seed;
    if (size > 512 && memmem(bytes, 32, "SQLite format 3", 15) && roll(&dice, 64)) {
        change_page(bytes, size, &dice);
        return size;
    }
    if (size < 3 || roll(&dice, 2))
        return LLVMFuzzerMutate(bytes, size, room);
    const bool is_text = !memchr(bytes + 2, 0, size - 2);
    for (size_t left = (size_t)1 << roll(&dice, 6); left && size; left--) {
        if (is_text && !roll(&dice, 4))
            plant_null(bytes, size, &dice);
        else if (is_text)
            size = plant_digits(bytes, size, room, &dice);
        else
            plant_word(bytes, size, &dice);
    }
    return size;
}
