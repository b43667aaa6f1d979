/* torch.memory_usage: the actions of PyTorch's allocators. A record's length tells its release. */
#include "base/memory.h"
#include "decode/families/torch/allocations.h"
#include "decode/families/torch/tagged.h"

enum { NPU = 20, OLD_NPU = 9 };
enum { ALLOCATE, RELEASE, REUSE, ACTIONS };

/* Offsets. 0 means that the release has no such field. */
static const struct usage_layout {
    size_t size, active, device_type, component, action, allocator, thread;
} layouts[] = {
    {58, 0, 40, 0, 0, 0, 42},
    {75, 40, 56, 0, 58, 0, 59},
    {76, 40, 56, 0, 58, 59, 60},
    {77, 40, 56, 58, 59, 60, 61},
};

/* PyTorch numbers only the visible devices, and CANN numbers all of them. */
static int64_t device_of(const struct decoder *decoder, int64_t index)
{
    int64_t count = 0, device = ABSENT;
    for (size_t i = 0; i < decoder->side_count; i++) {
        if (decoder->sides[i]->type == ON_DEVICE) {
            count++;
            device = decoder->sides[i]->device.device;
        }
    }
    return count == 1 ? device : index < 0 ? ABSENT : index;
}

static bool decode_usage(struct source *source, struct tagged_value record)
{
    const struct usage_layout *layout = layouts;
    while (layout->size != record.size) {
        if (++layout == layouts + COUNT_OF(layouts))
            return false;
    }
    const uint8_t *const bytes = record.bytes;
    const uint8_t device_type = bytes[layout->device_type];
    if (device_type != NPU && (device_type != OLD_NPU || layout->active))
        return true; /* the host's memory */
    const int64_t size = load_i64(bytes + 16);
    const int action = layout->action ? bytes[layout->action] : size < 0 ? RELEASE : ALLOCATE;
    if (action >= ACTIONS || size == ABSENT)
        return false;
    const struct text *const actions[ACTIONS] = {TEXT("allocate"), TEXT("release"), TEXT("reuse")};
    struct torch_memory memory = torch_memory_blank;
    memory.start_ns = tagged_time(source, bytes + 8);
    memory.device = device_of(source->decoder, (int8_t)bytes[layout->device_type + 1]);
    memory.component =
        layout->component && bytes[layout->component] ? TEXT("WORKSPACE") : TEXT("PTA");
    memory.allocated_bytes = load_i64(bytes + 24);
    memory.reserved_bytes = load_i64(bytes + 32);
    if (layout->active) {
        memory.active_bytes = load_i64(bytes + layout->active);
        memory.stream_ptr = load_i64(bytes + layout->active + 8);
    }
    memory.action = actions[action];
    memory.address = load_i64(bytes);
    memory.size_bytes = size < 0 ? -size : size;
    memory.thread = tagged_id(bytes + layout->thread);
    if (tagged_is_due(source, load_u64(bytes + 8)))
        source_put(source, &memory.head);
    const bool is_external = layout->allocator && bytes[layout->allocator];
    if (!is_external && !((const struct tagged_file *)source->state)->is_surveyed)
        allocations_add_action(source->decoder, &memory);
    return true;
}

const struct family torch_memory_usage_family = {
    .name = "torch_memory_usage",
    .files = "torch.memory_usage",
    .sides = ON_HOST,
    .state_size = sizeof(struct tagged_file),
    TAGGED_IN_TWO_PASSES(decode_usage),
    .finish = tagged_finish,
    .conclude = allocations_pair,
    .free_state = tagged_free,
    .catch_up = allocations_put_blocks,
};
