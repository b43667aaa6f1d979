/* Follows the memory of each device of a capture, and keeps the device with the highest peak. */
#include "base/memory.h"

#include "derive/html/bounded.h"
#include "derive/html/details/keyed_sums.h"
#include "derive/html/details/reducer.h"

enum { DEVICES_MAX = 1024 };

struct followed_device {
    bool has_peak;
    struct memory_peak peak;
    struct memory_curve curve;
    struct keyed_sums holders;
};

static struct followed_device *device_of(struct map *devices, int64_t device)
{
    if (devices->count == DEVICES_MAX && !map_get(devices, (uint64_t)device))
        fatal("a capture is over the limit of %d devices with memory records", DEVICES_MAX);
    return map_obtain(devices, (uint64_t)device, sizeof(struct followed_device));
}

static void extend_bin(struct memory_bin *bin, struct memory_bin later)
{
    bin->most.allocated_bytes = MAX(bin->most.allocated_bytes, later.most.allocated_bytes);
    bin->most.reserved_bytes = MAX(bin->most.reserved_bytes, later.most.reserved_bytes);
    bin->last = later.last;
}

static void widen_bins(struct memory_curve *curve)
{
    for (size_t i = 0; i < curve->count; i++) {
        if (i % 2)
            extend_bin(&curve->bins[i / 2], curve->bins[i]);
        else
            curve->bins[i / 2] = curve->bins[i];
    }
    curve->count = (curve->count + 1) / 2;
    curve->bin_ns *= 2;
}

static void add_totals(void *devices, const struct detail_input *input, const struct record *record)
{
    (void)input;
    const struct torch_memory *const totals = as_torch_memory(record);
    if (totals->start_ns == ABSENT || totals->allocated_bytes < 0 ||
        (totals->component && !text_is(totals->component, "PTA")))
        return;
    struct memory_curve *const curve = &device_of(devices, totals->device)->curve;
    if (!curve->count) {
        curve->first_ns = totals->start_ns;
        curve->count = 1;
        curve->bin_ns = 1;
    }
    const int64_t offset_ns = MAX(subtract_clamped(totals->start_ns, curve->first_ns), 0);
    while (offset_ns / curve->bin_ns >= REPORT_MEMORY_BINS)
        widen_bins(curve);
    const size_t at = (size_t)(offset_ns / curve->bin_ns);
    for (; curve->count <= at; curve->count++) {
        const struct memory_level held = curve->bins[curve->count - 1].last;
        curve->bins[curve->count] = (struct memory_bin){held, held};
    }
    const struct memory_level level = {totals->allocated_bytes, MAX(totals->reserved_bytes, 0)};
    extend_bin(&curve->bins[at], (struct memory_bin){level, level});
}

static void add_peak(void *devices, const struct detail_input *input, const struct record *record)
{
    const struct memory_peak *const peak = as_memory_peak(record);
    if (peak->is_highest != true || peak->allocated_bytes <= 0)
        return;
    struct followed_device *const device = device_of(devices, peak->device);
    device->has_peak = true;
    device->peak = *peak;
    device->peak.rank = or_else(peak->rank, input->context->capture->rank);
}

static void merge_holder(void *into, const void *from)
{
    struct memory_holder *const sum = into, earlier = *sum;
    *sum = *(const struct memory_holder *)from;
    sum->size_bytes = add_clamped(sum->size_bytes, earlier.size_bytes);
    sum->blocks += earlier.blocks;
}

static void add_block(void *devices, const struct detail_input *input, const struct record *record)
{
    (void)input;
    const struct live_block *const block = as_live_block(record);
    struct keyed_sums *const holders = &device_of(devices, block->device)->holders;
    const struct memory_holder holder = {block->op, block->module, MAX(block->size_bytes, 0),
                                         block->is_remainder != true};
    holders->item_size = sizeof holder;
    holders->merge = merge_holder;
    keyed_sums_add(holders, key_with_text(key_with_text(0, block->op), block->module), &holder);
}

static double holder_size(const void *holder)
{
    return (double)((const struct memory_holder *)holder)->size_bytes;
}

static void take_holder(void *state, const void *holder)
{
    struct memory_summary *const summary = state;
    top_add(TOP_LIST(summary->holders, holder_size), summary->holder_count++, holder);
}

static void close_capture(void *devices, struct report_details *details)
{
    struct memory_summary *const summary = &details->memory;
    struct followed_device *device;
    MAP_EACH (device, devices) {
        const bool is_highest = device->peak.allocated_bytes > summary->peak.allocated_bytes;
        summary->devices += device->has_peak;
        if (is_highest) {
            summary->peak = device->peak;
            summary->curve = device->curve;
            summary->holder_count = 0;
        }
        keyed_sums_drain(&device->holders, is_highest ? take_holder : NULL, summary);
    }
    map_free(devices, free);
}

const struct detail_reducer memory_reducer = {.state_size = sizeof(struct map),
                                              .add = {[KIND_TORCH_MEMORY] = add_totals,
                                                      [KIND_MEMORY_PEAK] = add_peak,
                                                      [KIND_LIVE_BLOCK] = add_block},
                                              .close = close_capture};
