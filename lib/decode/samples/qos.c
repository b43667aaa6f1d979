/* The bandwidth of up to ten QoS streams, which sample.json names. */
#include "decode/samples/sample.h"

enum { STREAMS_MAX = 10, NAME_MAX_LENGTH = 255 };

struct state {
    const struct text *names[STREAMS_MAX];
    size_t count;
};

static bool start(struct source *source)
{
    struct state *const state = source->state;
    const char *list = metadata_string(source->side->settings, "qosEvents");
    for (; list && state->count < STREAMS_MAX; list = strchr(list, ',')) {
        list += state->count > 0;
        const size_t length = strcspn(list, ",");
        state->names[state->count++] =
            text_intern(list, length < NAME_MAX_LENGTH ? length : NAME_MAX_LENGTH);
    }
    for (const bool is_unnamed = !state->count; is_unnamed && state->count < STREAMS_MAX;
         state->count++)
        state->names[state->count] = text_format("%zu", state->count);
    return true;
}

static void decode(struct source *source, const uint8_t *raw)
{
    const struct state *const state = source->state;
    struct qos qos = qos_blank;
    qos.start_ns = source_time(source, load_u64(raw + 16));
    qos.device = source_device(source);
    for (size_t i = 0; i < state->count; i++) {
        qos.name = state->names[i];
        qos.bytes_per_s = load_u32(raw + 24 + 4 * i) * MIB;
        source_put(source, &qos.head);
    }
}

const struct family qos_family = {
    .name = "qos",
    .files = "qos.data",
    .sides = ON_DEVICE,
    .chip_needs = CHIP_SHORT_IDS,
    .state_size = sizeof(struct state),
    .size = 64,
    .is_never_blank = true,
    .decode = decode,
    .start = start,
};
