/* msprof_*.db, and ascend_pytorch_profiler*.db, which adds PyTorch's tables to it. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/database/db_events.h"
#include "decode/import/database/db_samples.h"
#include "decode/import/database/db_tasks.h"
#include "decode/import/database/db_torch.h"
#include "decode/layout/torch/torch_metadata.h"
#include "model/call.h"

static const struct db_field call_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"name", "name", DB_STRING, NULL},
    {"type", "level", DB_ENUM, "ENUM_API_TYPE"},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"connectionId", "connection", DB_ID, NULL},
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
    db_rows_open(&rows, source, "CANN_API", NULL, KIND_CALL, call_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct call call = call_blank;
        db_rows_fill(&rows, &call.head);
        call.level = call_current_level(&call);
        import_put(import, &call.head);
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
    db_read_torch(import, source);
    db_read_ranges(import, source);
    read_calls(import, source);
    db_read_memory(import, source);
    db_read_samples(import, source);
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
