/* Calls on the host: as one record, or as two events that mark the begin and the end. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/families/host/host.h"

enum { RECORD_SIZE = 40, AT_REQUEST = 12, AT_BEGIN = 16, AT_END = 24, AT_ITEM = 32 };
enum { OPEN_EVENTS_MAX = 1 << 16 };

#define IS_EVENT UINT64_MAX

const struct number_name host_levels[] = {
    {30000, "pytorch"},
    {25000, "pta"},
    {20500, "msproftx"},
    {LEVEL_ACL, "acl"},
    {LEVEL_MODEL, "model"},
    {LEVEL_NODE, "node"},
    {6000, "aicpu"},
    {LEVEL_COMMUNICATION, "communication"},
    {LEVEL_RUNTIME, "runtime"},
    {0, NULL},
};

static const struct number_name acl_categories[] = {
    {1, "ACL_OP"},     {2, "ACL_MODEL"},   {3, "ACL_RTS"},   {4, "ACL_OTHERS"},
    {5, "ACL_NN"},     {6, "ACL_ASCENDC"}, {7, "HOST_HCCL"}, {9, "ACL_DVPP"},
    {10, "ACL_GRAPH"}, {11, "ACL_ATB"},    {12, "ACL_HIXL"}, {0, NULL},
};

/* What follows from a call's level and type. */
struct call_type {
    uint64_t key;
    const struct text *level, *name, *category;
    bool has_numbered_item;
};

struct state {
    struct call_type types[256]; /* a cache */
    struct map open_events;      /* begin ticks, by a hash of all that the two events share */
    int64_t unpaired, calls;
};

static const struct call_type *type_of(struct source *source, const uint8_t *record)
{
    struct state *const state = source->state;
    const uint32_t level = host_level(record), number = host_type(record);
    const uint64_t key = map_pair(level, number);
    struct call_type *const type = &state->types[hash_word(key) % COUNT_OF(state->types)];
    if (type->key == key && type->name)
        return type;
    const struct text *const name = decoder_type_name(source->decoder, level, number);
    *type = (struct call_type){
        .key = key,
        .level = name_of(host_levels, level),
        .name = name,
        .category = level == LEVEL_ACL ? name_of(acl_categories, number >> 16) : name,
        .has_numbered_item =
            level == LEVEL_MODEL || (level == LEVEL_NODE && text_is(name, "step_info")),
    };
    return type;
}

static void put_call(struct source *source, const uint8_t *record, uint64_t begin, uint64_t end)
{
    struct state *const state = source->state;
    const struct call_type *const type = type_of(source, record);
    const uint64_t item = load_u64(record + AT_ITEM);
    struct call call = call_blank;
    call.start_ns = source_time(source, begin);
    call.duration_ns = end > begin ? source_time(source, end) - call.start_ns : 0;
    if (!source_trusts_time(source, call.start_ns + call.duration_ns))
        return;
    if (type->has_numbered_item)
        call.item = text_format("%" PRIu64, item);
    else if (item)
        call.item = decoder_string(source->decoder, item);
    call.name = host_level(record) == LEVEL_COMMUNICATION && call.item ? call.item : type->name;
    call.level = type->level;
    call.category = type->category;
    call.thread = host_thread(record);
    call.request = load_u32(record + AT_REQUEST);
    call.connection = 2 * state->calls++ + source->unaging + 1;
    source_put(source, &call.head);
}

static void pair_event(struct source *source, const uint8_t *record)
{
    struct state *const state = source->state;
    const uint64_t key = hash_word(hash_bytes(record, AT_BEGIN) ^ load_u64(record + AT_ITEM));
    const uint64_t ticks = load_u64(record + AT_BEGIN);
    uint64_t *const begin = map_remove(&state->open_events, key);
    if (begin)
        put_call(source, record, *begin, ticks);
    else if (state->open_events.count < OPEN_EVENTS_MAX)
        map_put(&state->open_events, key, xmemdup(&ticks, sizeof ticks));
    else
        state->unpaired++;
    free(begin);
}

static void decode(struct source *source, const uint8_t *record)
{
    const uint64_t begin = load_u64(record + AT_BEGIN), end = load_u64(record + AT_END);
    if (!begin) /* it was under way before profiling began */
        ((struct state *)source->state)->unpaired++;
    else if (end == IS_EVENT)
        pair_event(source, record);
    else
        put_call(source, record, begin, end);
}

static uint64_t timestamp(const uint8_t *record)
{
    return load_u64(record + AT_END) == IS_EVENT ? 0 : load_u64(record + AT_BEGIN);
}

static void finish(struct source *source)
{
    struct state *const state = source->state;
    const int64_t unpaired = state->unpaired + (int64_t)state->open_events.count;
    if (unpaired)
        decoder_note(source->decoder, "unpaired_call",
                     (struct place){source_path(source), ABSENT, unpaired},
                     "%" PRId64 " call(s) have no begin or no end, and were skipped", unpaired);
    map_free(&state->open_events, free);
}

const struct family api_event_family = {
    .name = "api_event",
    .files = "api_event.data",
    .sides = ON_HOST,
    .state_size = sizeof(struct state),
    .size = RECORD_SIZE,
    .magic = HOST_MAGIC,
    .decode = decode,
    .timestamp = timestamp,
    .finish = finish,
};
