#include "format/torch/memory_rows.h"

#include "base/memory.h"

static bool is_graph_engine(const struct torch_memory *row)
{
    return text_is(row->component, "GE");
}

static int graph_engine_last(const void *left, const void *right, void *context)
{
    (void)context;
    return is_graph_engine(left) - is_graph_engine(right);
}

void memory_totals_add(struct memory_totals *totals, const struct record *record)
{
    struct torch_memory row = torch_memory_blank;
    if (record->kind == KIND_TORCH_MEMORY) {
        row = *as_torch_memory(record);
    } else if (record->kind == KIND_OP_MEMORY) {
        const struct op_memory *const event = as_op_memory(record);
        row.start_ns = event->start_ns;
        row.device = event->device;
        row.component = TEXT("GE");
        row.allocated_bytes = event->allocated_bytes;
        row.reserved_bytes = event->reserved_bytes;
    } else {
        return;
    }
    totals->events.compare = graph_engine_last;
    sorter_push(&totals->events, row.start_ns, &row, sizeof row);
}

static int64_t add_bytes(int64_t a, int64_t b)
{
    return add_clamped(or_else(a, 0), or_else(b, 0));
}

static struct torch_memory add_other_side(struct map *latest, const struct torch_memory *row)
{
    struct torch_memory *const sides = map_obtain(latest, (uint64_t)row->device, 2 * sizeof *row);
    const struct torch_memory *const other = &sides[!is_graph_engine(row)];
    sides[is_graph_engine(row)] = *row;
    struct torch_memory sum = *row;
    sum.component = TEXT("PTA+GE");
    sum.allocated_bytes = add_bytes(row->allocated_bytes, other->allocated_bytes);
    sum.reserved_bytes = add_bytes(row->reserved_bytes, other->reserved_bytes);
    sum.active_bytes = add_bytes(row->active_bytes, other->active_bytes);
    if (!or_else(row->stream_ptr, 0) && other->component)
        sum.stream_ptr = other->stream_ptr;
    return sum;
}

bool memory_totals_take(struct memory_totals *totals, struct torch_memory *row)
{
    if (totals->has_sum) {
        totals->has_sum = false;
        *row = totals->sum;
        return true;
    }
    const struct torch_memory *const next = sorter_peek(&totals->events, NULL);
    if (!next) {
        sorter_free(&totals->events);
        map_free(&totals->latest, free);
        return false;
    }
    *row = *next;
    sorter_pop(&totals->events);
    totals->has_sum = !text_is(row->component, "WORKSPACE");
    if (totals->has_sum)
        totals->sum = add_other_side(&totals->latest, row);
    return true;
}
