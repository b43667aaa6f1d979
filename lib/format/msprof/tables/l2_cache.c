/* l2_cache: the cache's rates for each task. */
#include "format/msprof/tables/table.h"

static void put_row(struct table_run *run, const struct record *record)
{
    const struct l2_cache *const cache = as_l2_cache(record);
    if (!isfinite(cache->hit_rate) && !isfinite(cache->victim_rate))
        return;
    cell_int(run, cache->device);
    cell_int(run, cache->stream);
    cell_int(run, cache->task);
    cell_short(run, cache->hit_rate, 6);
    cell_short(run, cache->victim_rate, 6);
    cell_text(run, cache->name);
    table_writer_end_row(run->table_writer);
}

const struct table l2_cache_table = {
    .name = "l2_cache",
    .kinds = {KIND_L2_CACHE},
    .needs = "prof-pmu",
    .headings = "Device_id,Stream Id,Task Id,Hit Rate,Victim Rate,Op Name",
    .record = put_row,
};
