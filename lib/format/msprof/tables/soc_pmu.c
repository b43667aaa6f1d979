/* soc_pmu: how often each task's address translations were found in a TLB. */
#include "format/msprof/tables/table.h"

static void put_rate(struct table_run *run, int64_t count, int64_t requests)
{
    if (count == ABSENT || requests == ABSENT)
        cell_text(run, NULL);
    else
        cell_short(run, requests ? (double)count / (double)requests : 0, 6);
}

static void put_row(struct table_run *run, const struct record *record)
{
    const struct tlb *const tlb = as_tlb(record);
    cell_int(run, tlb->device);
    cell_int(run, tlb->stream);
    cell_int(run, tlb->task);
    put_rate(run, tlb->hits, tlb->requests);
    put_rate(run, tlb->misses, tlb->requests);
    cell_text(run, tlb->name);
    table_writer_end_row(run->table_writer);
}

const struct table soc_pmu_table = {
    .name = "soc_pmu",
    .kinds = {KIND_TLB},
    .headings = "Device_id,Stream Id,Task Id,TLB Hit Rate,TLB Miss Rate,Op Name",
    .record = put_row,
};
