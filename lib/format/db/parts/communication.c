/* COMMUNICATION_OP, and COMMUNICATION_TASK_INFO, which says more about rows of TASK. */
#include "base/spill/spool.h"
#include "format/db/parts/db_part.h"

static const struct db_table op_table = {
    "COMMUNICATION_OP",
    "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, groupName INTEGER, "
    "opId INTEGER PRIMARY KEY, relay INTEGER, retry INTEGER, dataType INTEGER, algType INTEGER, "
    "count NUMERIC, opType INTEGER, deviceId INTEGER, rankSize INTEGER"};
static const struct db_table task_table = {
    "COMMUNICATION_TASK_INFO",
    "name INTEGER, globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, groupName INTEGER, "
    "notifyId INTEGER, rdmaType INTEGER, srcRank INTEGER, dstRank INTEGER, transportType INTEGER, "
    "size INTEGER, dataType INTEGER, linkType INTEGER, opId INTEGER, isMaster INTEGER, "
    "bandwidth NUMERIC"};

enum { NOT_KNOWN = 65534 }; /* N/A in the tables of names */

struct state {
    int64_t op_base;
    struct spool tasks;
};

static void open_part(struct db_run *run)
{
    struct state *const state = run->state;
    state->op_base = run->counts->highest_comm_op;
    state->tasks.cold = true;
}

static struct value op_id(struct db_run *run, int64_t op)
{
    if (op < 0)
        return int_value(ABSENT);
    const int64_t id = add_clamped(add_clamped(((struct state *)run->state)->op_base, 1), op);
    run->counts->highest_comm_op = MAX(run->counts->highest_comm_op, id);
    return int_value(id);
}

static void put_op(struct db_run *run, const struct comm_op *op)
{
    struct database *const db = run->db;
    DB_INSERT(db, &op_table, db_name(db, op->name), db_time(run, op->start_ns),
              db_end_time(run, op->start_ns, op->duration_ns), db_connection(run, op->connection),
              db_name(db, op->group), op_id(run, op->op), int_value(or_else(op->relay, -1)),
              int_value(or_else(op->retry, -1)),
              int_value(db_enum("ENUM_HCCL_DATA_TYPE", op->data_type, NOT_KNOWN)),
              db_name(db, op->algorithm), int_value(or_else(op->count, -1)),
              db_name(db, op->op_type), int_value(or_else(op->device, 0)),
              int_value(or_else(op->ranks, 0)));
}

static void take_record(struct db_run *run, const struct record *record)
{
    const struct comm_op *const op = as_comm_op(record);
    const struct comm_task *const task = as_comm_task(record);
    if (record->kind == KIND_COMM_OP) {
        if (op->start_ns >= capture_device(run->context, op->device)->begin_ns)
            put_op(run, op);
    } else if (task->start_ns >= capture_device(run->context, task->device)->begin_ns) {
        memcpy(spool_push(&((struct state *)run->state)->tasks, sizeof *task), task, sizeof *task);
    }
}

static int64_t task_id(struct db_run *run, const struct comm_task *step)
{
    struct task task = task_blank;
    task.start_ns = step->start_ns;
    task.duration_ns = step->duration_ns;
    task.device = step->device;
    task.stream = step->stream;
    task.task = step->task;
    task.context = step->context;
    task.model = step->model;
    const int64_t id = db_find_task(run, &task);
    return id != ABSENT ? id : db_add_task(run, &task, step->name);
}

static void put_task(struct db_run *run, const struct comm_task *task)
{
    struct database *const db = run->db;
    const int64_t id = task_id(run, task);
    DB_INSERT(
        db, &task_table, db_name(db, task->op_name), int_value(id), db_name(db, task->name),
        int_value(or_else(task->plane, -1)), db_name(db, task->group),
        int_value(task->notify_id ? (int64_t)strtoull(task->notify_id->bytes, NULL, 10) : -1),
        int_value(db_enum("ENUM_HCCL_RDMA_TYPE", task->rdma_type, NOT_KNOWN)),
        int_value(or_else(task->src, VENDOR_NONE)), int_value(or_else(task->dst, VENDOR_NONE)),
        int_value(db_enum("ENUM_HCCL_TRANSPORT_TYPE", task->transport, NOT_KNOWN)),
        int_value(task->size_bytes),
        int_value(db_enum("ENUM_HCCL_DATA_TYPE", task->data_type, NOT_KNOWN)),
        int_value(db_enum("ENUM_HCCL_LINK_TYPE", task->link, NOT_KNOWN)), op_id(run, task->op),
        int_value(task->is_master), real_value(task->bandwidth_gbps * 1e9));
}

static void close_part(struct db_run *run)
{
    struct spool *const tasks = &((struct state *)run->state)->tasks;
    const bool has_tasks = tasks->count > 0;
    for (; tasks->count && !failed(); spool_pop(tasks))
        put_task(run, spool_peek(tasks));
    if (has_tasks)
        db_index(run->db, &task_table, "CommunicationTaskIndex", "globalTaskId");
    spool_free(tasks);
}

const struct db_part communication_db_part = {
    .kinds = {KIND_COMM_OP, KIND_COMM_TASK},
    .state_size = sizeof(struct state),
    .open = open_part,
    .record = take_record,
    .close = close_part,
};
