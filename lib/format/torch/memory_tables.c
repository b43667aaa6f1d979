/* The PyTorch profiler's memory_record.csv and operator_memory.csv. */
#include "format/msprof/tables/table.h"
#include "format/torch/memory_rows.h"
#include "model/graph_blocks.h"

enum { KIB_BYTES = 1 << 10, MIB_BYTES = 1 << 20 };

/* The cells of these tables are empty for an absent value. */

ALWAYS_INLINE void cell_size(struct table_run *run, int64_t bytes, int64_t unit)
{
    struct buffer *const cell = table_writer_cell(run->table_writer);
    if (bytes != ABSENT)
        put_real(cell, (double)bytes / (double)unit);
}

static void cell_totals(struct table_run *run, int64_t allocated, int64_t reserved, int64_t active)
{
    cell_size(run, allocated, MIB_BYTES);
    cell_size(run, reserved, MIB_BYTES);
    cell_size(run, active, MIB_BYTES);
}

static void cell_time_after(struct table_run *run, int64_t start_ns, int64_t duration_ns)
{
    if (start_ns == ABSENT || duration_ns == ABSENT)
        table_writer_word(run->table_writer, "");
    else
        cell_wall_time(run, add_clamped(start_ns, duration_ns));
}

/* That profiler copies the graph engine's durations from msprof, and gives its own a tab. */
static void cell_duration(struct table_run *run, const struct torch_block *block, int64_t ns)
{
    if (ns == ABSENT) {
        table_writer_word(run->table_writer, "");
    } else if (text_is(block->component, "GE")) {
        put_real(table_writer_cell(run->table_writer), (double)ns / NS_PER_US);
    } else {
        cell_us(run, ns);
        if (run->table_writer->style == TABLE_STYLE_CSV)
            buffer_add_char(run->table_writer->cells, '\t');
    }
}

static void end_row(struct table_run *run, int64_t stream_ptr, int64_t device)
{
    table_writer_int(run->table_writer, stream_ptr, "");
    table_writer_word(run->table_writer, "NPU:");
    put_int(run->table_writer->cells, or_else(device, 0));
    table_writer_end_row(run->table_writer);
}

static void put_totals(struct table_run *run, const struct torch_memory *row)
{
    table_writer_text(run->table_writer, row->component, "");
    cell_time_after(run, row->start_ns, 0);
    cell_totals(run, row->allocated_bytes, row->reserved_bytes, row->active_bytes);
    end_row(run, row->stream_ptr, row->device);
}

/* The samples of the process come first. */
static void add_totals(struct table_run *run, const struct record *record)
{
    memory_totals_add(run->state, record);
    if (record->kind != KIND_NPU_MEMORY || !text_is(as_npu_memory(record)->scope, "APP"))
        return;
    const struct npu_memory *const sample = as_npu_memory(record);
    struct torch_memory row = torch_memory_blank;
    row.component = sample->scope;
    row.start_ns = sample->start_ns;
    row.device = sample->device;
    row.reserved_bytes = sample->used_bytes;
    put_totals(run, &row);
}

static void close_totals(struct table_run *run)
{
    for (struct torch_memory row; memory_totals_take(run->state, &row);)
        put_totals(run, &row);
}

const struct table torch_memory_record_table = {
    .name = "torch_memory_record",
    .kinds = {KIND_TORCH_MEMORY, KIND_OP_MEMORY, KIND_NPU_MEMORY},
    .only_by_name = true,
    .state_size = sizeof(struct memory_totals),
    .headings = "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),"
                "Stream Ptr,Device Type",
    .record = add_totals,
    .close = close_totals,
};

static void put_block(struct table_run *run, const struct torch_block *block)
{
    const struct text *name = block->name;
    if (text_is(block->component, "GE"))
        name = text_format("cann::%.*s", TEXT_MAX / 2, text_or(name, NOT_AVAILABLE));
    table_writer_text(run->table_writer, name, "");
    cell_size(run, block->size_bytes, KIB_BYTES);
    cell_time_after(run, block->start_ns, 0);
    cell_time_after(run, block->start_ns, block->duration_ns);
    cell_time_after(run, block->start_ns, block->active_duration_ns);
    cell_duration(run, block, block->duration_ns);
    cell_duration(run, block, block->active_duration_ns);
    cell_totals(run, block->allocated_bytes, block->reserved_bytes, block->active_bytes);
    cell_totals(run, block->release_allocated_bytes, block->release_reserved_bytes,
                block->release_active_bytes);
    end_row(run, block->stream_ptr, block->device);
}

/* The graph engine's blocks come last, in msprof's order. */
static void add_block(struct table_run *run, const struct record *record)
{
    if (record->kind == KIND_OP_MEMORY)
        graph_blocks_add(run->state, as_op_memory(record));
    else if (text_is(as_torch_block(record)->component, "GE"))
        graph_blocks_add_paired(run->state, as_torch_block(record));
    else
        put_block(run, as_torch_block(record));
}

static void close_blocks(struct table_run *run)
{
    struct sorter blocks = {0};
    graph_blocks_sort(run->state, &blocks);
    for (const struct torch_block *block; (block = sorter_peek(&blocks, NULL)); sorter_pop(&blocks))
        put_block(run, block);
    sorter_free(&blocks);
}

const struct table torch_operator_memory_table = {
    .name = "torch_operator_memory",
    .kinds = {KIND_TORCH_BLOCK, KIND_OP_MEMORY},
    .only_by_name = true,
    .needs_order = true,
    .state_size = sizeof(struct graph_blocks),
    .headings = "Name,Size(KB),Allocation Time(us),Release Time(us),Active Release Time(us),"
                "Duration(us),Active Duration(us),Allocation Total Allocated(MB),"
                "Allocation Total Reserved(MB),Allocation Total Active(MB),"
                "Release Total Allocated(MB),Release Total Reserved(MB),Release Total Active(MB),"
                "Stream Ptr,Device Type",
    .record = add_block,
    .close = close_blocks,
};
