#include "derive/mem/memory_events.h"

#include "base/memory.h"
#include "stream/values.h"

static int by_type(const void *a, const void *b, void *context)
{
    (void)context;
    const struct memory_event *const x = a, *const y = b;
    return (x->type > y->type) - (x->type < y->type);
}

static void push(struct memory_events *events, const struct memory_event *event)
{
    if (event->start_ns != ABSENT)
        sorter_push(&events->sorted, event->start_ns, event, sizeof *event);
}

static enum allocator allocator_of(const struct text *component)
{
    if (text_is(component, "GE"))
        return ALLOCATOR_GRAPH;
    return text_is(component, "WORKSPACE") ? ALLOCATOR_WORKSPACE : ALLOCATOR_TORCH;
}

static void add_totals(struct memory_events *events, const struct torch_memory *totals)
{
    const enum allocator allocator = allocator_of(totals->component);
    if (totals->allocated_bytes == ABSENT)
        return;
    events->has_totals = true;
    if (allocator == ALLOCATOR_TORCH)
        map_put(&events->torch_devices, (uint64_t)totals->device, events);
    const int64_t released = text_is(totals->action, "release") ? totals->size_bytes : 0;
    push(events, &(struct memory_event){MEMORY_TOTALS, allocator, totals->start_ns, totals->device,
                                        .bytes = totals->allocated_bytes,
                                        .reserved_bytes = totals->reserved_bytes,
                                        .released_bytes = MAX(released, 0)});
}

static void add_block(struct memory_events *events, const struct torch_block *block)
{
    push(events, &(struct memory_event){
                     MEMORY_BLOCK, allocator_of(block->component), block->start_ns, block->device,
                     block->name, MAX(block->size_bytes, 0), .end_ns = block_release_ns(block),
                     .module = block->module, .source = block->source});
}

static void add_sample(struct memory_events *events, const struct memory_event *sample)
{
    if (!sample->name || sample->bytes < 0)
        return;
    const uint64_t words[] = {sample->type, (uint64_t)sample->device, sample->name->hash};
    if (!map_put(&events->series, hash_bytes(words, sizeof words), events))
        memcpy(spool_push(&events->first_samples, sizeof *sample), sample, sizeof *sample);
    push(events, sample);
}

static void add_device_step(void *context, const struct iteration *step)
{
    struct memory_events *const events = context;
    events->has_found_steps |= text_is(step->source, "anchor") || text_is(step->source, "auto");
    push(events, &(struct memory_event){MEMORY_DEVICE_STEP, .start_ns = step->start_ns,
                                        .device = step->device, .end_ns = iteration_end(step),
                                        .step = step->iteration});
}

static void add_record(struct memory_events *events, const struct record *record)
{
    if (record->kind == KIND_TORCH_MEMORY) {
        add_totals(events, as_torch_memory(record));
    } else if (record->kind == KIND_TORCH_BLOCK) {
        add_block(events, as_torch_block(record));
    } else if (record->kind == KIND_OP_MEMORY) {
        const struct torch_memory totals = graph_totals(as_op_memory(record));
        add_totals(events, &totals);
        graph_blocks_add(&events->graph_blocks, as_op_memory(record));
    } else if (record->kind == KIND_MODULE_MEMORY) {
        const struct module_memory *const sample = as_module_memory(record);
        add_sample(events,
                   &(struct memory_event){MEMORY_MODULE_SAMPLE, .start_ns = sample->start_ns,
                                          sample->device, sample->module, sample->reserved_bytes});
    } else if (record->kind == KIND_NPU_MEMORY) {
        const struct npu_memory *const sample = as_npu_memory(record);
        add_sample(events,
                   &(struct memory_event){MEMORY_SCOPE_SAMPLE, .start_ns = sample->start_ns,
                                          sample->device, sample->scope, sample->used_bytes});
    } else {
        counted_steps_add(&events->steps, as_iteration(record));
    }
}

static int64_t int_at(const struct values *values, uint32_t row)
{
    const struct value value = values_at(values, row);
    return value.type == TYPE_INT ? value.as.integer : ABSENT;
}

/* Few ops are steps, so this reads only the fields that it needs. */
static void add_host_steps(struct memory_events *events, struct batch *batch)
{
    static struct values steps, starts, durations;
    batch_values(batch, TEXT("step"), &steps);
    if (steps.count == 1 && int_at(&steps, 0) == ABSENT)
        return;
    batch_values(batch, TEXT("start_ns"), &starts);
    batch_values(batch, TEXT("duration_ns"), &durations);
    for (uint32_t row = 0; row < batch->count; row++) {
        if (int_at(&steps, row) == ABSENT)
            continue;
        const int64_t start_ns = int_at(&starts, row);
        const int64_t end_ns = add_clamped(start_ns, MAX(int_at(&durations, row), 0));
        events->uses_host_steps = true;
        push(events, &(struct memory_event){MEMORY_HOST_STEP, .start_ns = start_ns,
                                            .end_ns = end_ns, .step = int_at(&steps, row)});
    }
}

void memory_events_open(struct memory_events *events)
{
    *events = (struct memory_events){.sorted.compare = by_type,
                                     .steps = {.take = add_device_step, .context = events}};
}

void memory_events_add(struct memory_events *events, struct batch *batch)
{
    switch (batch->kind->id) {
    case KIND_TORCH_OP:
        add_host_steps(events, batch);
        break;
    case KIND_TORCH_MEMORY:
    case KIND_TORCH_BLOCK:
    case KIND_OP_MEMORY:
    case KIND_MODULE_MEMORY:
    case KIND_NPU_MEMORY:
    case KIND_ITERATION: {
        const struct rows *const rows = batch_rows(batch);
        for (uint32_t i = 0; i < rows->count; i++)
            add_record(events, rows_at(rows, i));
        break;
    }
    default:
        break;
    }
}

void memory_events_finish(struct memory_events *events)
{
    counted_steps_finish(&events->steps);
    events->uses_host_steps &= !events->has_found_steps;
    for (struct torch_block block; graph_blocks_take(&events->graph_blocks, &block);)
        add_block(events, &block);
}

void memory_events_free(struct memory_events *events)
{
    sorter_free(&events->sorted);
    spool_free(&events->first_samples);
    map_free(&events->torch_devices, NULL);
    map_free(&events->series, NULL);
}
