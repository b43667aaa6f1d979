/*
 * operator_memory: the life of each block, in the order of release. A release closes the last
 * allocation of the same op, address and device; sorting by those brings the two together.
 */
#include "base/spill/sorter.h"
#include "format/msprof/samples/summary.h"

struct life {
    struct op_memory allocation, release; /* the latter is blank if none came */
};

static int64_t block_key(const struct op_memory *event)
{
    const uint64_t words[] = {(uint64_t)event->device, (uint64_t)event->address,
                              event->name ? event->name->hash : 0};
    return (int64_t)hash_bytes(words, sizeof words);
}

static void add_event(struct table_run *run, const struct record *record)
{
    sorter_push(run->state, block_key(as_op_memory(record)), record, sizeof(struct op_memory));
}

static void pair_events(struct sorter *events, struct sorter *blocks)
{
    int64_t key = 0, next_key = 0;
    for (const struct op_memory *event; (event = sorter_peek(events, &key));) {
        struct life block = {*event, op_memory_blank};
        sorter_pop(events);
        if (!text_is(block.allocation.action, "allocate"))
            continue; /* the release of a block from before the capture */
        event = sorter_peek(events, &next_key);
        if (event && next_key == key && text_is(event->action, "release"))
            block.release = *event;
        sorter_push(blocks, or_else(block.release.start_ns, INT64_MAX), &block, sizeof block);
    }
}

static int by_allocation(const void *a, const void *b, void *context)
{
    (void)context;
    const struct life *const x = a, *const y = b;
    return (x->allocation.start_ns > y->allocation.start_ns) -
           (x->allocation.start_ns < y->allocation.start_ns);
}

static void cell_kib(struct table_run *run, int64_t bytes)
{
    cell_short(run, (double)or_else(bytes, 0) * AS_KIB, 3);
}

static void put_block(struct table_run *run, const struct life *block)
{
    const struct op_memory *const from = &block->allocation, *const to = &block->release;
    cell_side(run, from->device);
    cell_text(run, from->name);
    cell_kib(run, from->size_bytes);
    cell_wall_time(run, from->start_ns);
    cell_short_us(run, to->start_ns == ABSENT ? 0 : subtract_clamped(to->start_ns, from->start_ns));
    cell_kib(run, from->allocated_bytes);
    cell_kib(run, from->reserved_bytes);
    cell_kib(run, to->allocated_bytes);
    cell_kib(run, to->reserved_bytes);
    table_writer_word(run->table_writer, "NPU:");
    put_int(run->table_writer->cells, or_else(from->device, 0));
    table_writer_end_row(run->table_writer);
}

static void put_blocks(struct table_run *run)
{
    struct sorter blocks = {.compare = by_allocation};
    pair_events(run->state, &blocks);
    sorter_free(run->state);
    for (const struct life *block; (block = sorter_peek(&blocks, NULL)); sorter_pop(&blocks))
        put_block(run, block);
    sorter_free(&blocks);
}

const struct table operator_memory_table = {
    .name = "operator_memory",
    .kinds = {KIND_OP_MEMORY},
    .needs_order = true,
    .state_size = sizeof(struct sorter),
    .headings = "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),"
                "Allocation Total Allocated(KB),Allocation Total Reserved(KB),"
                "Release Total Allocated(KB),Release Total Reserved(KB),Device",
    .record = add_event,
    .close = put_blocks,
};
