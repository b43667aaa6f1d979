#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the length of the well-formed UTF-8 sequence at `at`, or 0. */
static inline size_t utf8_sequence_length(const uint8_t *at, size_t room)
{
    if (at[0] < 0x80)
        return 1;
    const size_t length = 2 + (size_t)(at[0] >= 0xE0) + (size_t)(at[0] >= 0xF0);
    if (at[0] < 0xC2 || at[0] > 0xF4 || length > room)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    }
    const bool overlong = (at[0] == 0xE0 && at[1] < 0xA0) || (at[0] == 0xF0 && at[1] < 0x90);
    const bool no_character = (at[0] == 0xED && at[1] > 0x9F) || (at[0] == 0xF4 && at[1] > 0x8F);
    return overlong || no_character ? 0 : length;
}

#endif
