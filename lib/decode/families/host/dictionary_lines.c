#include "decode/families/host/dictionary_lines.h"

#include "base/memory.h"
#include "decode/raw/slices.h"

enum { LINE_MAX_SIZE = TEXT_MAX / 4, BROKEN_NAME_MAX = 512 }; /* the latter has newlines */

/* Reads digits up to `stop`, and steps past it. */
static bool take_number(const char **at, const char *end, char stop, uint64_t *number)
{
    const char *const first = *at;
    for (*number = 0; *at < end && **at >= '0' && **at <= '9'; ++*at) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, (uint64_t)(**at - '0'), number))
            return false;
    }
    return *at > first && *at < end && *(*at)++ == stop;
}

/* The size of the text that has that hash and ends with some line, or with the bytes; or 0. */
static size_t verified_size(const char *text, size_t room, uint64_t hash, bool char_is_signed)
{
    uint32_t high = 0, low = 0;
    for (size_t size = 0; size <= room; size++) {
        const bool ends = size == room || text[size] == '\n' || text[size] == '\r' || !text[size];
        if (ends && ((uint64_t)high << 32 | low) == hash)
            return size;
        if (size < room) {
            const uint32_t byte =
                char_is_signed ? (uint32_t)(int8_t)text[size] : (uint8_t)text[size];
            high = high * 29 + byte;
            low = low * 131 + byte;
        }
    }
    return 0;
}

/* Overwriting keeps the size of a file. Editing names to hide them rarely does. */
static bool may_be_edited(const struct source *source)
{
    for (size_t i = 0; i < source->slice_count; i++) {
        if (source->slices[i].promised_size != source->slices[i].file->size)
            return true;
    }
    return false;
}

/* For a line that no hash confirms. */
static bool looks_valid(const struct source *source, const struct text *text, size_t size)
{
    const bool is_printable = text->size == size && !(text->traits & TEXT_HAS_CONTROL);
    return is_printable || (may_be_edited(source) && !memchr(text->bytes, 0, text->size));
}

static size_t next_size(struct input *input)
{
    input_fill(input, BROKEN_NAME_MAX);
    return input_line(input, LINE_MAX_SIZE);
}

/* Returns the entry's size, or 0. It is longer than the line if the name has newlines. */
static size_t parse(const struct source *source, const struct input *input, size_t size,
                    bool has_levels, struct dictionary_entry *entry)
{
    const char *const line = (const char *)input_bytes(input);
    const char *at = line, *end = line + size;
    if ((has_levels && !take_number(&at, end, '_', &entry->level)) ||
        !take_number(&at, end, ':', &entry->key))
        return 0;
    const size_t before = (size_t)(at - line);
    const size_t room = MIN(input_available(input), MAX(size, BROKEN_NAME_MAX)) - before;
    for (int is_signed = 0; !has_levels && is_signed <= 1; is_signed++) {
        const size_t verified = verified_size(at, room, entry->key, is_signed);
        if (verified) {
            entry->text = text_intern(at, verified);
            return before + verified;
        }
    }
    if (end[-1] != '\n')
        return 0;
    while (end > at && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    entry->text = text_intern(at, (size_t)(end - at));
    return looks_valid(source, entry->text, (size_t)(end - at)) ? size : 0;
}

bool dictionary_next(struct source *source, struct input *input, bool has_levels,
                     struct dictionary_entry *entry)
{
    *entry = (struct dictionary_entry){0};
    for (size_t size; (size = next_size(input)); input_consume(input, size)) {
        const uint8_t *const line = input_bytes(input);
        size_t blank = 0;
        while (blank < size && (line[blank] == '\n' || line[blank] == '\r' || !line[blank]))
            blank++;
        const size_t taken = blank == size ? 0 : parse(source, input, size, has_levels, entry);
        if (taken) {
            input_consume(input, taken);
            return true;
        }
        if (blank < size || size > 2)
            decoder_damage(
                source->decoder, "corrupt_line", source_place(source, input->offset, (int64_t)size),
                "a line of %zu bytes is not a complete dictionary entry, and was skipped", size);
    }
    return false;
}
