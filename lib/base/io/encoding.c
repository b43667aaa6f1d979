#include "base/io/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "base/memory.h"

static const char UTF8_MARK[] = "\xEF\xBB\xBF", REPLACEMENT[] = "\xEF\xBF\xBD";

struct utf16 {
    struct input *outer;
    iconv_t converter;
};

static bool is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

/* Converts as much as there is room for. Returns the bytes that it read, and the error or 0. */
static size_t convert(iconv_t converter, const void *bytes, size_t size, char **out, size_t room,
                      int *error)
{
    char *in = (char *)bytes;
    size_t left = size;
    *error = iconv(converter, &in, &left, out, &room) == (size_t)-1 ? errno : 0;
    return size - left;
}

static const char *utf16_variant(struct input *input)
{
    const size_t size = input_fill(input, 4);
    const uint8_t *const at = input_bytes(input);
    if (size >= 2 && at[0] + at[1] == 0xFF + 0xFE)
        return at[0] == 0xFF ? "UTF-16LE" : "UTF-16BE";
    if (size < 4 || (at[0] | at[1] | at[2] | at[3]) >= 0x80)
        return NULL;
    if (at[0] >= '\t' && at[2] >= '\t' && !at[1] && !at[3])
        return "UTF-16LE";
    return at[1] >= '\t' && at[3] >= '\t' && !at[0] && !at[2] ? "UTF-16BE" : NULL;
}

bool utf16_comes_next(struct input *input)
{
    return utf16_variant(input) != NULL;
}

static iconv_t open_utf16(struct input *input)
{
    iconv_t converter = iconv_open("UTF-8", utf16_variant(input));
    if (!is_open(converter))
        fatal("%s: is UTF-16, which this system cannot convert; save it as UTF-8", input->name);
    return converter;
}

static size_t pull(struct input *inner, void *into, size_t room)
{
    const struct utf16 *const layer = inner->context;
    const size_t size = input_fill(layer->outer, 4);
    if (!size)
        return 0;
    char *end = into;
    int error = 0;
    const size_t taken =
        convert(layer->converter, input_bytes(layer->outer), size, &end, room, &error);
    input_consume(layer->outer, taken ? taken : MIN(size, 2));
    if (!taken)
        end = mempcpy(end, REPLACEMENT, strlen(REPLACEMENT));
    return (size_t)(end - (char *)into);
}

void utf16_open(struct input *inner, struct input *outer)
{
    const struct utf16 layer = {outer, open_utf16(outer)};
    if (*input_bytes(outer) >= 0xFE)
        input_consume(outer, 2);
    *inner =
        (struct input){.name = outer->name, .pull = pull, .context = xmemdup(&layer, sizeof layer)};
}

void utf16_close(struct input *inner)
{
    struct utf16 *const layer = inner->context;
    iconv_close(layer->converter);
    free(layer);
    input_close(inner);
}

/* Appends what converts, and returns whether all did. */
static bool append_converted(iconv_t converter, const void *bytes, size_t size, struct buffer *text)
{
    char *end = buffer_reserve(text, 3 * size);
    int error = 0;
    convert(converter, bytes, size, &end, 3 * size, &error);
    buffer_commit(text, end);
    return !error;
}

void peek_text(struct input *input, size_t size, struct buffer *text)
{
    const bool is_utf16 = utf16_comes_next(input);
    const size_t available = input_fill(input, size);
    const uint8_t *const bytes = input_bytes(input);
    size = MIN(size, available);
    if (is_utf16) {
        iconv_t converter = open_utf16(input);
        const size_t mark = *bytes >= 0xFE ? MIN(size, 2) : 0;
        append_converted(converter, bytes + mark, size - mark, text);
        iconv_close(converter);
    } else if (size) {
        const size_t mark = size >= 3 && memcmp(bytes, UTF8_MARK, 3) == 0 ? 3 : 0;
        buffer_add(text, bytes + mark, size - mark);
    }
}

const char *recode_legacy(const char *bytes, size_t size, struct buffer *text)
{
    static const char *const names[] = {"UTF-8", "GB18030", "WINDOWS-1252"};
    static iconv_t converters[COUNT_OF(names)];
    bool has_high_byte = false, has_high_pair = false;
    for (size_t i = 0; i < size; i++) {
        has_high_byte |= (bytes[i] & 0x80) != 0;
        has_high_pair |= i && (bytes[i] & bytes[i - 1] & 0x80);
    }
    const size_t before = text->size;
    for (size_t i = 0; has_high_byte && i < COUNT_OF(names); i++) {
        /* An accent before a letter is valid GBK too, but common Chinese has two high bytes. */
        if (i == 1 && !has_high_pair)
            continue;
        if (!converters[i])
            converters[i] = iconv_open("UTF-8", names[i]);
        const bool fits =
            is_open(converters[i]) && append_converted(converters[i], bytes, size, text);
        if (fits && i)
            return names[i];
        text->size = before;
        if (fits)
            break;
    }
    return NULL;
}
