#include "decode/families/host/twins.h"

#include "base/memory.h"
#include "decode/raw/slices.h"

enum { SAME_TIMESTAMP_MAX = 1 << 16 }; /* only corrupt data has more */

struct held_record {
    bool is_v2;
    uint8_t bytes[TWIN_SIZE];
};

static void hold(struct twin_state *state, const uint8_t *record, bool is_v2)
{
    struct held_record held = {.is_v2 = is_v2};
    memcpy(held.bytes, record, TWIN_SIZE);
    sorter_push(&state->by_timestamp, load_i64(record + 16), &held, sizeof held);
}

static uint64_t *timestamp_word(struct twin_state *state, const uint8_t *record, uint64_t *bit)
{
    const uint64_t hash = hash_word(timestamp_at_16(record));
    *bit = UINT64_C(1) << hash % 64;
    return &state->v2_timestamps[hash / 64 % COUNT_OF(state->v2_timestamps)];
}

static void mark_timestamp(struct twin_state *state, const uint8_t *record)
{
    uint64_t bit = 0;
    uint64_t *const word = timestamp_word(state, record, &bit);
    *word |= bit;
}

/* The older family is far larger, and few of its records can have a twin. */
static void hold_if_marked(struct twin_state *state, const uint8_t *record)
{
    uint64_t bit = 0;
    const uint64_t *const word = timestamp_word(state, record, &bit);
    if (*word & bit)
        hold(state, record, false);
}

static void scan(struct source *source, struct twin_state *state,
                 void (*visit)(struct twin_state *state, const uint8_t *record))
{
    struct slice_reader reader;
    slice_reader_open(&reader, source, false);
    const uint8_t *at = NULL;
    for (size_t count; (count = slice_reader_next(&reader, &at));) {
        for (; count--; at += TWIN_SIZE)
            visit(state, at);
    }
    slice_reader_close(&reader);
}

bool twins_start(struct source *source)
{
    const struct twin_format *const format = source->family->format;
    const struct decoder *const decoder = source->decoder;
    scan(source, source->state, mark_timestamp);
    for (size_t i = 0; i < decoder->source_count; i++) {
        struct source *const other = decoder->sources[i];
        const bool is_decoded = other->progress != NULL; /* not so under --skip */
        if (other->family == format->older && other->side == source->side && is_decoded)
            scan(other, source->state, hold_if_marked);
    }
    return true;
}

void twins_hold(struct source *source, const uint8_t *record)
{
    hold(source->state, record, true);
}

/* The sorter is stable, so of the records with one timestamp the older family's come first. */
void twins_finish(struct source *source)
{
    const struct twin_format *const format = source->family->format;
    struct twin_state *const state = source->state;
    struct map older = {0};
    int64_t timestamp = 0, last_timestamp = 0;
    for (const struct held_record *held; (held = sorter_peek(&state->by_timestamp, &timestamp));
         sorter_pop(&state->by_timestamp)) {
        if (timestamp != last_timestamp)
            map_free(&older, NULL);
        last_timestamp = timestamp;
        if (held->is_v2 && !map_get(&older, format->hash_v2(held->bytes)))
            format->decode(source, held->bytes);
        else if (!held->is_v2 && older.count < SAME_TIMESTAMP_MAX)
            map_put(&older, format->hash_older(held->bytes), state);
    }
    map_free(&older, NULL);
    sorter_free(&state->by_timestamp);
}
