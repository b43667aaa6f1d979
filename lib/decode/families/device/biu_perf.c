/* The trace of one core's pipes: words of 4 bytes, each some cycles after the one before. */
#include "base/memory.h"
#include "decode/families/device/device.h"

enum { TIMESTAMP = 14, STATE = 15, TIMESTAMP_WORDS = 4, PIPES = 7 };

#define END_OF_TRACE 0xEFFFFFFFU
#define FILLER 0xDDDDDDDDU

static const struct number_name pipes[] = {
    {0, "SU"},   {1, "VEC"},  {2, "CUBE"}, {3, "MTE1"},
    {4, "MTE2"}, {5, "MTE3"}, {6, "FIXP"}, {0, NULL},
};

struct state {
    struct pipe_busy common;
    uint32_t timestamp_words; /* of the timestamp being read */
    uint64_t ticks;
    uint32_t block;
    bool has_time;
    int64_t timestamp_ns, cycles;
    uint32_t busy; /* a bit for each pipe */
    int64_t busy_since_ns[PIPES];
};

/* The stem is instr.biu_perf_group<number>_<core>. */
static bool start(struct source *source)
{
    struct state *const state = source->state;
    const char *const digits = source->stem + strcspn(source->stem, "0123456789");
    const size_t length = strspn(digits, "0123456789");
    state->common = pipe_busy_blank;
    state->common.device = source_device(source);
    if (length && digits[length] == '_' &&
        parse_decimal(digits, length, 0, &state->common.group, NULL))
        state->common.core_type = text_of(digits + length + 1);
    return true;
}

static void read_timestamp(struct source *source, const uint8_t *word)
{
    struct state *const state = source->state;
    const uint32_t place = state->timestamp_words++;
    state->ticks = (place ? state->ticks : 0) | (uint64_t)load_u16(word) << 16 * place;
    if (place < 2)
        state->block = (place ? state->block : 0) | (uint32_t)word[2] << 8 * place;
    if (state->timestamp_words < TIMESTAMP_WORDS)
        return;
    state->timestamp_words = 0;
    state->timestamp_ns = source_time(source, state->ticks);
    state->cycles = 0;
    state->common.block = state->block;
    state->has_time = true;
}

static void put(struct source *source, uint32_t pipe, int64_t start_ns, int64_t end_ns,
                int64_t checkpoint)
{
    struct pipe_busy busy = ((const struct state *)source->state)->common;
    busy.start_ns = start_ns;
    busy.duration_ns = subtract_clamped(end_ns, start_ns);
    busy.name = name_of(pipes, pipe);
    busy.checkpoint = checkpoint;
    source_put(source, &busy.head);
}

static void change_state(struct source *source, uint32_t busy, int64_t now_ns)
{
    struct state *const state = source->state;
    for (uint32_t pipe = 0; pipe < PIPES; pipe++) {
        if (busy & ~state->busy & 1U << pipe)
            state->busy_since_ns[pipe] = now_ns;
        else if (state->busy & ~busy & 1U << pipe)
            put(source, pipe, state->busy_since_ns[pipe], now_ns, ABSENT);
    }
    state->busy = busy;
}

static void decode(struct source *source, const uint8_t *word)
{
    struct state *const state = source->state;
    const uint32_t type = word[3] >> 4, detail = load_u16(word + 2) & 0xFFFU;
    if (load_u32(word) == END_OF_TRACE || load_u32(word) == FILLER)
        return;
    if (type == TIMESTAMP) {
        read_timestamp(source, word);
        return;
    }
    /* The time is unknown before the first timestamp, and after half of one. */
    state->has_time &= !state->timestamp_words;
    state->timestamp_words = 0;
    state->cycles += load_u16(word);
    const int64_t since_ns =
        round_to_int(1000 * (double)state->cycles / source->side->device.core_mhz);
    const int64_t now_ns = add_clamped(state->timestamp_ns, or_else(since_ns, 0));
    if (!state->has_time || since_ns == ABSENT || (type != STATE && type >= PIPES))
        source_skip(source, type);
    else if (type == STATE)
        change_state(source, detail, now_ns);
    else
        put(source, type, now_ns, now_ns, detail);
}

const struct family biu_perf_family = {
    .name = "biu_perf",
    .files = "instr.biu_perf_group*",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_LONG_IDS,
    .state_size = sizeof(struct state),
    .size = 4,
    .decode = decode,
    .start = start,
};
