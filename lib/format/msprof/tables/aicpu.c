/* aicpu, dp and aicpu_mi: the AI CPU's ops, and the queues that feed them. */
#include "format/msprof/tables/table.h"

static void put_op(struct table_run *run, const struct record *record)
{
    const struct aicpu *const op = as_aicpu(record);
    cell_int(run, op->device);
    cell_wall_time(run, op->start_ns);
    cell_text(run, op->name);
    cell_short_us(run, op->compute_ns);
    cell_short_us(run, op->memcpy_ns);
    cell_short_us(run, op->duration_ns);
    cell_short_us(run, op->dispatch_ns);
    cell_short_us(run, op->total_ns);
    cell_int(run, op->stream);
    cell_int(run, op->task);
    table_writer_end_row(run->table_writer);
}

static void put_preparation(struct table_run *run, const struct record *record)
{
    const struct data_queue *const event = as_data_queue(record);
    if (text_is(event->queue, "tdt"))
        return;
    cell_int(run, event->device);
    cell_wall_time(run, event->start_ns);
    cell_text(run, event->action);
    cell_text(run, event->source);
    cell_int(run, event->size);
    table_writer_end_row(run->table_writer);
}

static void put_wait(struct table_run *run, const struct record *record)
{
    const struct queue_wait *const wait = as_queue_wait(record);
    const bool has_times = wait->own_start_us != ABSENT && wait->wait_ns != ABSENT;
    cell_int(run, wait->device);
    cell_text(run, wait->name);
    cell_int(run, wait->own_start_us);
    cell_int(run, has_times ? add_clamped(wait->own_start_us, wait->wait_ns / NS_PER_US) : ABSENT);
    cell_int(run, wait->size);
    table_writer_end_row(run->table_writer);
}

const struct table aicpu_table = {
    .name = "aicpu",
    .kinds = {KIND_AICPU},
    .headings = "Device_id,Timestamp(us),Node,Compute_time(us),Memcpy_time(us),Task_time(us),"
                "Dispatch_time(us),Total_time(us),Stream ID,Task ID",
    .record = put_op,
};

const struct table dp_table = {
    .name = "dp",
    .kinds = {KIND_DATA_QUEUE},
    .headings = "Device_id,Timestamp(us),Action,Source,Cached Buffer Size",
    .record = put_preparation,
};

const struct table aicpu_mi_table = {
    .name = "aicpu_mi",
    .kinds = {KIND_QUEUE_WAIT},
    .headings = "Device_id,Node Name,Start Time(us),End Time(us),Queue Size",
    .record = put_wait,
};
