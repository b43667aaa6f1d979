/* msprof_*.db, and ascend_pytorch_profiler*.db, which adds PyTorch's tables to it. */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/database/db_events.h"
#include "decode/import/database/db_tasks.h"
#include "decode/layout/torch_metadata.h"
#include "model/torch.h"

enum { API_TORCH_OP = 50001, API_TORCH_QUEUE = 50002 };

static const struct db_field call_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"name", "name", DB_STRING, NULL},
    {"type", "level", DB_ENUM, "ENUM_API_TYPE"},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"connectionId", "connection", DB_ID, NULL},
    {0},
};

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

static const struct db_field frequency_fields[] = {
    {"timestampNs", "start_ns", DB_INT, NULL},
    {"deviceId", "device", DB_ID, NULL},
    {"freq", "mhz", DB_REAL, NULL},
    {0},
};

/* The first row's value; stores its text too, unless that is null. */
static int64_t look_up(struct db_source *source, const char *table, const char *column,
                       const struct text **text)
{
    char *const sql = xformat("SELECT * FROM %s LIMIT 1", table);
    sqlite3_stmt *const query = db_file_query(&source->file, table, sql);
    const int at = db_file_step(&source->file, query) ? db_column(query, column) : -1;
    const int64_t number = db_column_int(query, at);
    if (text)
        *text = db_column_text(query, at);
    sqlite3_finalize(query);
    free(sql);
    return exported_id(number);
}

/* Ascend910B is the 910B, and Ascend910A the 910. */
static const struct text *product_of(const struct text *name)
{
    if (text_is(name, "Ascend910A"))
        return TEXT("910");
    if (text_starts_with(name, "Ascend"))
        return text_of(name->bytes + strlen("Ascend"));
    return text_is(name, "UNKNOWN") ? NULL : name;
}

static void describe(struct import *import, struct db_source *source)
{
    struct capture *const capture = &import->decoder->capture;
    capture->rank = or_else(look_up(source, "RANK_DEVICE_MAP", "rankId", NULL), capture->rank);
    capture->pid = look_up(source, "TASK", "globalPid", NULL);
    look_up(source, "HOST_INFO", "hostName", &capture->host);
    look_up(source, "NPU_INFO", "name", &capture->product);
    capture->product = product_of(capture->product);
    import->device = or_else(look_up(source, "TASK", "deviceId", NULL), import->device);
    import->begin_ns = look_up(source, "SESSION_TIME_INFO", "startTimeNs", NULL);
    import->end_ns = look_up(source, "SESSION_TIME_INFO", "endTimeNs", NULL);
    if (db_file_has(&source->file, "PYTORCH_API"))
        capture->framework = TEXT("torch");
}

static void read_metadata(struct import *import, struct db_source *source)
{
    sqlite3_stmt *const query =
        db_file_query(&source->file, "META_DATA", "SELECT * FROM META_DATA");
    while (db_file_step(&source->file, query)) {
        const struct text *const name = db_column_text(query, db_column(query, "name"));
        const struct text *const json = db_column_text(query, db_column(query, "value"));
        yajl_val value = metadata_parse(text_or(json, ""));
        torch_metadata_take(import->decoder, text_or(name, ""), value);
        yajl_tree_free(value);
    }
    sqlite3_finalize(query);
}

static void read_calls(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "CANN_API", "SELECT * FROM CANN_API", KIND_CALL, call_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct call call = call_blank;
        db_rows_fill(&rows, &call.head);
        call.level = text_is(call.level, "hccl") ? TEXT("communication") : call.level;
        import_put(import, &call.head);
    }
    db_rows_close(&rows);
}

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
    char *const sql = xformat("SELECT * FROM PYTORCH_API WHERE type = %d", API_TORCH_OP);
    db_rows_open(&rows, source, "PYTORCH_API", sql, KIND_TORCH_OP, torch_op_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_op op = torch_op_blank;
        db_rows_fill(&rows, &op.head);
        normalize_inputs(&op);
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
                              API_TORCH_QUEUE);
    db_rows_open(&rows, source, "CONNECTION_IDS", sql, KIND_TORCH_QUEUE, torch_queue_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct torch_queue queue = torch_queue_blank;
        db_rows_fill(&rows, &queue.head);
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

static void read_frequencies(struct import *import, struct db_source *source)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "AICORE_FREQ", "SELECT * FROM AICORE_FREQ", KIND_FREQUENCY,
                 frequency_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct frequency frequency = frequency_blank;
        db_rows_fill(&rows, &frequency.head);
        import_put(import, &frequency.head);
    }
    db_rows_close(&rows);
}

static void read_tables(struct import *import, struct db_source *source)
{
    const struct node *const file = source->file.node;
    if (!db_file_has(&source->file, "TASK") || !db_file_has(&source->file, "STRING_IDS")) {
        decoder_refuse(import->decoder,
                       "%s: has no TASK table, so it is not an msprof_*.db or "
                       "ascend_pytorch_profiler*.db with device data",
                       file->path);
        return;
    }
    describe(import, source);
    read_metadata(import, source);
    /* Of records with one time, what encloses must come first. */
    if (!read_torch_ops(import, source))
        read_steps(import, source);
    if (db_file_has(&source->file, "PYTORCH_API"))
        read_torch_queue(import, source);
    db_read_ranges(import, source);
    read_calls(import, source);
    db_read_memory(import, source);
    read_frequencies(import, source);
    db_read_tasks(import, source);
    db_read_comm_ops(import, source);
}

void import_database(struct import *import, const struct node *file)
{
    struct db_source source;
    if (db_source_open(&source, import->decoder, file))
        read_tables(import, &source);
    db_source_close(&source);
}
