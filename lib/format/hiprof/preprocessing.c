/* The tables of --export_dp. Timestamps are integer microseconds on the device's own clock. */
#include "format/hiprof/clock.h"
#include "format/msprof/tables/table.h"

static void cell_timestamp(struct table_run *run, int64_t device, int64_t ns)
{
    cell_int(run, ns == ABSENT ? ns : own_clock_ns(run->context, device, ns) / NS_PER_US);
}

static void cell_ms(struct table_run *run, int64_t ns)
{
    cell_us(run, ns == ABSENT ? ns : add_clamped(ns, NS_PER_US / 2) / NS_PER_US);
}

static void put_op(struct table_run *run, const struct record *record)
{
    const struct aicpu *const op = as_aicpu(record);
    cell_timestamp(run, op->device, op->start_ns);
    cell_text(run, op->name);
    cell_ms(run, op->compute_ns);
    cell_ms(run, op->memcpy_ns);
    cell_ms(run, op->duration_ns);
    cell_ms(run, op->dispatch_ns);
    cell_ms(run, op->total_ns);
    table_writer_end_row(run->table_writer);
}

const struct table hiprof_aicpu_table = {
    .name = "hiprof_aicpu",
    .only_by_name = true,
    .kinds = {KIND_AICPU},
    .headings = "Timestamp,Node,Compute_time(ms),Memcpy_time(ms),Task_time(ms),Dispatch_time(ms),"
                "Total_time(ms)",
    .record = put_op,
};

static void put_event(struct table_run *run, const struct record *record)
{
    const struct data_queue *const event = as_data_queue(record);
    if (text_is(event->queue, "tdt") != (run->table == &hiprof_tdt_table))
        return;
    cell_timestamp(run, event->device, event->start_ns);
    cell_text(run, event->action);
    cell_text(run, event->source);
    cell_int(run, event->size);
    table_writer_end_row(run->table_writer);
}

#define QUEUE_TABLE(table_name)                                                                    \
    const struct table table_name##_table = {.name = #table_name,                                  \
                                             .only_by_name = true,                                 \
                                             .kinds = {KIND_DATA_QUEUE},                           \
                                             .headings =                                           \
                                                 "Timestamp,Action,Source,Cached Buffer Size",     \
                                             .record = put_event}

QUEUE_TABLE(hiprof_dp);
QUEUE_TABLE(hiprof_tdt);
