/* TASK and the tables that describe its rows are read side by side, in the order of task ids. */
#include "decode/import/database/db_tasks.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "decode/import/database/db_events.h"
#include "decode/import/metric_names.h"

#define CALL_COLUMNS ", a.startNs AS callNs, a.globalTid AS callTid, a.name AS callName"
#define CALL_JOIN " LEFT JOIN CANN_API a ON a.connectionId = t.connectionId"
#define TASKS_WITH_CALLS "SELECT t.*, t.rowid AS " DB_ROWID CALL_COLUMNS " FROM TASK t" CALL_JOIN

/* A task without a context encloses the subtasks that share its ids. */
#define TASK_IDS "connectionId, taskId, streamId, deviceId"
#define LIST_SUBTASKS                                                                              \
    "CREATE TEMP TABLE subtasks AS SELECT " TASK_IDS                                               \
    " FROM TASK WHERE contextId != 4294967295 AND contextId != -1; "                               \
    "CREATE INDEX temp.subtask_ids ON subtasks (" TASK_IDS ")"
#define FIND_SUBTASK                                                                               \
    "SELECT s.taskId FROM TASK t CROSS JOIN temp.subtasks s USING (" TASK_IDS ") "                 \
    "WHERE t.rowid = ?"

/* The runs of a graph's task share its id, and their values follow one another in time. */
#define METRICS_BY_RUN                                                                             \
    "SELECT *, row_number() OVER (PARTITION BY globalTaskId, name ORDER BY rowid) AS run "         \
    "FROM TASK_PMU_INFO ORDER BY globalTaskId, run"

enum { METRICS_MAX = 256 };
enum { TASK_ROW = 1, TASK_CONNECTION };
enum { METRIC_NAME, METRIC_VALUE, METRIC_RUN };

static const struct db_field task_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    [TASK_ROW] = {DB_ROWID, NULL, DB_INT, NULL},
    [TASK_CONNECTION] = {"connectionId", "connection", DB_ID, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"deviceId", "device", DB_ID, NULL},
    {"streamId", "stream", DB_ID, NULL},
    {"taskId", "task", DB_ID, NULL},
    {"contextId", "context", DB_ID, NULL},
    {"modelId", "model", DB_ID, NULL},
    {"taskType", "runtime_type", DB_STRING, NULL},
    {"taskType", "name", DB_STRING, NULL},
    {"callNs", "call_ns", DB_INT, NULL},
    {"callTid", "thread", DB_THREAD, NULL},
    {"callName", "call", DB_STRING, NULL},
    {0},
};

static const struct db_field call_fields[] = {
    {"startNs", "call_ns", DB_INT, NULL},
    {"globalTid", "thread", DB_THREAD, NULL},
    {"name", "call", DB_STRING, NULL},
    {0},
};

static const struct db_field op_fields[] = {
    {"name", "name", DB_STRING, NULL},
    {"opType", "op_type", DB_STRING, NULL},
    {"taskType", "task_type", DB_STRING, NULL},
    {"opState", "op_state", DB_STRING, NULL},
    {"blockNum,blockDim", "blocks", DB_INT, NULL},
    {"mixBlockNum,mixBlockDim", "mix_blocks", DB_INT, NULL},
    {"hf32Eligible", "hf32", DB_YES, NULL},
    {"inputShapes", "input_shapes", DB_SHAPES, NULL},
    {"inputDataTypes", "input_dtypes", DB_STRING, NULL},
    {"inputFormats", "input_formats", DB_STRING, NULL},
    {"outputShapes", "output_shapes", DB_SHAPES, NULL},
    {"outputDataTypes", "output_dtypes", DB_STRING, NULL},
    {"outputFormats", "output_formats", DB_STRING, NULL},
    {"attrInfo", "attributes", DB_STRING, NULL},
    {0},
};

static const struct db_field metric_fields[] = {
    [METRIC_NAME] = {"name", NULL, DB_INT, NULL},
    [METRIC_VALUE] = {"value", NULL, DB_ANY_REAL, NULL},
    [METRIC_RUN] = {"run", NULL, DB_INT, NULL},
    {0},
};

static const struct db_field copy_fields[] = {
    {"size", "size_bytes", DB_INT, NULL},
    {"memcpyOperation", "direction", DB_ENUM, "ENUM_MEMCPY_OPERATION"},
    {0},
};

static const struct db_field comm_task_fields[] = {
    {"taskType", "name", DB_STRING, NULL},
    {"opId", "op", DB_INT, NULL},
    {"name", "op_name", DB_STRING, NULL},
    {"groupName", "group", DB_STRING, NULL},
    {"planeId", "plane", DB_ID, NULL},
    {"isMaster", "is_master", DB_BOOL, NULL},
    {"srcRank", "src", DB_ID, NULL},
    {"dstRank", "dst", DB_ID, NULL},
    {"size", "size_bytes", DB_INT, NULL},
    {"bandwidth", "bandwidth_gbps", DB_REAL, NULL},
    {"transportType", "transport", DB_ENUM, "ENUM_HCCL_TRANSPORT_TYPE"},
    {"linkType", "link", DB_ENUM, "ENUM_HCCL_LINK_TYPE"},
    {"rdmaType", "rdma_type", DB_ENUM, "ENUM_HCCL_RDMA_TYPE"},
    {"dataType", "data_type", DB_ENUM, "ENUM_HCCL_DATA_TYPE"},
    {"notifyId", "notify_id", DB_DIGITS, NULL},
    {0},
};

static const struct db_field comm_op_fields[] = {
    {"startNs", "start_ns", DB_INT, NULL},
    {"endNs", "duration_ns", DB_END, NULL},
    {"opName", "name", DB_STRING, NULL},
    {"opType", "op_type", DB_STRING, NULL},
    {"deviceId", "device", DB_ID, NULL},
    {"opId", "op", DB_INT, NULL},
    {"groupName", "group", DB_STRING, NULL},
    {"rankSize", "ranks", DB_ID, NULL},
    {"dataType", "data_type", DB_ENUM, "ENUM_HCCL_DATA_TYPE"},
    {"count", "count", DB_INT, NULL},
    {"algType", "algorithm", DB_STRING, NULL},
    {"relay", "relay", DB_BOOL, NULL},
    {"retry", "retry", DB_BOOL, NULL},
    {"connectionId", "connection", DB_ID, NULL},
    {"callNs", "call_ns", DB_INT, NULL},
    {"callTid", "thread", DB_THREAD, NULL},
    {"modelId", "model", DB_ID, NULL},
    {"taskCount", "tasks", DB_INT, NULL},
    {0},
};

struct metric_slot {
    uint32_t slot; /* NO_SLOT if it is left out */
    enum type type;
};

struct task_tables {
    struct import *import;
    struct db_rows tasks, calls, ops, comm_kernels, copies, comm_tasks, counters;
    sqlite3_stmt *find_subtask;
    bool has_ranges, has_call_keys;
    struct map metrics; /* by the key of their name */
    struct wide_record record;
};

/* The table has zeros even for the units that a type of core lacks. */
static bool is_missing_unit(const struct text *name)
{
    return fnmatch("@(aic_@(vec*|*_vector|@(ub|l0c)_*_bw)|"
                   "aiv_@(mac_*|mte1_*|fixpipe_*|l1_*|l0[ab]_*|*cube*))",
                   name->bytes, FNM_EXTMATCH) == 0;
}

static const struct metric_slot *find_metric(struct task_tables *tables, int64_t key)
{
    struct metric_slot *metric = map_get(&tables->metrics, (uint64_t)key);
    if (metric || tables->metrics.count == METRICS_MAX)
        return metric;
    metric = map_obtain(&tables->metrics, (uint64_t)key, sizeof *metric);
    const struct text *const name = db_string(tables->counters.source, key);
    const struct metric_name parsed = metric_name_parse(text_or(name, ""));
    *metric = (struct metric_slot){NO_SLOT, parsed.type};
    if (!parsed.field) {
        decoder_note(tables->import->decoder, "unknown_column",
                     IN_FILE(tables->counters.source->file.node->path),
                     "the metric '%.64s' is not known, and was not read", text_or(name, ""));
    } else if (!is_missing_unit(name)) {
        import_metric(tables->import, parsed.field, parsed.column);
        metric->slot = kind_slot(kind_get(KIND_TASK), parsed.field, parsed.type);
    }
    return metric;
}

static void add_metrics(struct task_tables *tables, int64_t id)
{
    struct db_rows *const rows = &tables->counters;
    if (!db_rows_have_column(rows, METRIC_VALUE) || !db_rows_seek(rows, id))
        return;
    const int64_t run = rows->cells[METRIC_RUN].integer;
    for (; db_rows_seek(rows, id) && rows->cells[METRIC_RUN].integer == run; db_rows_next(rows)) {
        const struct metric_slot *const metric =
            find_metric(tables, rows->cells[METRIC_NAME].integer);
        if (!metric || metric->slot == NO_SLOT)
            continue;
        const double value = rows->cells[METRIC_VALUE].real;
        union slot *const slot = record_at(&tables->record, metric->slot);
        if (metric->type == TYPE_INT)
            slot->integer = round_to_int(value);
        else
            slot->real = value;
    }
}

static void put_comm_task(struct task_tables *tables, struct task *task)
{
    struct comm_task step = comm_task_blank;
    step.start_ns = task->start_ns;
    step.duration_ns = task->duration_ns;
    step.device = task->device;
    step.stream = task->stream;
    step.task = task->task;
    step.context = task->context;
    step.model = task->model;
    db_rows_fill(&tables->comm_tasks, &step.head);
    if (isfinite(step.bandwidth_gbps))
        step.bandwidth_gbps /= 1e9;
    else if (step.size_bytes != ABSENT && step.duration_ns > 0)
        step.bandwidth_gbps = (double)step.size_bytes / (double)step.duration_ns;
    import_put(tables->import, &step.head);
}

static void put_outer_task(struct import *import, const struct task *task)
{
    struct outer_task outer = outer_task_blank;
    outer.start_ns = task->start_ns;
    outer.duration_ns = task->duration_ns;
    outer.device = task->device;
    outer.stream = task->stream;
    outer.task = task->task;
    outer.runtime_type = task->runtime_type;
    outer.model = task->model;
    outer.connection = task->connection;
    import_put(import, &outer.head);
}

static bool has_subtasks(const struct task_tables *tables)
{
    sqlite3_stmt *const query = tables->find_subtask;
    sqlite3_bind_int64(query, 1, tables->tasks.cells[TASK_ROW].integer);
    const bool is_found =
        db_file_step(&tables->tasks.source->file, query) && db_column_int(query, 0) != ABSENT;
    sqlite3_reset(query);
    return is_found;
}

static void put_task(struct task_tables *tables)
{
    struct task *const task = record_copy(&tables->record, &task_blank.head);
    const int64_t id = tables->tasks.task;
    db_rows_fill(&tables->tasks, &task->head);
    if (text_is(task->runtime_type, RANGE_TASK_TYPE) && tables->has_ranges)
        return;
    if (tables->has_call_keys &&
        db_rows_find(&tables->calls, tables->tasks.cells[TASK_CONNECTION].integer))
        db_rows_fill(&tables->calls, &task->head);
    task->is_op = false;
    if (db_rows_seek(&tables->ops, id)) {
        db_rows_fill(&tables->ops, &task->head);
        normalize_op(task);
        add_metrics(tables, id);
    } else if (db_rows_seek(&tables->comm_kernels, id)) {
        db_rows_fill(&tables->comm_kernels, &task->head);
        normalize_op(task);
        task->drives_comm = true;
    }
    if (db_rows_seek(&tables->copies, id))
        db_rows_fill(&tables->copies, &task->head);
    if (db_rows_seek(&tables->comm_tasks, id))
        put_comm_task(tables, task);
    if (!task->is_op && task->context == ABSENT && has_subtasks(tables))
        put_outer_task(tables->import, task);
    else
        import_put(tables->import, &task->head);
}

static bool has_replays(const struct db_source *source)
{
    sqlite3_stmt *const query =
        db_file_query(&source->file, "TASK_PMU_INFO",
                      "SELECT 1 FROM TASK GROUP BY globalTaskId HAVING count(*) > 1");
    const bool has_row = db_file_step(&source->file, query);
    sqlite3_finalize(query);
    return has_row;
}

void db_read_tasks(struct import *import, struct db_source *source)
{
    struct task_tables *const tables = xcalloc(1, sizeof *tables);
    tables->import = import;
    tables->has_ranges = db_file_has(&source->file, "MSTX_EVENTS");
    db_file_execute(&source->file, LIST_SUBTASKS);
    tables->find_subtask = db_file_query(&source->file, "subtasks", FIND_SUBTASK);
    /* A task's call is looked up if it has a key, or else joined by SQLite. */
    tables->has_call_keys = db_rows_open_by_key(&tables->calls, source, "CANN_API", "connectionId",
                                                KIND_TASK, call_fields);
    const bool needs_join = !tables->has_call_keys && db_file_has(&source->file, "CANN_API");
    db_rows_open_by_task(&tables->tasks, source, "TASK", needs_join ? TASKS_WITH_CALLS : NULL,
                         KIND_TASK, task_fields);
    db_rows_open_by_task(&tables->ops, source, "COMPUTE_TASK_INFO", NULL, KIND_TASK, op_fields);
    db_rows_open_by_task(&tables->comm_kernels, source, "COMMUNICATION_SCHEDULE_TASK_INFO", NULL,
                         KIND_TASK, op_fields);
    db_rows_open_by_task(&tables->copies, source, "MEMCPY_INFO", NULL, KIND_TASK, copy_fields);
    db_rows_open_by_task(&tables->counters, source, "TASK_PMU_INFO",
                         has_replays(source) ? METRICS_BY_RUN : NULL, KIND_TASK, metric_fields);
    db_rows_open_by_task(&tables->comm_tasks, source, "COMMUNICATION_TASK_INFO", NULL,
                         KIND_COMM_TASK, comm_task_fields);
    for (; tables->tasks.has_row; db_rows_next(&tables->tasks))
        put_task(tables);
    sqlite3_finalize(tables->find_subtask);
    db_rows_close(&tables->tasks);
    db_rows_close(&tables->calls);
    db_rows_close(&tables->ops);
    db_rows_close(&tables->comm_kernels);
    db_rows_close(&tables->copies);
    db_rows_close(&tables->counters);
    db_rows_close(&tables->comm_tasks);
    map_free(&tables->metrics, free);
    free(tables);
}

void db_read_comm_ops(struct import *import, struct db_source *source)
{
    const bool has_calls = db_file_has(&source->file, "CANN_API");
    const bool has_tasks = db_file_has(&source->file, "COMMUNICATION_TASK_INFO");
    char *const sql =
        xformat("SELECT t.*%s%s FROM COMMUNICATION_OP t%s%s", has_calls ? CALL_COLUMNS : "",
                has_tasks ? ", c.taskCount, c.modelId" : "", has_calls ? CALL_JOIN : "",
                has_tasks ? " LEFT JOIN (SELECT opId, count(*) AS taskCount, modelId FROM "
                            "COMMUNICATION_TASK_INFO JOIN TASK USING (globalTaskId) "
                            "GROUP BY opId) c ON c.opId = t.opId"
                          : "");
    struct db_rows rows;
    db_rows_open(&rows, source, "COMMUNICATION_OP", sql, KIND_COMM_OP, comm_op_fields);
    for (; rows.has_row; db_rows_next(&rows)) {
        struct comm_op op = comm_op_blank;
        op.device = import->device;
        op.tasks = 0;
        db_rows_fill(&rows, &op.head);
        import_put(import, &op.head);
    }
    db_rows_close(&rows);
    free(sql);
}
