/* api_statistic: the time of each call on the host. */
#include "format/msprof/tables/groups.h"
#include "format/msprof/tables/table.h"

struct state {
    struct groups groups;
    struct call_filter filter;
};

static void count_call(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct call *const call = as_call(record);
    if (vendor_shows_call(&state->filter, run->scene, call))
        groups_add(&state->groups, 0, call->name, call->level, or_else(call->duration_ns, 0));
}

static int by_name(const struct group *a, const struct group *b)
{
    const int order = text_compare(a->name, b->name);
    return order ? order : text_compare(a->class, b->class);
}

static void put_row(void *context, const struct group *group)
{
    struct table_run *const run = context;
    if (text_is(run->scene->capture->exporter, "python") && run->scene->device_count)
        cell_int(run, run->scene->devices[0]->device);
    else
        sheet_word(run->sheet, "host");
    cell_text(run, group->class);
    cell_text(run, group->name);
    cell_short_us(run, group->durations.total);
    cell_int(run, group->durations.count);
    cell_short_us(run, tally_mean(&group->durations));
    cell_short_us(run, group->durations.min);
    cell_short_us(run, group->durations.max);
    cell_short(run, group->squared_deviations / (double)group->durations.count / 1e6, 3);
    sheet_end_row(run->sheet);
}

static void put_rows(struct table_run *run)
{
    struct state *const state = run->state;
    groups_drain(&state->groups, by_name, put_row, run);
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
