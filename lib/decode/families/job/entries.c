#include "decode/families/job/entries.h"

#include <ctype.h>

#include "decode/raw/slices.h"

enum { ENTRY_MAX = TEXT_MAX / 8, EMPTY_ENTRIES_MAX = 16 };

/* Returns false at the end of the input. Bytes over the limit are skipped, but counted. */
static bool take_entry(struct entries *entries)
{
    struct input *const input = entries->input;
    entries->text.size = 0;
    entries->offset = input->offset;
    for (size_t size; (size = input_fill(input, 1));) {
        const uint8_t *const bytes = input_bytes(input);
        size_t length = 0;
        while (length < size && bytes[length] && bytes[length] != '\n')
            length++;
        if (entries->text.size <= ENTRY_MAX)
            buffer_add(&entries->text, bytes, length);
        input_consume(input, length + (length < size));
        if (length < size)
            return true;
    }
    return entries->text.size > 0;
}

char *entries_next(struct entries *entries)
{
    struct buffer *const text = &entries->text;
    for (int64_t empty = 0; take_entry(entries);) {
        empty = text->size ? 0 : empty + 1;
        if (entries->is_never_padded && empty == EMPTY_ENTRIES_MAX)
            decoder_damage(
                entries->source->decoder, "corrupt_bytes",
                (struct place){entries->input->name, entries->offset + 1 - empty, ABSENT},
                "some lines were overwritten with zeros");
        if (text->size > ENTRY_MAX) {
            entries_reject(entries, "text within the length limit");
            continue;
        }
        while (text->size && isspace((unsigned char)text->bytes[text->size - 1]))
            text->size--;
        if (text->size) {
            buffer_string(text);
            return text->bytes;
        }
    }
    return NULL;
}

void entries_reject(struct entries *entries, const char *what)
{
    const struct input *const input = entries->input;
    decoder_damage(entries->source->decoder, "corrupt_line",
                   (struct place){input->name, entries->offset, input->offset - entries->offset},
                   "a line is not a %s, and was skipped", what);
}

void entries_close(struct entries *entries)
{
    buffer_free(&entries->text);
}

int64_t number_after(const char *entry, const char *key)
{
    const char *digits = strstr(entry, key);
    if (!digits)
        return ABSENT;
    digits += strlen(key);
    digits += strspn(digits, " ");
    int64_t number = 0;
    return parse_decimal(digits, strspn(digits, "0123456789"), 0, &number, NULL) ? number : ABSENT;
}

/* The magic number reads "ZZ", but text has no NUL right after its third character. */
bool starts_with_record(struct input *input)
{
    return input_fill(input, 4) >= 4 && load_u16(input_bytes(input)) == HOST_MAGIC &&
           !input_bytes(input)[3];
}

void each_host_record(const struct source *source, size_t size, bool reports_damage,
                      void (*visit)(void *context, const uint8_t *record), void *context)
{
    const struct family family = {.name = source->family->name, .size = size, .magic = HOST_MAGIC};
    struct source as_records = *source;
    as_records.family = &family;
    struct slice_reader reader;
    slice_reader_open(&reader, &as_records, reports_damage);
    const uint8_t *records = NULL;
    for (size_t count; (count = slice_reader_next(&reader, &records));) {
        for (size_t i = 0; i < count; i++)
            visit(context, records + i * size);
    }
    slice_reader_close(&reader);
}
