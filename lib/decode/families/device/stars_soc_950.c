/* The Ascend 950's log of starts and ends. Task ids have 32 bits, and there is no stream id. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/device/device.h"

enum function {
    TASK_START = 0x00,
    TASK_END = 0x01,
    FUSION_START = 0x16,
    FUSION_END = 0x17,
    BLOCK_START = 0x24,
    BLOCK_END = 0x25,
};

enum { CCU_DIE_0 = 3, OPEN_SUBTASKS_MAX = 1 << 16 };

static const char *const subtask_names[] = {"CPU", "AICPU", "AICORE", "CCU", "CCU"};

struct state {
    struct map open; /* the start's ticks, by task and subtask */
    int64_t unpaired, unknown;
};

/* The highest bit decides; none of the known ones means a type that is newer than this code. */
static uint32_t subtask_of(const uint8_t *record)
{
    const uint32_t bits = record[16] & 0x1FU;
    return bits ? 31 - (uint32_t)__builtin_clz(bits) : COUNT_OF(subtask_names);
}

static void put_subtask(struct source *source, const uint8_t *end, uint64_t start_ticks)
{
    const uint32_t type = subtask_of(end);
    const bool is_known = type < COUNT_OF(subtask_names);
    struct fusion_subtask subtask = fusion_subtask_blank;
    subtask.start_ns = source_time(source, start_ticks);
    subtask.duration_ns =
        subtract_clamped(source_time(source, load_u64(end + 8)), subtask.start_ns);
    subtask.name = text_of(is_known ? subtask_names[type] : "UNKNOWN");
    subtask.device = source_device(source);
    subtask.task = load_u32(end + 4);
    subtask.device_type = name_of(source->decoder->chip->task_types, stars_task_type(end));
    subtask.accelerator = load_u16(end + 18);
    if (is_known && type >= CCU_DIE_0) {
        subtask.mission = load_u16(end + 16) >> 5 & 0xF;
        subtask.die = type - CCU_DIE_0;
    }
    ((struct state *)source->state)->unknown += !is_known;
    source_put(source, &subtask.head);
}

/* Subtasks of one task overlap, so each pairs only within its own type and mission. */
static void pair_subtask(struct source *source, const uint8_t *record)
{
    struct state *const state = source->state;
    const uint32_t mission = subtask_of(record) >= CCU_DIE_0 ? load_u16(record + 16) & 0x1E0U : 0;
    const uint64_t key = map_pair(load_u32(record + 4), subtask_of(record) | mission);
    uint64_t *const start = map_remove(&state->open, key);
    const bool is_end = stars_function(record) == FUSION_END;
    if (is_end && start)
        put_subtask(source, record, *start);
    else if (is_end || start || state->open.count == OPEN_SUBTASKS_MAX)
        state->unpaired++;
    if (!is_end && state->open.count < OPEN_SUBTASKS_MAX)
        map_put(&state->open, key, xmemdup(record + 8, 8));
    free(start);
}

static bool is_fusion(const uint8_t *record)
{
    return stars_function(record) == FUSION_START || stars_function(record) == FUSION_END;
}

static void decode(struct source *source, const uint8_t *record)
{
    const uint32_t function = stars_function(record);
    if (function == TASK_START || function == TASK_END) {
        struct log log = log_blank;
        log.start_ns = source_time(source, load_u64(record + 8));
        log.device = source_device(source);
        log.task = load_u32(record + 4);
        log.is_end = function == TASK_END;
        log.type = name_of(source->decoder->chip->task_types, stars_task_type(record));
        if (source_trusts_time(source, log.start_ns))
            source_put(source, &log.head);
    } else if (is_fusion(record)) {
        pair_subtask(source, record);
    } else if (function != BLOCK_START && function != BLOCK_END) { /* the counters repeat these */
        source_skip(source, function);
    }
}

static uint64_t timestamp(const uint8_t *record)
{
    return is_fusion(record) ? 0 : load_u64(record + 8);
}

static void finish(struct source *source)
{
    struct state *const state = source->state;
    const int64_t unpaired = state->unpaired + (int64_t)state->open.count;
    if (unpaired)
        decoder_note(source->decoder, "unpaired_subtask",
                     (struct place){source_path(source), ABSENT, unpaired},
                     "%" PRId64 " fusion subtask(s) have no start or no end, and were skipped",
                     unpaired);
    if (state->unknown)
        decoder_note(source->decoder, "unknown_subtask",
                     (struct place){source_path(source), ABSENT, state->unknown},
                     "%" PRId64 " fusion subtask(s) are of a new type, and are named UNKNOWN",
                     state->unknown);
    map_free(&state->open, free);
}

const struct family stars_soc_950_family = {
    .name = "stars_soc",
    .files = "stars_soc.data",
    .chip_needs = CHIP_LONG_IDS,
    .state_size = sizeof(struct state),
    STARS_RECORDS(32),
    .logs_tasks = true,
    .decode = decode,
    .timestamp = timestamp,
    .finish = finish,
};
