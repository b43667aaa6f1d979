/* MSTX_EVENTS, OSRT_API and NPU_OP_MEM: what the threads of the profiled process logged. */
#include "format/db/parts/db_part.h"
#include "format/msprof/samples/os_calls.h"

#define FIRST_MSTX_CONNECTION INT64_C(4000000000)

static const struct db_table mstx_table = {
    "MSTX_EVENTS", "startNs INTEGER, endNs INTEGER, eventType INTEGER, rangeId INTEGER, "
                   "category INTEGER, message INTEGER, globalTid INTEGER, endGlobalTid INTEGER, "
                   "domainId INTEGER, connectionId INTEGER"};
static const struct db_table os_table = {
    "OSRT_API", "name NUMERIC, globalTid NUMERIC, startNs NUMERIC, endNs NUMERIC"};
static const struct db_table memory_table = {
    "NPU_OP_MEM", "operatorName INTEGER, addr INTEGER, type INTEGER, size INTEGER, "
                  "timestampNs INTEGER, globalTid INTEGER, totalAllocate NUMERIC, "
                  "totalReserve NUMERIC, component INTEGER, deviceId INTEGER"};

static void put_range(struct db_run *run, const struct user_range *range)
{
    struct task task = task_blank;
    task.connection = add_clamped(FIRST_MSTX_CONNECTION, or_else(range->id, 0));
    if (range->device != ABSENT) {
        task.start_ns = range->start_ns;
        task.duration_ns = range->duration_ns;
        task.device = range->device;
        task.stream = range->stream;
        task.task = range->task;
        db_add_task(run, &task, TEXT("MsTx"));
        return;
    }
    const struct value thread = db_thread(run, range->thread);
    DB_INSERT(run->db, &mstx_table, db_time(run, range->start_ns),
              db_end_time(run, range->start_ns, range->duration_ns),
              int_value(db_enum("ENUM_MSTX_EVENT_TYPE", range->type, ABSENT)),
              int_value(VENDOR_NONE), int_value(or_else(range->category, VENDOR_NONE)),
              db_name(run->db, range->name), thread, thread,
              db_name(run->db, range->domain ? range->domain : TEXT("")),
              db_connection(run, task.connection));
}

static void put_os_call(struct db_run *run, const struct os_call *call)
{
    if (call->start_ns >= 0 && vendor_lists_os_call(call->name))
        DB_INSERT(run->db, &os_table, db_name(run->db, call->name), db_thread(run, call->thread),
                  db_time(run, call->start_ns),
                  db_end_time(run, call->start_ns, call->duration_ns));
}

static void put_op_memory(struct db_run *run, const struct op_memory *event)
{
    struct database *const db = run->db;
    DB_INSERT(db, &memory_table, db_name(db, event->name), int_value(event->address),
              db_name(db, event->action), int_value(event->size_bytes),
              db_time(run, event->start_ns), db_thread(run, event->thread),
              int_value(event->allocated_bytes), int_value(event->reserved_bytes),
              db_name(db, TEXT("GE")), int_value(event->device));
}

static void put_record(struct db_run *run, const struct record *record)
{
    if (record->kind == KIND_USER_RANGE)
        put_range(run, as_user_range(record));
    else if (record->kind == KIND_OS_CALL)
        put_os_call(run, as_os_call(record));
    else
        put_op_memory(run, as_op_memory(record));
}

const struct db_part marks_db_part = {
    .kinds = {KIND_USER_RANGE, KIND_OS_CALL, KIND_OP_MEMORY},
    .record = put_record,
};
