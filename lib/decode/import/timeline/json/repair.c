#include "decode/import/timeline/json/repair.h"

#include <ctype.h>

#include "base/memory.h"

enum { TOKEN_SIZE_MAX = 1 << 20 };

/* -1 past the end. */
static int byte_at(struct input *input, size_t at)
{
    return input_fill(input, at + 1) > at ? input_bytes(input)[at] : -1;
}

/* Whether a valid escape follows the backslash there. */
static bool is_escape(struct input *input, size_t at)
{
    const int letter = byte_at(input, at + 1);
    for (size_t i = 2; letter == 'u' && i < 6; i++) {
        if (!isxdigit(byte_at(input, at + i)))
            return false;
    }
    return letter > 0 && strchr("\"\\/bfnrtu", letter);
}

static size_t repair_string(struct input *input, size_t start, struct buffer *out)
{
    size_t at = start + 1;
    buffer_add_char(out, '"');
    for (int c = 0; c != '"' && at - start < TOKEN_SIZE_MAX && (c = byte_at(input, at)) >= 0;
         at++) {
        /* Several zeros are a lost block, which may have joined two events. */
        const bool is_lost_block = c == 0 && byte_at(input, at + 1) == 0;
        if (c == '\\' && is_escape(input, at))
            buffer_add(out, input_bytes(input) + at++, 2);
        else if (c == '\\' || (c < ' ' && !is_lost_block))
            buffer_format(out, "\\u%04x", (unsigned)c);
        else
            buffer_add_char(out, (char)c);
    }
    return at - start;
}

size_t repair_token(struct input *input, size_t at, struct buffer *out)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    if (byte_at(input, at) == '"')
        return repair_string(input, at, out);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const size_t size = strlen(words[i]);
        if (input_fill(input, at + size) >= at + size &&
            memcmp(input_bytes(input) + at, words[i], size) == 0) {
            buffer_format(out, "\"%s\"", words[i]);
            return size;
        }
    }
    size_t size = 0;
    while (size < TOKEN_SIZE_MAX && isdigit(byte_at(input, at + size)))
        size++;
    size = MAX(size, 1);
    buffer_add(out, input_bytes(input) + at, size);
    return size;
}
