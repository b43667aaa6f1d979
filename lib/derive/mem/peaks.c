#include "derive/mem/peaks.h"

#include <inttypes.h>

#include "base/memory.h"

struct step_range {
    int64_t step, end_ns;
};

struct held_block {
    int64_t start_ns, end_ns, bytes;
    const struct text *op, *module, *source;
};

struct device_memory {
    enum allocator allocator; /* the one whose peaks are found */
    struct memory_peak now;   /* the latest figures; its time and op are not set */
    struct memory_peak in_step, outside_steps, highest;
    struct step_range device_step;
    int64_t step_start_bytes; /* the total from which the growth of in_step counts */
    struct held_block last_block;
    struct map module_bytes;
    struct sorter releases; /* the sizes of live blocks, by time of release */
    struct spool peaks, blocks;
};

struct peak_search {
    const struct memory_events *events;
    const struct capture_context *context;
    struct map devices;
    struct sorter device_order;
    struct step_range host_step;
};

static struct device_memory *device_of(struct peak_search *search, int64_t number)
{
    struct device_memory *device = map_get(&search->devices, (uint64_t)number);
    if (device)
        return device;
    device = map_obtain(&search->devices, (uint64_t)number, sizeof *device);
    sorter_push(&search->device_order, number, &number, sizeof number);
    const bool is_torch = map_get(&search->events->torch_devices, (uint64_t)number);
    device->allocator = is_torch ? ALLOCATOR_TORCH : ALLOCATOR_GRAPH;
    device->now = device->in_step = device->outside_steps = device->highest = memory_peak_blank;
    device->now.rank = search->context->capture->rank;
    device->now.device = number;
    device->now.component = is_torch ? TEXT("PTA") : TEXT("GE");
    device->device_step.step = device->step_start_bytes = device->last_block.start_ns = ABSENT;
    return device;
}

static void add_sample(struct device_memory *device, const struct memory_event *sample)
{
    struct memory_peak *const now = &device->now;
    const bool is_process = text_is(sample->name, "APP");
    if (sample->type == MEMORY_SCOPE_SAMPLE) {
        *(is_process ? &now->process_bytes : &now->device_bytes) = sample->bytes;
    } else if (text_is(sample->name, "HCCL")) {
        now->hccl_bytes = sample->bytes;
    } else if (!is_process) {
        int64_t *const bytes = map_obtain(&device->module_bytes, sample->name->hash, sizeof *bytes);
        now->cann_bytes = add_clamped(or_else(now->cann_bytes, 0), sample->bytes - *bytes);
        *bytes = sample->bytes;
    }
}

/* A block counts at the moment of its allocation, even if the clock shows no lifetime. */
static int64_t held_until(const struct held_block *block)
{
    return MAX(block->end_ns, add_clamped(block->start_ns, 1));
}

static void add_block(struct device_memory *device, const struct held_block *block)
{
    device->last_block = *block;
    device->now.live_blocks = or_else(device->now.live_blocks, 0) + 1;
    device->now.live_bytes = add_clamped(or_else(device->now.live_bytes, 0), block->bytes);
    if (block->end_ns != INT64_MAX)
        sorter_push(&device->releases, held_until(block), &block->bytes, sizeof block->bytes);
    memcpy(spool_push(&device->blocks, sizeof *block), block, sizeof *block);
}

static void release_blocks(struct device_memory *device, int64_t time_ns)
{
    for (const int64_t *bytes;
         (bytes = sorter_peek_before(&device->releases, add_clamped(time_ns, 1)));
         sorter_pop(&device->releases)) {
        device->now.live_blocks--;
        device->now.live_bytes = subtract_clamped(device->now.live_bytes, *bytes);
    }
}

static void keep_peak(struct device_memory *device, const struct memory_peak *peak)
{
    if (peak->allocated_bytes > device->highest.allocated_bytes)
        device->highest = *peak;
    memcpy(spool_push(&device->peaks, sizeof *peak), peak, sizeof *peak);
}

static void end_step(struct device_memory *device)
{
    struct memory_peak *const peak = &device->in_step;
    if (peak->iteration == ABSENT)
        return;
    peak->growth_bytes = subtract_clamped(peak->end_bytes, device->step_start_bytes);
    device->step_start_bytes = peak->end_bytes;
    keep_peak(device, peak);
    *peak = memory_peak_blank;
}

static struct memory_peak peak_now(const struct device_memory *device, int64_t time_ns)
{
    struct memory_peak peak = device->now;
    peak.peak_ns = time_ns;
    if (device->last_block.start_ns == time_ns) {
        peak.op = device->last_block.op;
        peak.module = device->last_block.module;
    }
    if (peak.reserved_bytes != ABSENT)
        peak.unallocated_bytes = subtract_clamped(peak.reserved_bytes, peak.allocated_bytes);
    return peak;
}

static bool is_cache_miss(const struct memory_peak *before, const struct memory_event *totals)
{
    return before->reserved_bytes != ABSENT && totals->reserved_bytes > before->reserved_bytes &&
           totals->bytes > before->allocated_bytes && totals->bytes <= before->reserved_bytes;
}

static int64_t allocated_before(const struct device_memory *device,
                                const struct memory_event *totals)
{
    if (device->now.allocated_bytes != ABSENT)
        return device->now.allocated_bytes;
    return device->last_block.start_ns == totals->start_ns
               ? subtract_clamped(totals->bytes, device->last_block.bytes)
               : add_clamped(totals->bytes, totals->released_bytes);
}

static void add_totals(struct device_memory *device, const struct memory_event *totals,
                       struct step_range range)
{
    const int64_t step = totals->start_ns <= range.end_ns ? range.step : ABSENT;
    if (step != ABSENT && step != device->in_step.iteration)
        end_step(device);
    if (step != ABSENT && device->step_start_bytes == ABSENT)
        device->step_start_bytes = allocated_before(device, totals);
    struct memory_peak *const peak = step == ABSENT ? &device->outside_steps : &device->in_step;
    const int64_t misses = or_else(peak->cache_misses, 0) + is_cache_miss(&device->now, totals);
    const int64_t max_reserved = MAX(peak->max_reserved_bytes, totals->reserved_bytes);
    device->now.allocated_bytes = totals->bytes;
    device->now.reserved_bytes = totals->reserved_bytes;
    release_blocks(device, totals->start_ns);
    if (totals->bytes > peak->allocated_bytes)
        *peak = peak_now(device, totals->start_ns);
    peak->iteration = step;
    peak->cache_misses = misses;
    peak->max_reserved_bytes = max_reserved;
    peak->end_bytes = totals->bytes;
}

static void add_device_event(struct peak_search *search, const struct memory_event *event)
{
    struct device_memory *const device = device_of(search, event->device);
    if (event->type == MEMORY_DEVICE_STEP) {
        device->device_step = (struct step_range){event->step, event->end_ns};
    } else if (event->type == MEMORY_MODULE_SAMPLE || event->type == MEMORY_SCOPE_SAMPLE) {
        add_sample(device, event);
    } else if (event->type == MEMORY_BLOCK) {
        if (event->allocator == device->allocator)
            add_block(device, &(struct held_block){event->start_ns, event->end_ns, event->bytes,
                                                   event->name, event->module, event->source});
    } else if (event->allocator == device->allocator) {
        add_totals(device, event,
                   search->events->uses_host_steps ? search->host_step : device->device_step);
    } else if (event->allocator == ALLOCATOR_WORKSPACE) {
        device->now.workspace_bytes = event->reserved_bytes;
    } else {
        device->now.graph_bytes = event->reserved_bytes;
    }
}

/* Results */

/* Blocks may be missing from an export. Then nothing is known about their age. */
static void set_remainder(struct memory_peak *peak, bool has_blocks)
{
    if (!has_blocks)
        return;
    peak->live_blocks = or_else(peak->live_blocks, 0);
    peak->live_bytes = or_else(peak->live_bytes, 0);
    peak->earlier_bytes = MAX(subtract_clamped(peak->allocated_bytes, peak->live_bytes), 0);
}

static void put_peaks(struct device_memory *device, memory_callback *put, void *context)
{
    for (struct memory_peak *peak; (peak = spool_peek(&device->peaks)); spool_pop(&device->peaks)) {
        peak->is_highest = peak->peak_ns == device->highest.peak_ns &&
                           peak->iteration == device->highest.iteration;
        set_remainder(peak, device->blocks.count);
        put(context, &peak->head);
    }
}

static void put_live_blocks(struct device_memory *device, memory_callback *put, void *context)
{
    struct memory_peak *const peak = &device->highest;
    set_remainder(peak, device->blocks.count);
    if (peak->live_bytes > peak->allocated_bytes)
        diag_note(
            "device %" PRId64 ": the blocks at the peak exceed the allocator's total by %" PRId64
            " bytes; the records of some releases are missing",
            or_else(peak->device, 0), subtract_clamped(peak->live_bytes, peak->allocated_bytes));
    struct live_block live = live_block_blank;
    live.rank = peak->rank;
    live.device = peak->device;
    live.iteration = peak->iteration;
    struct live_block remainder = live;
    remainder.size_bytes = peak->earlier_bytes;
    remainder.op = TEXT("(before profiling)");
    remainder.is_remainder = true;
    struct sorter by_size = {0};
    if (remainder.size_bytes > 0)
        sorter_push(&by_size, -remainder.size_bytes, &remainder, sizeof remainder);
    for (const struct held_block *block;
         (block = spool_peek(&device->blocks)) && block->start_ns <= peak->peak_ns;
         spool_pop(&device->blocks)) {
        if (held_until(block) <= peak->peak_ns)
            continue;
        live.size_bytes = block->bytes;
        live.op = block->op;
        live.module = block->module;
        live.source = block->source;
        live.age_ns = subtract_clamped(peak->peak_ns, block->start_ns);
        live.lifetime_ns =
            block->end_ns == INT64_MAX ? ABSENT : subtract_clamped(block->end_ns, block->start_ns);
        sorter_push(&by_size, -live.size_bytes, &live, sizeof live);
    }
    for (const struct record *record; (record = sorter_peek(&by_size, NULL)); sorter_pop(&by_size))
        put(context, record);
    sorter_free(&by_size);
}

static void put_device(struct device_memory *device, memory_callback *put, void *context)
{
    end_step(device);
    if (device->outside_steps.allocated_bytes > device->highest.allocated_bytes)
        keep_peak(device, &device->outside_steps);
    if (!device->peaks.count)
        return;
    put_peaks(device, put, context);
    put_live_blocks(device, put, context);
}

static void free_device(void *state)
{
    struct device_memory *const device = state;
    map_free(&device->module_bytes, free);
    sorter_free(&device->releases);
    spool_free(&device->peaks);
    spool_free(&device->blocks);
    free(device);
}

void memory_find_peaks(struct memory_events *events, const struct capture_context *context,
                       memory_callback *put, void *put_context)
{
    struct peak_search search = {.events = events, .context = context, .host_step.step = ABSENT};
    const struct memory_event *event;
    for (; (event = spool_peek(&events->first_samples)); spool_pop(&events->first_samples))
        add_device_event(&search, event);
    for (; (event = sorter_peek(&events->sorted, NULL)); sorter_pop(&events->sorted)) {
        if (event->type == MEMORY_HOST_STEP)
            search.host_step = (struct step_range){event->step, event->end_ns};
        else
            add_device_event(&search, event);
    }
    for (const int64_t *number; (number = sorter_peek(&search.device_order, NULL));
         sorter_pop(&search.device_order))
        put_device(map_get(&search.devices, (uint64_t)*number), put, put_context);
    sorter_free(&search.device_order);
    map_free(&search.devices, free_device);
}
