#include "decode/import/database/db_events.h"

#include "base/memory.h"

/* A range's connection is its mstx number and this. */
#define FIRST_RANGE_CONNECTION INT64_C(4000000000)

#define RANGE_TASKS                                                                                \
    "TASK WHERE taskType IN (SELECT id FROM STRING_IDS WHERE value = '" RANGE_TASK_TYPE "')"

static const struct db_field host_range_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"message", "name", DB_STRING, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"eventType", "type", DB_ENUM, "ENUM_MSTX_EVENT_TYPE"},
    {"domainId", "domain", DB_STRING, NULL},
    {"connectionId", "id", DB_INT, NULL},
    {"category", "category", DB_ID, NULL},
    {"pid", "pid", DB_ID, NULL},
    {"runDevice", "run_device", DB_ID, NULL},
    {"runNs", "run_start_ns", DB_INT, NULL},
    {"runDuration", "run_duration_ns", DB_INT, NULL},
    {0},
};

static const struct db_field device_range_fields[] = {
    {"runNs", "start_ns", DB_INT, NULL},
    {"runEndNs", "duration_ns", DB_END, NULL},
    {"message", "name", DB_STRING, NULL},
    {"deviceId", "device", DB_ID, NULL},
    {"streamId", "stream", DB_ID, NULL},
    {"taskId", "task", DB_ID, NULL},
    {"eventType", "type", DB_ENUM, "ENUM_MSTX_EVENT_TYPE"},
    {"domainId", "domain", DB_STRING, NULL},
    {"runConnection", "id", DB_INT, NULL},
    {"globalTid", "host_thread", DB_THREAD, NULL},
    {"startNs", "host_start_ns", DB_INT, NULL},
    {0},
};

static const struct db_field npu_memory_fields[] = {
    {"timestampNs", "start_ns", DB_INT, NULL}, {"deviceId", "device", DB_ID, NULL},
    {"type", "scope", DB_STRING, NULL},        {"hbm", "hbm_bytes", DB_INT, NULL},
    {"ddr", "ddr_bytes", DB_INT, NULL},        {0},
};

static const struct db_field module_memory_fields[] = {
    {"timestampNs", "start_ns", DB_INT, NULL},         {"deviceId", "device", DB_ID, NULL},
    {"moduleId", "module", DB_ENUM, "ENUM_MODULE"},    {"moduleId", "module_id", DB_ID, NULL},
    {"totalReserved", "reserved_bytes", DB_INT, NULL}, {0},
};

static const struct db_field op_memory_fields[] = {
    {"timestampNs", "start_ns", DB_INT, NULL},
    {"deviceId", "device", DB_ID, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"operatorName", "name", DB_STRING, NULL},
    {"type", "action", DB_STRING, NULL},
    {"addr", "address", DB_INT, NULL},
    {"size", "size_bytes", DB_INT, NULL},
    {"totalAllocate", "allocated_bytes", DB_INT, NULL},
    {"totalReserve", "reserved_bytes", DB_INT, NULL},
    {0},
};

static void put_ranges(struct import *import, struct db_source *source, const char *sql,
                       const struct db_field *fields)
{
    struct db_rows rows;
    db_rows_open(&rows, source, "MSTX_EVENTS", sql, KIND_USER_RANGE, fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct user_range range = user_range_blank;
        range.duration_ns = 0;
        db_rows_fill(&rows, &range.head);
        range.id = range.id > FIRST_RANGE_CONNECTION ? range.id - FIRST_RANGE_CONNECTION : ABSENT;
        range.domain = text_is(range.domain, "") ? NULL : range.domain;
        import_put(import, &range.head);
    }
    db_rows_close(&rows);
}

void db_read_ranges(struct import *import, struct db_source *source)
{
    put_ranges(import, source,
               "SELECT e.*, e.globalTid >> 32 AS pid, runDevice, runNs, runDuration "
               "FROM MSTX_EVENTS e LEFT JOIN (SELECT connectionId, deviceId AS runDevice, "
               "min(startNs) AS runNs, endNs - startNs AS runDuration FROM " RANGE_TASKS
               " GROUP BY connectionId) USING (connectionId)",
               host_range_fields);
    put_ranges(import, source,
               "SELECT * FROM (SELECT connectionId AS runConnection, deviceId, streamId, taskId, "
               "startNs AS runNs, endNs AS runEndNs FROM " RANGE_TASKS
               ") LEFT JOIN MSTX_EVENTS e ON e.connectionId = runConnection",
               device_range_fields);
}

static void normalize_npu_memory(struct npu_memory *sample)
{
    if (text_is(sample->scope, "app"))
        sample->scope = TEXT("APP");
    else if (text_is(sample->scope, "device"))
        sample->scope = TEXT("Device");
    sample->used_bytes = add_clamped(or_else(sample->hbm_bytes, 0), or_else(sample->ddr_bytes, 0));
}

void db_read_memory(struct import *import, struct db_source *source)
{
    static const struct {
        const char *table;
        enum kind_id kind;
        const struct db_field *fields;
    } tables[] = {
        {"NPU_MEM", KIND_NPU_MEMORY, npu_memory_fields},
        {"NPU_MODULE_MEM", KIND_MODULE_MEMORY, module_memory_fields},
        {"NPU_OP_MEM", KIND_OP_MEMORY, op_memory_fields},
    };
    static struct wide_record record;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        struct db_rows rows;
        db_rows_open(&rows, source, tables[i].table, NULL, tables[i].kind, tables[i].fields);
        for (; rows.has_row; db_rows_next(&rows)) {
            record_start_blank(&record, rows.kind);
            record_widen(&record, rows.kind->field_count);
            db_rows_fill(&rows, &record.head);
            if (tables[i].kind == KIND_NPU_MEMORY)
                normalize_npu_memory((struct npu_memory *)&record);
            import_put(import, &record.head);
        }
        db_rows_close(&rows);
    }
}
