#include "decode/families/torch/tagged.h"

#include "base/memory.h"

enum { RECORD_MAX = 16 << 20 };

bool tagged_split(struct tagged_value record, size_t fixed_size,
                  struct tagged_value texts[TAGGED_TEXTS])
{
    memset(texts, 0, TAGGED_TEXTS * sizeof *texts);
    size_t at = fixed_size;
    while (at + TAGGED_HEAD_SIZE <= record.size) {
        const uint16_t tag = load_u16(record.bytes + at);
        const struct tagged_value text = {tag, record.bytes + at + TAGGED_HEAD_SIZE,
                                          load_u32(record.bytes + at + 2)};
        at += TAGGED_HEAD_SIZE + text.size;
        if (tag < TAGGED_TEXTS)
            texts[tag] = text;
    }
    return at == record.size;
}

const struct text *tagged_text(struct tagged_value value)
{
    return value.size ? text_intern(value.bytes, MIN(value.size, TEXT_MAX / 4)) : NULL;
}

void tagged_read(struct source *source, struct input *input,
                 bool (*decode)(struct source *, struct tagged_value))
{
    const char *problem = NULL;
    for (size_t have; (have = input_fill(input, TAGGED_HEAD_SIZE));) {
        const size_t size = have < TAGGED_HEAD_SIZE ? 0 : load_u32(input_bytes(input) + 2);
        if (size > RECORD_MAX ||
            input_fill(input, TAGGED_HEAD_SIZE + size) < TAGGED_HEAD_SIZE + size) {
            problem = size > RECORD_MAX
                          ? "a record has an invalid length; the rest of the file is lost"
                          : "the file ends inside a record";
            break;
        }
        const uint8_t *const bytes = input_bytes(input);
        if (bytes &&
            !decode(source, (struct tagged_value){load_u16(bytes), bytes + TAGGED_HEAD_SIZE, size}))
            decoder_damage(source->decoder, "bad_record",
                           (struct place){source_path(source), input->offset, (int64_t)size},
                           "a record is corrupt or comes from an unknown release, and was skipped");
        input_consume(input, TAGGED_HEAD_SIZE + size);
    }
    if (problem)
        decoder_damage(source->decoder, "torn_record",
                       (struct place){source_path(source), input->offset, ABSENT}, "%s", problem);
}
