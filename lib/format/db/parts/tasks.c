/* TASK, with a row for each execution, and the tables that say more about some of those rows. */
#include "format/db/parts/db_part.h"
#include "model/task.h"

static const struct db_table task_table = {
    "TASK", "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, "
            "globalTaskId INTEGER, globalPid INTEGER, taskType INTEGER, contextId INTEGER, "
            "streamId INTEGER, taskId INTEGER, modelId INTEGER"};
static const struct db_table compute_table = {
    "COMPUTE_TASK_INFO",
    "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockNum INTEGER, mixBlockNum INTEGER, "
    "taskType INTEGER, opType INTEGER, inputFormats INTEGER, inputDataTypes INTEGER, "
    "inputShapes INTEGER, outputFormats INTEGER, outputDataTypes INTEGER, outputShapes INTEGER, "
    "attrInfo INTEGER, opState INTEGER, hf32Eligible INTEGER, gridDim INTEGER, blockDim INTEGER"};
static const struct db_table schedule_table = {
    "COMMUNICATION_SCHEDULE_TASK_INFO",
    "name INTEGER, globalTaskId INTEGER PRIMARY KEY, taskType INTEGER, opType INTEGER"};
static const struct db_table copy_table = {
    "MEMCPY_INFO", "globalTaskId NUMERIC, size NUMERIC, memcpyOperation NUMERIC"};
static const struct db_table pmu_table = {"TASK_PMU_INFO",
                                          "globalTaskId INTEGER, name INTEGER, value NUMERIC"};

enum { OTHER_COPY = 65535, SHAPES_KEPT = 1024 };

struct pmu_column {
    const struct text *field;
    struct value name;
    uint32_t slot;
};

struct state {
    struct pmu_column *columns;
    size_t column_count;
    uint32_t fields_seen; /* the width of a task when the slots were looked up */
    struct {
        const struct text *shapes;
        struct value name;
    } recent[SHAPES_KEPT];
};

static void prepare(struct database *db)
{
    db_create(db, &task_table);
    db_create(db, &compute_table);
}

/* Null for the figures that only op_summary has. */
static const struct text *pmu_name(const struct metric *metric, bool is_split)
{
    if (text_is(metric->field, "cube_utilization_pct") || text_is(metric->field, "memory_bound"))
        return NULL;
    if (text_is(metric->field, "aicore_time_ns"))
        return is_split ? TEXT("aic_total_time") : TEXT("total_time");
    if (text_is(metric->field, "aiv_time_ns"))
        return TEXT("aiv_total_time");
    const char *const column = text_or(metric->column, text_or(metric->field, ""));
    return text_intern(column, strcspn(column, "("));
}

static void open_part(struct db_run *run)
{
    struct state *const state = run->state;
    const struct capture_context *const context = run->context;
    const bool is_split = context->device_count && context->devices[0]->aiv_events;
    for (size_t i = 0; i < context->metric_count; i++) {
        const struct text *const name = pmu_name(context->metrics[i], is_split);
        if (name)
            *APPEND(state->columns, state->column_count) =
                (struct pmu_column){context->metrics[i]->field, db_name(run->db, name), NO_SLOT};
    }
    run->counts->tasks_are_indexed = false;
}

int64_t db_add_task(struct db_run *run, const struct task *task, const struct text *type)
{
    const int64_t id = run->counts->tasks++;
    DB_INSERT(run->db, &task_table, db_time(run, task->start_ns), db_time(run, task_end(task)),
              int_value(or_else(task->device, 0)), db_connection(run, task->connection),
              int_value(id), int_value(or_else(run->context->capture->pid, 0)),
              db_name(run->db, type), int_value(or_else(task->context, VENDOR_NONE)),
              int_value(task->stream), int_value(task->task),
              int_value(or_else(task->model, VENDOR_NONE)));
    return id;
}

int64_t db_find_task(struct db_run *run, const struct task *task)
{
    if (!run->counts->tasks_are_indexed)
        db_index(run->db, &task_table, "TaskIndex", "startNs, globalTaskId");
    run->counts->tasks_are_indexed = true;
    const int64_t key[] = {db_time(run, task->start_ns).as.integer, or_else(task->device, 0),
                           task->stream, task->task, or_else(task->context, VENDOR_NONE)};
    return db_ask(run->db,
                  "SELECT globalTaskId FROM TASK WHERE startNs = ? AND deviceId = ? AND "
                  "streamId IS ? AND taskId IS ? AND contextId = ?",
                  key, COUNT_OF(key));
}

/* The quotes are part of the value. */
static struct value shapes_name(struct db_run *run, const struct text *shapes)
{
    struct state *const state = run->state;
    if (!shapes)
        return db_name(run->db, NULL);
    const size_t at = hash_word((uintptr_t)shapes) % SHAPES_KEPT;
    if (state->recent[at].shapes != shapes) {
        state->recent[at].shapes = shapes;
        state->recent[at].name =
            db_name(run->db, text_format("\"%.*s\"", TEXT_MAX - 2, shapes->bytes));
    }
    return state->recent[at].name;
}

static void put_op(struct db_run *run, const struct task *task, struct value id)
{
    struct database *const db = run->db;
    if (task_drives_comm(task)) {
        DB_INSERT(db, &schedule_table, db_name(db, task->name), id, db_name(db, task->task_type),
                  db_name(db, task->op_type));
        return;
    }
    const struct text *const hf32 = task->hf32 == true ? TEXT("YES") : TEXT("NO");
    DB_INSERT(db, &compute_table, db_name(db, task->name), id, int_value(or_else(task->blocks, 0)),
              int_value(or_else(task->mix_blocks, 0)), db_name(db, task->task_type),
              db_name(db, task->op_type), db_name(db, task->input_formats),
              db_name(db, task->input_dtypes), shapes_name(run, task->input_shapes),
              db_name(db, task->output_formats), db_name(db, task->output_dtypes),
              shapes_name(run, task->output_shapes),
              db_name(db, task->attributes ? task->attributes : TEXT("")),
              db_name(db, task->op_state), db_name(db, task->hf32 == ABSENT ? NULL : hf32),
              db_name(db, NULL), db_name(db, NULL));
}

static void put_metrics(struct db_run *run, const struct record *record, struct value id)
{
    struct state *const state = run->state;
    const struct kind *const kind = kind_get(KIND_TASK);
    for (struct pmu_column *column = state->columns; column < state->columns + state->column_count;
         column++) {
        if (state->fields_seen != kind->field_count)
            column->slot = kind_find_slot(kind, column->field);
        const struct value value = record_value(kind, record, column->slot);
        if (value.type)
            DB_INSERT(run->db, &pmu_table, id, column->name, value);
    }
    state->fields_seen = kind->field_count;
}

static void put_task(struct db_run *run, const struct task *task)
{
    if (!vendor_shows_task(run->context, task))
        return;
    const struct value id = int_value(db_add_task(run, task, task_kind_of_work(task)));
    if (task_is_op(task))
        put_op(run, task, id);
    if (task->size_bytes != ABSENT)
        DB_INSERT(run->db, &copy_table, id, int_value(task->size_bytes),
                  int_value(db_enum("ENUM_MEMCPY_OPERATION", task->direction, OTHER_COPY)));
    put_metrics(run, &task->head, id);
}

static void put_outer_task(struct db_run *run, const struct outer_task *outer)
{
    struct task task = task_blank;
    task.start_ns = outer->start_ns;
    task.duration_ns = outer->duration_ns;
    task.device = outer->device;
    task.stream = outer->stream;
    task.task = outer->task;
    task.model = outer->model;
    task.connection = outer->connection;
    task.runtime_type = outer->runtime_type;
    task.device_type = outer->device_type;
    if (vendor_shows_task(run->context, &task))
        db_add_task(run, &task, task_kind_of_work(&task));
}

static void put_record(struct db_run *run, const struct record *record)
{
    if (record->kind == KIND_TASK)
        put_task(run, as_task(record));
    else
        put_outer_task(run, as_outer_task(record));
}

static void close_part(struct db_run *run)
{
    free(((struct state *)run->state)->columns);
}

const struct db_part tasks_db_part = {
    .kinds = {KIND_TASK, KIND_OUTER_TASK},
    .state_size = sizeof(struct state),
    .prepare = prepare,
    .open = open_part,
    .record = put_record,
    .close = close_part,
};
