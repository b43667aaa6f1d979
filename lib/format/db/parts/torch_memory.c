/* MEMORY_RECORD and OP_MEMORY: the totals and the blocks of PyTorch and of the graph engine. */
#include "format/db/parts/db_part.h"
#include "format/torch/memory_rows.h"
#include "model/graph_blocks.h"

static const struct db_table totals_table = {
    "MEMORY_RECORD", "component INTEGER, timestamp INTEGER, totalAllocated INTEGER, "
                     "totalReserved INTEGER, totalActive INTEGER, streamPtr INTEGER, "
                     "deviceId INTEGER"};
static const struct db_table block_table = {
    "OP_MEMORY",
    "name INTEGER, size INTEGER, allocationTime INTEGER, releaseTime INTEGER, "
    "activeReleaseTime INTEGER, duration INTEGER, activeDuration INTEGER, "
    "allocationTotalAllocated INTEGER, allocationTotalReserved INTEGER, "
    "allocationTotalActive INTEGER, releaseTotalAllocated INTEGER, releaseTotalReserved INTEGER, "
    "releaseTotalActive INTEGER, streamPtr INTEGER, deviceId INTEGER"};

struct state {
    struct memory_totals totals;
    struct graph_blocks graph_blocks;
};

static struct value time_after(const struct db_run *run, int64_t start_ns, int64_t duration_ns)
{
    return db_end_time(run, duration_ns == ABSENT ? ABSENT : start_ns, duration_ns);
}

static void put_block(struct db_run *run, const struct torch_block *block)
{
    DB_INSERT(run->db, &block_table,
              block->name ? db_name(run->db, block->name) : int_value(VENDOR_NONE),
              int_value(block->size_bytes), db_time(run, block->start_ns),
              time_after(run, block->start_ns, block->duration_ns),
              time_after(run, block->start_ns, block->active_duration_ns),
              int_value(block->duration_ns), int_value(block->active_duration_ns),
              int_value(block->allocated_bytes), int_value(block->reserved_bytes),
              int_value(block->active_bytes), int_value(block->release_allocated_bytes),
              int_value(block->release_reserved_bytes), int_value(block->release_active_bytes),
              int_value(block->stream_ptr), int_value(block->device));
}

static void take_record(struct db_run *run, const struct record *record)
{
    struct state *const state = run->state;
    memory_totals_add(&state->totals, record);
    if (record->kind == KIND_TORCH_BLOCK)
        put_block(run, as_torch_block(record));
    else if (record->kind == KIND_OP_MEMORY)
        graph_blocks_add(&state->graph_blocks, as_op_memory(record));
}

static void close_part(struct db_run *run)
{
    struct state *const state = run->state;
    for (struct torch_memory row; memory_totals_take(&state->totals, &row);)
        DB_INSERT(run->db, &totals_table, db_name(run->db, row.component),
                  db_time(run, row.start_ns), int_value(row.allocated_bytes),
                  int_value(row.reserved_bytes), int_value(or_else(row.active_bytes, 0)),
                  int_value(row.stream_ptr), int_value(row.device));
    for (struct torch_block block; graph_blocks_take(&state->graph_blocks, &block);)
        put_block(run, &block);
}

const struct db_part torch_memory_db_part = {
    .kinds = {KIND_TORCH_MEMORY, KIND_TORCH_BLOCK, KIND_OP_MEMORY},
    .is_torch = true,
    .state_size = sizeof(struct state),
    .record = take_record,
    .close = close_part,
};
