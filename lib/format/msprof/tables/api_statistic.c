/* api_statistic: the time of each call on the host. */
#include "format/msprof/tables/duration_groups.h"
#include "format/msprof/tables/table.h"

struct state {
    struct duration_groups groups;
    struct call_filter filter;
};

static void count_call(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct call *const call = as_call(record);
    if (vendor_shows_call(&state->filter, run->context, call))
        duration_groups_add(&state->groups, 0, call->name, call->level,
                            or_else(call->duration_ns, 0));
}

static int by_name(const struct duration_group *a, const struct duration_group *b)
{
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}

static void put_row(void *context, const struct duration_group *group)
{
    struct table_run *const run = context;
    if (text_is(run->context->capture->exporter, "python") && run->context->device_count)
        cell_int(run, run->context->devices[0]->device);
    else
        table_writer_word(run->table_writer, "host");
    cell_text(run, group->class);
    cell_text(run, group->name);
    cell_short_us(run, group->durations.total);
    cell_int(run, group->durations.count);
    cell_short_us(run, tally_mean(&group->durations));
    cell_short_us(run, group->durations.min);
    cell_short_us(run, group->durations.max);
    cell_short(run, group->variance / 1e6, 3);
    table_writer_end_row(run->table_writer);
}

static void put_rows(struct table_run *run)
{
    struct state *const state = run->state;
    duration_groups_drain(&state->groups, by_name, put_row, run);
    call_filter_free(&state->filter);
}

const struct table api_statistic_table = {
    .name = "api_statistic",
    .kinds = {KIND_CALL},
    .state_size = sizeof(struct state),
    .headings = "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance",
    .record = count_call,
    .close = put_rows,
};
