/* The L2 cache's counters per task. They carry no time. */
#include <stdlib.h>

#include "decode/families/device.h"

enum { COUNTERS = 8 };

/* How much of each counter goes into a figure. */
struct weights {
    bool is_known;
    int64_t of[COUNTERS];
};

struct state {
    struct weights requests, hits, victims;
};

static size_t find_event(const char *events, long wanted)
{
    size_t index = 0;
    for (char *end = NULL; index < COUNTERS && *events; events = end + strspn(end, ", "), index++) {
        const long event = strtol(events, &end, 16);
        if (end == events)
            break;
        if (event == wanted)
            return index;
    }
    return COUNTERS;
}

static struct weights weigh(const char *sum, const char *events)
{
    struct weights weights = {.is_known = sum && events};
    for (char *end = NULL; weights.is_known && *sum; sum = end) {
        const size_t index = find_event(events, labs(strtol(sum, &end, 16)));
        weights.is_known = index < COUNTERS;
        if (weights.is_known)
            weights.of[index] += *sum == '-' ? -1 : 1;
    }
    return weights;
}

static bool start(struct source *source)
{
    const struct chip *const chip = source->decoder->chip;
    const char *const events =
        metadata_string(source->side->settings, "l2CacheTaskProfilingEvents");
    struct state *const state = source->state;
    *state = (struct state){weigh(chip->l2_requests, events), weigh(chip->l2_hits, events),
                            weigh(chip->l2_victims, events)};
    if (!state->requests.is_known)
        decoder_note(source->decoder, "unknown_events", IN_FILE(source_path(source)),
                     "the L2 events (%s) do not count requests, so there are no rates",
                     events ? events : "none are named");
    return true;
}

static int64_t total(const struct weights *weights, const uint8_t *counters)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNTERS; i++)
        sum += (uint64_t)weights->of[i] * load_u64(counters + 8 * i);
    return weights->is_known ? (int64_t)sum : ABSENT;
}

static void decode(struct source *source, const uint8_t *record)
{
    const struct state *const state = source->state;
    struct l2_cache cache = l2_cache_blank;
    cache.device = source_device(source);
    cache.stream = plain_stream(source, load_u16(record + 2));
    cache.task = load_u16(record + 4);
    cache.requests = total(&state->requests, record + 8);
    cache.hits = total(&state->hits, record + 8);
    cache.victims = total(&state->victims, record + 8);
    source_put(source, &cache.head);
}

const struct family l2_cache_family = {
    .name = "l2_cache",
    .files = "l2_cache.data",
    .sides = ON_DEVICE,
    .state_size = sizeof(struct state),
    .size = 72,
    .decode = decode,
    .start = start,
};
