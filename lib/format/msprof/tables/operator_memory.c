/* operator_memory: the life of each of the graph engine's blocks, in the order of release. */
#include "format/msprof/samples/summary.h"
#include "model/graph_blocks.h"

static void add_action(struct table_run *run, const struct record *record)
{
    graph_blocks_add(run->state, as_op_memory(record));
}

static void cell_kib(struct table_run *run, int64_t bytes)
{
    cell_short(run, (double)or_else(bytes, 0) * AS_KIB, 3);
}

static void put_block(struct table_run *run, const struct torch_block *block)
{
    cell_side(run, block->device);
    cell_text(run, block->name);
    cell_kib(run, block->size_bytes);
    cell_wall_time(run, block->start_ns);
    cell_short_us(run, or_else(block->duration_ns, 0));
    cell_kib(run, block->allocated_bytes);
    cell_kib(run, block->reserved_bytes);
    cell_kib(run, block->release_allocated_bytes);
    cell_kib(run, block->release_reserved_bytes);
    table_writer_word(run->table_writer, "NPU:");
    put_int(run->table_writer->cells, or_else(block->device, 0));
    table_writer_end_row(run->table_writer);
}

static void put_blocks(struct table_run *run)
{
    struct sorter blocks = {0};
    graph_blocks_sort(run->state, &blocks);
    for (const struct torch_block *block; (block = sorter_peek(&blocks, NULL)); sorter_pop(&blocks))
        put_block(run, block);
    sorter_free(&blocks);
}

const struct table operator_memory_table = {
    .name = "operator_memory",
    .kinds = {KIND_OP_MEMORY},
    .needs_order = true,
    .state_size = sizeof(struct graph_blocks),
    .headings = "Device_id,Name,Size(KB),Allocation Time(us),Duration(us),"
                "Allocation Total Allocated(KB),Allocation Total Reserved(KB),"
                "Release Total Allocated(KB),Release Total Reserved(KB),Device",
    .record = add_action,
    .close = put_blocks,
};
