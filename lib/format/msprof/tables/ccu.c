/* ccu_mission and ccu_channel: what the CCU ran, and how fast its channels were. */
#include "format/msprof/tables/table.h"

static void put_duration(struct table_run *run, int64_t ns)
{
    cell_short_us(run, or_else(ns, 0));
}

static void put_loop(struct table_run *run, const struct ccu_instruction *loop)
{
    cell_int(run, loop->device);
    cell_int(run, loop->stream);
    cell_int(run, loop->task);
    cell_int(run, loop->instruction);
    cell_wall_time(run, loop->start_ns);
    put_duration(run, loop->duration_ns);
    table_writer_list(run->table_writer, "0,0,0.0");
    table_writer_end_row(run->table_writer);
}

static void put_notify(struct table_run *run, const struct ccu_notify *notify)
{
    cell_int(run, notify->device);
    cell_int(run, notify->stream);
    cell_int(run, notify->task);
    cell_int(run, 0);
    cell_wall_time(run, notify->start_ns);
    table_writer_word(run->table_writer, "0.0");
    cell_int(run, notify->instruction);
    cell_int(run, notify->peer);
    put_duration(run, notify->duration_ns);
    table_writer_end_row(run->table_writer);
}

static void put_mission(struct table_run *run, const struct record *record)
{
    if (record->kind == KIND_CCU_NOTIFY)
        put_notify(run, as_ccu_notify(record));
    else if (text_is(as_ccu_instruction(record)->name, "LoopGroup"))
        put_loop(run, as_ccu_instruction(record));
}

static void put_channel(struct table_run *run, const struct record *record)
{
    const struct ccu_channel *const sample = as_ccu_channel(record);
    cell_int(run, sample->device);
    cell_int(run, sample->channel);
    cell_wall_time(run, sample->start_ns);
    cell_short(run, sample->max_mib_s, 3);
    cell_short(run, sample->min_mib_s, 3);
    cell_short(run, sample->mean_mib_s, 3);
    table_writer_end_row(run->table_writer);
}

const struct table ccu_mission_table = {
    .name = "ccu_mission",
    .kinds = {KIND_CCU_INSTRUCTION, KIND_CCU_NOTIFY},
    .needs = "prof-hwts",
    .headings = "Device_id,Stream ID,Task Id,Instruction ID,Instruction Start Time(us),"
                "Instruction Duration(us),Notify Instruction ID,Notify Rank ID,Notify Duration(us)",
    .record = put_mission,
};

const struct table ccu_channel_table = {
    .name = "ccu_channel",
    .kinds = {KIND_CCU_CHANNEL},
    .headings = "Device_id,Channel Id,Timestamp(us),Max Bandwidth(MB/s),Min Bandwidth(MB/s),"
                "Avg Bandwidth(MB/s)",
    .record = put_channel,
};
