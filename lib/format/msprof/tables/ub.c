/* ub: each sample of the Unified Bus. */
#include "format/msprof/tables/table.h"

static void put_row(struct table_run *run, const struct record *record)
{
    const struct ub *const ub = as_ub(record);
    cell_int(run, ub->device);
    cell_int(run, ub->port);
    cell_wall_time(run, ub->start_ns);
    cell_int(run, round_to_int(ub->rx_bytes_per_s / (1 << 20)));
    cell_int(run, round_to_int(ub->tx_bytes_per_s / (1 << 20)));
    table_writer_end_row(run->table_writer);
}

const struct table ub_table = {
    .name = "ub",
    .kinds = {KIND_UB},
    .headings = "Device_id,PortId,TimeStamp,UBRxPortBandWidth(MB/s),UBTxPortBandWidth(MB/s)",
    .record = put_row,
};
