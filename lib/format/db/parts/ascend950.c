/* CCU, DPU_TASK and UB. */
#include "format/db/parts/db_part.h"
#include "format/msprof/unit_arguments.h"
#include "stream/codec/ndjson.h"

static const struct db_table ccu_table = {"CCU",
                                          "deviceId NUMERIC, globalTaskId NUMERIC, name NUMERIC, "
                                          "startNs NUMERIC, endNs NUMERIC, args NUMERIC"};
static const struct db_table dpu_table = {
    "DPU_TASK",
    "dpuDeviceId INTEGER, globalTid NUMERIC, startNs NUMERIC, endNs NUMERIC, "
    "globalTaskId NUMERIC, streamId NUMERIC, taskId NUMERIC, opName NUMERIC, args NUMERIC"};
static const struct db_table ub_table = {"UB", "deviceId NUMERIC, portId NUMERIC, timestampNs "
                                               "NUMERIC, rxUdmaBind NUMERIC, txUdmaBind NUMERIC"};

/* A JSON array of keys and values in turn. */
static struct value arguments_id(struct db_run *run, struct arguments arguments)
{
    struct buffer json = {0};
    buffer_add_char(&json, '[');
    for (size_t i = 0; i < arguments.count; i++) {
        buffer_format(&json, "%s\"%s\",", i ? "," : "", arguments.items[i].key);
        ndjson_put_value(&json, arguments.items[i].value);
    }
    buffer_add_char(&json, ']');
    const struct text *const text = text_of_buffer(&json);
    buffer_free(&json);
    return db_name(run->db, text);
}

/* These are not rows of TASK, so each gets a number that no row of TASK has. */
static struct value new_task_id(struct db_run *run)
{
    return int_value(run->counts->tasks++);
}

static void put_record(struct db_run *run, const struct record *record)
{
    if (record->kind == KIND_CCU_INSTRUCTION) {
        const struct ccu_instruction *const ccu = as_ccu_instruction(record);
        DB_INSERT(run->db, &ccu_table, int_value(ccu->device), new_task_id(run),
                  db_name(run->db, ccu->name), db_time(run, ccu->start_ns),
                  db_end_time(run, ccu->start_ns, ccu->duration_ns),
                  arguments_id(run, ccu_arguments(ccu, true)));
    } else if (record->kind == KIND_DPU_TASK) {
        const struct dpu_task *const task = as_dpu_task(record);
        DB_INSERT(run->db, &dpu_table, int_value(task->dpu), int_value(task->thread),
                  db_time(run, task->start_ns), db_end_time(run, task->start_ns, task->duration_ns),
                  new_task_id(run), int_value(task->dpu_stream), int_value(task->dpu_task),
                  db_name(run->db, task->name), arguments_id(run, dpu_arguments(task, true)));
    } else {
        const struct ub *const ub = as_ub(record);
        DB_INSERT(run->db, &ub_table, int_value(ub->device), int_value(ub->port),
                  db_time(run, ub->start_ns),
                  int_value(round_to_int(ub->rx_bytes_per_s / (1 << 20))),
                  int_value(round_to_int(ub->tx_bytes_per_s / (1 << 20))));
    }
}

const struct db_part ascend950_db_part = {
    .kinds = {KIND_CCU_INSTRUCTION, KIND_DPU_TASK, KIND_UB},
    .record = put_record,
};
