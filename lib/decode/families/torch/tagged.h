/*
 * Most files of the PyTorch profiler's FRAMEWORK folder are a series of tagged records. A record is
 * a tag, a length and a value. That value is a fixed part and then texts, each again with a tag and
 * a length.
 */
#ifndef DECODE_FAMILIES_TORCH_TAGGED_H
#define DECODE_FAMILIES_TORCH_TAGGED_H

#include "decode/raw/family.h"

enum { TAGGED_HEAD_SIZE = 6, TAGGED_TEXTS = 11 };

/* Above every valid timestamp. */
#define TAGGED_TICKS_MAX (UINT64_MAX >> 2)

struct tagged_value {
    const uint8_t *bytes;
    uint32_t size;
    uint16_t tag;
};

/* The `format` of such a family. `decode` returns false for a record that is corrupt. */
struct tagged_format {
    bool (*decode)(struct source *source, struct tagged_value record);
};

/* The start of its state. */
struct tagged_file {
    bool is_surveyed; /* this is the second pass */

    /* private */
    struct buffer partial; /* a record that continues in the next chunk */
    int64_t offset;
    bool is_lost; /* from `offset` on */
    uint64_t late_ticks, least_ticks, samples[3];
    size_t sample_count;
};

/* The `read` of a small file: one pass. */
void tagged_read(struct source *source, struct input *input);

/*
 * The members of a family whose file grows with the run. Both passes give every record to `decode`,
 * which asks tagged_is_due(). The family also needs tagged_finish() and tagged_free().
 */
#define TAGGED_IN_TWO_PASSES(decode)                                                               \
    .format = &(const struct tagged_format){decode}, .size = 1, .survey_chunk = tagged_survey,     \
    .decode_chunk = tagged_decode

uint64_t tagged_survey(struct source *source, const uint8_t *bytes, size_t count);
void tagged_decode(struct source *source, const uint8_t *bytes, size_t count);
void tagged_finish(struct source *source);
void tagged_free(void *state);

/*
 * Whether this pass is the one that must write a record with that start. The first pass writes
 * those that are far behind the order of the file, and those with `ticks` 0.
 */
bool tagged_is_due(struct source *source, uint64_t ticks);

static inline struct tagged_value tagged_value_at(const uint8_t *head)
{
    return (struct tagged_value){head + TAGGED_HEAD_SIZE, load_u32(head + 2), load_u16(head)};
}

/* Stores each text under its tag. Returns false unless the texts fill the record exactly. */
ALWAYS_INLINE bool tagged_split(struct tagged_value record, size_t fixed_size,
                                struct tagged_value texts[TAGGED_TEXTS])
{
    FULLY_UNROLLED
    for (size_t tag = 0; tag < TAGGED_TEXTS; tag++)
        texts[tag] = (struct tagged_value){0};
    size_t at = fixed_size;
    while (at + TAGGED_HEAD_SIZE <= record.size) {
        const struct tagged_value text = tagged_value_at(record.bytes + at);
        at += (size_t)TAGGED_HEAD_SIZE + text.size;
        if (text.tag < TAGGED_TEXTS)
            texts[text.tag] = text;
    }
    return at == record.size;
}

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
