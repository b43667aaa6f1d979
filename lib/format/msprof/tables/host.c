/* host_cpu_usage, os_runtime_statistic and msprof_tx: the profiled process on the host. */
#include "base/memory.h"
#include "format/msprof/samples/os_calls.h"
#include "format/msprof/samples/summary.h"
#include "format/msprof/tables/duration_groups.h"

struct cpus {
    bool is_sampled;
    int64_t total;
    struct map seen, busy;
};

static void count_cpu(struct table_run *run, const struct record *record)
{
    struct cpus *const cpus = run->state;
    const struct host_cpu *const usage = as_host_cpu(record);
    cpus->is_sampled = true;
    cpus->total = usage->cpus;
    if (usage->cpu != ABSENT)
        map_put(&cpus->seen, (uint64_t)usage->cpu, cpus);
    if (usage->cpu != ABSENT && usage->usage_pct > 0)
        map_put(&cpus->busy, (uint64_t)usage->cpu, cpus);
}

static void put_cpus(struct table_run *run)
{
    struct cpus *const cpus = run->state;
    if (cpus->is_sampled) {
        cell_side(run, ABSENT);
        cell_int(run, cpus->total);
        cell_int(run, (int64_t)cpus->seen.count);
        cell_int(run, (int64_t)cpus->busy.count);
        table_writer_end_row(run->table_writer);
    }
    map_free(&cpus->seen, NULL);
    map_free(&cpus->busy, NULL);
}

const struct table host_cpu_usage_table = {
    .name = "host_cpu_usage",
    .kinds = {KIND_HOST_CPU},
    .state_size = sizeof(struct cpus),
    .headings = "Device_id,Total Cpu Numbers,Occupied Cpu Numbers,Recommend Cpu Numbers",
    .record = count_cpu,
    .close = put_cpus,
};

struct os_calls {
    struct duration_groups groups;
    double total_ns;
};

static void count_os_call(struct table_run *run, const struct record *record)
{
    struct os_calls *const calls = run->state;
    const struct os_call *const call = as_os_call(record);
    if (!vendor_lists_os_call(call->name))
        return;
    duration_groups_add(&calls->groups, call->thread, call->name, NULL,
                        or_else(call->duration_ns, 0));
    calls->total_ns += (double)or_else(call->duration_ns, 0);
}

static int longest_first(const struct duration_group *a, const struct duration_group *b)
{
    if (a->durations.total != b->durations.total)
        return a->durations.total > b->durations.total ? -1 : 1;
    return duration_groups_by_total(a, b);
}

static void put_os_call(void *context, const struct duration_group *group)
{
    struct table_run *const run = context;
    const struct os_calls *const calls = run->state;
    cell_side(run, ABSENT);
    cell_int(run, run->context->capture->pid);
    cell_int(run, group->number);
    cell_text(run, group->name);
    cell_short(run, (double)group->durations.total / calls->total_ns, 9); /* as msprof: of 1 */
    cell_short_us(run, group->durations.total);
    cell_int(run, group->durations.count);
    cell_short_us(run, tally_mean(&group->durations));
    cell_short_us(run, group->durations.max);
    cell_short_us(run, group->durations.min);
    table_writer_end_row(run->table_writer);
}

static void put_os_calls(struct table_run *run)
{
    duration_groups_drain(&((struct os_calls *)run->state)->groups, longest_first, put_os_call,
                          run);
}

const struct table os_runtime_statistic_table = {
    .name = "os_runtime_statistic",
    .kinds = {KIND_OS_CALL},
    .state_size = sizeof(struct os_calls),
    .headings =
        "Device_id,Process ID,Thread ID,Name,Time(%),Time(us),Count,Avg(us),Max(us),Min(us)",
    .record = count_os_call,
    .close = put_os_calls,
};

static void put_span(struct table_run *run, int64_t start_ns, int64_t duration_ns)
{
    cell_wall_time(run, start_ns);
    cell_wall_time(run,
                   start_ns == ABSENT ? ABSENT : add_clamped(start_ns, or_else(duration_ns, 0)));
}

static void put_range(struct table_run *run, const struct record *record)
{
    const struct user_range *const range = as_user_range(record);
    if (range->device != ABSENT)
        return;
    cell_side(run, range->run_device);
    cell_int(run, range->pid);
    cell_int(run, range->thread);
    cell_int(run, range->category);
    cell_text(run, range->type);
    cell_int(run, range->payload_type);
    cell_int(run, range->payload);
    put_span(run, range->start_ns, range->duration_ns);
    cell_int(run, range->message_type);
    cell_text(run, range->name);
    cell_text(run, range->domain);
    put_span(run, range->run_start_ns, range->run_duration_ns);
    table_writer_end_row(run->table_writer);
}

const struct table msprof_tx_table = {
    .name = "msprof_tx",
    .kinds = {KIND_USER_RANGE},
    .headings = "Device_id,pid,tid,category,event_type,payload_type,payload_value,Start_time(us),"
                "End_time(us),message_type,message,domain,Device Start_time(us),"
                "Device End_time(us)",
    .record = put_range,
};
