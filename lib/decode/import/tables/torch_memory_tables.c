/* The PyTorch profiler's memory_record.csv and operator_memory.csv. */
#include <inttypes.h>

#include "decode/import/tables/side_row.h"

#define GRAPH_OP_PREFIX "cann::"

enum {
    RECORD_TIME,
    RECORD_DEVICE,
    RECORD_COMPONENT,
    RECORD_ALLOCATED,
    RECORD_RESERVED,
    RECORD_ACTIVE,
    RECORD_STREAM,
};

static void skip_row(const struct side_reading *reading, const char *reason)
{
    const struct saved_csv *const csv = reading->csv;
    decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                   "line %" PRId64 ": %s; the row is skipped", csv->line, reason);
}

/* An APP row repeats a sample of CANN, which the timeline or npu_mem may have given already. */
static void put_process_sample(struct side_reading *reading, const struct torch_memory *row)
{
    struct npu_memory sample = npu_memory_blank;
    sample.start_ns = row->start_ns;
    sample.device = row->device;
    sample.scope = row->component;
    sample.used_bytes = row->reserved_bytes;
    if (reading->facts & SIDE_MEMORY)
        import_put(reading->import, &sample.head);
}

static void read_totals(struct side_reading *reading)
{
    struct torch_memory row = torch_memory_blank;
    row.component = side_text(reading, RECORD_COMPONENT);
    if (text_is(row.component, "PTA+GE")) /* the sum of two other rows */
        return;
    row.start_ns = side_time(reading, RECORD_TIME);
    row.device = side_device(reading, RECORD_DEVICE);
    row.allocated_bytes = side_bytes(reading, RECORD_ALLOCATED, MIB);
    row.reserved_bytes = side_bytes(reading, RECORD_RESERVED, MIB);
    row.active_bytes = side_bytes(reading, RECORD_ACTIVE, MIB);
    row.stream_ptr = side_cell_number(reading, side_cell(reading, RECORD_STREAM), 0);
    if (!side_row_is_complete(reading, row.start_ns))
        return;
    if (row.reserved_bytes == ABSENT)
        skip_row(reading, "it has no Total Reserved(MB)");
    else if (text_is(row.component, "APP"))
        put_process_sample(reading, &row);
    else if (list_contains("PTA,GE,WORKSPACE", text_or(row.component, "none")))
        import_put(reading->import, &row.head);
    else
        skip_row(reading, "its Component is not APP, PTA, GE, PTA+GE or WORKSPACE");
}

enum {
    BLOCK_TIME,
    BLOCK_DEVICE,
    BLOCK_NAME,
    BLOCK_SIZE,
    BLOCK_DURATION,
    BLOCK_ACTIVE_DURATION,
    BLOCK_ALLOCATED,
    BLOCK_RESERVED,
    BLOCK_ACTIVE,
    BLOCK_RELEASE_ALLOCATED,
    BLOCK_RELEASE_RESERVED,
    BLOCK_RELEASE_ACTIVE,
    BLOCK_STREAM,
    BLOCK_RELEASE_TIME,
};

static void read_block(struct side_reading *reading)
{
    struct torch_block block = torch_block_blank;
    block.start_ns = side_time(reading, BLOCK_TIME);
    if (block.start_ns == ABSENT && side_time(reading, BLOCK_RELEASE_TIME) != ABSENT &&
        !reading->bad_cell)
        return; /* old releases also list blocks that were allocated before profiling */
    block.duration_ns = side_duration(reading, BLOCK_DURATION);
    block.device = side_device(reading, BLOCK_DEVICE);
    block.name = side_text(reading, BLOCK_NAME);
    block.component = TEXT("PTA");
    if (text_starts_with(block.name, GRAPH_OP_PREFIX)) {
        block.component = TEXT("GE");
        block.name = text_of(block.name->bytes + strlen(GRAPH_OP_PREFIX));
    }
    block.size_bytes = side_bytes(reading, BLOCK_SIZE, KIB);
    block.active_duration_ns = side_duration(reading, BLOCK_ACTIVE_DURATION);
    block.allocated_bytes = side_bytes(reading, BLOCK_ALLOCATED, MIB);
    block.reserved_bytes = side_bytes(reading, BLOCK_RESERVED, MIB);
    block.active_bytes = side_bytes(reading, BLOCK_ACTIVE, MIB);
    block.release_allocated_bytes = side_bytes(reading, BLOCK_RELEASE_ALLOCATED, MIB);
    block.release_reserved_bytes = side_bytes(reading, BLOCK_RELEASE_RESERVED, MIB);
    block.release_active_bytes = side_bytes(reading, BLOCK_RELEASE_ACTIVE, MIB);
    block.stream_ptr = side_cell_number(reading, side_cell(reading, BLOCK_STREAM), 0);
    if (!side_row_is_complete(reading, block.start_ns))
        return;
    if (block.size_bytes == ABSENT)
        skip_row(reading, "it has no Size(KB)");
    else
        import_put(reading->import, &block.head);
}

// clang-format off
const struct side_table side_memory_record = {
    "memory_record.csv", SIDE_TORCH_MEMORY, "timestamp",
    {"timestampus", "devicetype", "component", "totalallocatedmb", "totalreservedmb",
     "totalactivemb", "streamptr"},
    read_totals};

const struct side_table side_operator_memory = {
    "operator_memory.csv", SIDE_TORCH_BLOCKS, "allocationtime",
    {"allocationtimeus", "devicetype", "name", "sizekb", "durationus", "activedurationus",
     "allocationtotalallocatedmb", "allocationtotalreservedmb", "allocationtotalactivemb",
     "releasetotalallocatedmb", "releasetotalreservedmb", "releasetotalactivemb", "streamptr",
     "releasetimeus"},
    read_block};
// clang-format on
