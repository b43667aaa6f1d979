#include "derive/mem/memory_events.h"

#include "base/memory.h"
#include "stream/values.h"

static int by_type(const void *a, const void *b, void *context)
{
    (void)context;
    const struct memory_event *const x = a, *const y = b;
    if (x->type != y->type)
        return x->type < y->type ? -1 : 1;
    return x->type == MEMORY_MODULE_CALL ? (x->end_ns < y->end_ns) - (x->end_ns > y->end_ns) : 0;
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
    push(events,
         &(struct memory_event){MEMORY_BLOCK, allocator_of(block->component), block->start_ns,
                                block->device, block->name, MAX(block->size_bytes, 0),
                                .end_ns = block_release_ns(block), .thread = block->thread});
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

/* Few ops are steps, and few Python calls are modules. So this reads only the fields it needs. */
static void add_ranges(struct memory_events *events, struct batch *batch,
                       enum memory_event_type type)
{
    static struct values labels, starts, durations, threads;
    const bool is_step = type == MEMORY_HOST_STEP;
    batch_values(batch, is_step ? TEXT("step") : TEXT("module"), &labels);
    if (labels.count == 1 && !values_at(&labels, 0).type)
        return;
    batch_values(batch, TEXT("start_ns"), &starts);
    batch_values(batch, TEXT("duration_ns"), &durations);
    batch_values(batch, TEXT("thread"), &threads);
    for (uint32_t row = 0; row < batch->count; row++) {
        const struct value label = values_at(&labels, row);
        if (label.type != (is_step ? TYPE_INT : TYPE_STRING))
            continue;
        struct memory_event event = {type, .start_ns = int_at(&starts, row)};
        event.end_ns = add_clamped(event.start_ns, MAX(int_at(&durations, row), 0));
        if (is_step) {
            event.step = label.as.integer;
            events->uses_host_steps = true;
        } else {
            event.name = label.as.text;
            event.thread = int_at(&threads, row);
        }
        push(events, &event);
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
        add_ranges(events, batch, MEMORY_HOST_STEP);
        break;
    case KIND_PYTHON_CALL:
        add_ranges(events, batch, MEMORY_MODULE_CALL);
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
