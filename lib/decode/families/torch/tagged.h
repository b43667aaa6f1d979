/*
 * Most files of the PyTorch profiler's FRAMEWORK folder are a series of tagged records. A record is
 * a tag, a length and a value. That value is a fixed part and then texts, each again with a tag and
 * a length.
 */
#ifndef DECODE_FAMILIES_TORCH_TAGGED_H
#define DECODE_FAMILIES_TORCH_TAGGED_H

#include "decode/raw/family.h"

enum { TAGGED_HEAD_SIZE = 6, TAGGED_TEXTS = 16 };

struct tagged_value {
    uint16_t tag;
    const uint8_t *bytes;
    size_t size;
};

/* Calls `decode` for each record. If that returns false, the record is reported as damage. */
void tagged_read(struct source *source, struct input *input,
                 bool (*decode)(struct source *source, struct tagged_value record));

/* Stores each text under its tag. Returns false unless the texts fill the record exactly. */
bool tagged_split(struct tagged_value record, size_t fixed_size,
                  struct tagged_value texts[TAGGED_TEXTS]);

/* Returns null if it is empty. */
const struct text *tagged_text(struct tagged_value value);

static inline int64_t tagged_time(const struct source *source, const uint8_t *ticks)
{
    return source_time(source, load_u64(ticks));
}

static inline int64_t tagged_id(const uint8_t *bytes)
{
    return load_i64(bytes) < 0 ? ABSENT : load_i64(bytes);
}

#endif
