#include "decode/import/database/db_torch.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "model/python.h"
#include "model/torch.h"
#include "model/torch_database.h"

#define JOIN_STACKS                                                                                \
    "LEFT JOIN (SELECT chain, group_concat(value, ';') AS frames FROM (SELECT c.id AS chain, "     \
    "s.value FROM PYTORCH_CALLCHAINS c JOIN STRING_IDS s ON s.id = c.stack "                       \
    "ORDER BY c.id, c.stackDepth) GROUP BY chain) ON chain = callchainId"

static const struct db_field torch_op_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"name", "name", DB_STRING, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"sequenceNumber", "sequence", DB_ID, NULL},
    {"fwdThreadId", "forward_thread", DB_ID, NULL},
    {"inputShapes", "input_shapes", DB_STRING, NULL},
    {"inputDtypes", "input_dtypes", DB_STRING, NULL},
    {0},
};

static const struct db_field torch_queue_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"name", "name", DB_STRING, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"correlation", "correlation", DB_INT, NULL},
    {0},
};

static const struct db_field step_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"id", "step", DB_ID, NULL},
    {0},
};

static const struct db_field python_call_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"name", "name", DB_STRING, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {0},
};

static const struct db_field gc_pause_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"globalTid", "pid", DB_THREAD, NULL},
    {0},
};

static const struct db_field memory_fields[] = {
    {"timestamp,time_stamp", "start_ns", DB_INT, NULL},
    {"deviceId,device_id", "device", DB_ID, NULL},
    {"component", "component", DB_STRING, NULL},
    {"totalAllocated,total_allocated", "allocated_bytes", DB_INT, NULL},
    {"totalReserved,total_reserved", "reserved_bytes", DB_INT, NULL},
    {"totalActive,total_active", "active_bytes", DB_INT, NULL},
    {"streamPtr,stream_ptr", "stream_ptr", DB_INT, NULL},
    {0},
};

static const struct db_field block_fields[] = {
    {"allocationTime,allocation_time", "start_ns", DB_INT, NULL},
    {"duration", "duration_ns", DB_INT, NULL},
    {"deviceId,device_id", "device", DB_ID, NULL},
    {"name", "name", DB_STRING, NULL},
    {"size", "size_bytes", DB_INT, NULL},
    {"activeDuration,active_duration", "active_duration_ns", DB_INT, NULL},
    {"allocationTotalAllocated,allocation_total_allocated", "allocated_bytes", DB_INT, NULL},
    {"allocationTotalReserved,allocation_total_reserved", "reserved_bytes", DB_INT, NULL},
    {"allocationTotalActive,allocation_total_active", "active_bytes", DB_INT, NULL},
    {"releaseTotalAllocated,release_total_allocated", "release_allocated_bytes", DB_INT, NULL},
    {"releaseTotalReserved,release_total_reserved", "release_reserved_bytes", DB_INT, NULL},
    {"releaseTotalActive,release_total_active", "release_active_bytes", DB_INT, NULL},
    {"streamPtr,stream_ptr", "stream_ptr", DB_INT, NULL},
    {0},
};

static bool has_letter(const struct text *text)
{
    const char *at = text_or(text, "");
    while (*at && !isalpha((unsigned char)*at))
        at++;
    return *at;
}

/* Some releases of torch_npu write each of the two under the other's heading. */
static void normalize_inputs(struct torch_op *op)
{
    const bool is_swapped = has_letter(op->input_shapes) && !has_letter(op->input_dtypes);
    const struct text *const shapes = is_swapped ? op->input_dtypes : op->input_shapes;
    op->input_dtypes = exported_list(is_swapped ? op->input_shapes : op->input_dtypes);
    op->input_shapes = exported_list(shapes);
}

/* Returns whether a ProfilerStep was among them. */
static bool read_torch_ops(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    bool has_steps = false;
    char *const sql =
        xformat("SELECT * FROM PYTORCH_API %s WHERE type = %d",
                db_file_has(&source->file, "PYTORCH_CALLCHAINS") ? JOIN_STACKS : "", TORCH_API_OP);
    db_rows_open(&rows, source, "PYTORCH_API", sql, KIND_TORCH_OP, torch_op_fields);
    const int frames = db_column(rows.query, "frames");
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_op op = torch_op_blank;
        db_rows_fill(&rows, &op.head);
        normalize_inputs(&op);
        op.stack = exported_list(db_column_text(rows.query, frames));
        op.is_backward = op.forward_thread > 0 ? true : ABSENT;
        op.step = torch_step_number(op.name);
        has_steps |= op.step != ABSENT;
        import_put(import, &op.head);
    }
    db_rows_close(&rows);
    free(sql);
    return has_steps;
}

static void read_torch_queue(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    char *const sql = xformat("SELECT a.*, c.connectionId AS correlation FROM PYTORCH_API a "
                              "LEFT JOIN CONNECTION_IDS c ON c.id = a.connectionId "
                              "WHERE a.type = %d",
                              TORCH_API_QUEUE);
    db_rows_open(&rows, source, "CONNECTION_IDS", sql, KIND_TORCH_QUEUE, torch_queue_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_queue queue = torch_queue_blank;
        db_rows_fill(&rows, &queue.head);
        if (queue.correlation >= TORCH_FIRST_CONNECTION)
            queue.correlation -= TORCH_FIRST_CONNECTION;
        torch_queue_take_name(&queue, queue.name);
        import_put(import, &queue.head);
    }
    db_rows_close(&rows);
    free(sql);
}

/* A run that recorded no PyTorch ops may still have its steps. */
static void read_steps(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "STEP_TIME", "SELECT * FROM STEP_TIME", KIND_TORCH_OP, step_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_op op = torch_op_blank;
        db_rows_fill(&rows, &op.head);
        op.name = text_format(TORCH_STEP_PREFIX "%" PRId64, op.step);
        if (op.step != ABSENT)
            import_put(import, &op.head);
    }
    db_rows_close(&rows);
}

/* The rows come in order of return, so the reverse puts a caller before the calls that it makes. */
static void read_python_calls(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    char *const sql = xformat("SELECT * FROM PYTORCH_API WHERE type = %d ORDER BY rowid DESC",
                              TORCH_API_PYTHON_CALL);
    db_rows_open(&rows, source, "PYTORCH_API", sql, KIND_PYTHON_CALL, python_call_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct python_call call = python_call_blank;
        db_rows_fill(&rows, &call.head);
        python_call_set_name(&call, call.name);
        import_put(import, &call.head);
    }
    db_rows_close(&rows);
    free(sql);
}

static void read_gc_pauses(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "GC_RECORD", "SELECT * FROM GC_RECORD", KIND_GC_PAUSE,
                 gc_pause_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct gc_pause pause = gc_pause_blank;
        db_rows_fill(&rows, &pause.head);
        import_put(import, &pause.head);
    }
    db_rows_close(&rows);
}

static void read_totals(struct import *import, struct db_source *source, bool wants_graph_engine)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "MEMORY_RECORD", "SELECT * FROM MEMORY_RECORD", KIND_TORCH_MEMORY,
                 memory_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_memory memory = torch_memory_blank;
        db_rows_fill(&rows, &memory.head);
        if (!text_is(memory.component, "PTA+GE") &&
            (wants_graph_engine || !text_is(memory.component, "GE")))
            import_put(import, &memory.head);
    }
    db_rows_close(&rows);
}

/* The graph engine's blocks are those without an active total. */
static void read_blocks(struct import *import, struct db_source *source, bool wants_graph_engine)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "OP_MEMORY", "SELECT * FROM OP_MEMORY", KIND_TORCH_BLOCK,
                 block_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_block block = torch_block_blank;
        db_rows_fill(&rows, &block.head);
        block.component = block.active_bytes == ABSENT ? TEXT("GE") : TEXT("PTA");
        if (block.start_ns != ABSENT && (wants_graph_engine || block.active_bytes != ABSENT))
            import_put(import, &block.head);
    }
    db_rows_close(&rows);
}

void db_read_torch(struct import *import, struct db_source *source)
{
    /* Of records with one time, what encloses must come first. */
    if (!read_torch_ops(import, source))
        read_steps(import, source);
    if (db_file_has(&source->file, "PYTORCH_API"))
        read_torch_queue(import, source);
    read_python_calls(import, source);
    read_gc_pauses(import, source);
    /* The graph engine's rows repeat NPU_OP_MEM. */
    const bool wants_graph_engine = !db_file_has(&source->file, "NPU_OP_MEM");
    read_totals(import, source, wants_graph_engine);
    read_blocks(import, source, wants_graph_engine);
}
