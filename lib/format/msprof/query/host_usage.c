/* Data type 8: the CPUs and memory of the host, and of the profiled process. */
#include <stdlib.h>

#include "base/map.h"
#include "base/memory.h"
#include "format/msprof/query/part.h"

enum { SHARES_MAX = 4 };

struct state {
    int64_t rows, first_ns, last_ns;
    double sums[SHARES_MAX];
    int64_t cpus, total_bytes, pid;
    struct map seen;
    int64_t *pids;
    size_t pid_count;
};

static const char *const shares[SHARES_MAX] = {"user_usage", "sys_usage", "io_usage", "idle_usage"};

static bool is_wanted_host(const struct query_run *run, int64_t device)
{
    bool is_wanted = query_wants_device(run, ABSENT);
    for (size_t i = 0; i < run->context->device_count; i++)
        is_wanted |= query_wants_device(run, run->context->devices[i]->device);
    return device == ABSENT && is_wanted;
}

/* Also notes that there is such a process. */
static bool is_profiled(struct query_run *run, int64_t pid)
{
    struct state *const state = run->state;
    if (!map_put(&state->seen, (uint64_t)pid, state))
        *APPEND(state->pids, state->pid_count) = pid;
    state->pid = run->context->capture->pid;
    return pid == state->pid;
}

static void open_row(struct query_run *run, int64_t time_ns)
{
    struct state *const state = run->state;
    if (!state->rows++) {
        state->first_ns = time_ns;
        query_open(run, NULL, '{');
        query_open(run, "data", '[');
    }
    state->last_ns = time_ns;
    query_open(run, NULL, '{');
}

static double span_ns(const struct state *state)
{
    return (double)subtract_clamped(state->last_ns, state->first_ns);
}

static void close_row(struct query_run *run)
{
    query_real(run, "timestamp", span_ns(run->state) / 1e9, 2);
    query_close(run, "}");
}

/* Each as a percentage of their sum. */
static void put_shares(struct query_run *run, const char *prefix, const double *parts, size_t count)
{
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += parts[i];
    for (size_t i = 0; i < count; i++)
        query_real(run, text_format("%s%s", prefix, shares[i])->bytes,
                   100 * share_or_zero(parts[i], whole), 2);
}

static void put_cpu_row(struct query_run *run, int64_t time_ns, const double *parts, size_t count)
{
    open_row(run, time_ns);
    put_shares(run, "", parts, count);
    close_row(run);
    for (size_t i = 0; i < count; i++)
        ((struct state *)run->state)->sums[i] += parts[i];
}

static void on_sys_cpu(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    if (record->kind == KIND_HOST_CPU) {
        if (is_wanted_host(run, ABSENT))
            state->cpus = MAX(state->cpus, as_host_cpu(record)->cpus);
        return;
    }
    const struct system_cpu *const cpu = as_system_cpu(record);
    const double parts[] = {cpu->user_pct, cpu->system_pct, cpu->iowait_pct, cpu->idle_pct};
    if (is_wanted_host(run, cpu->device) && isfinite(cpu->user_pct))
        put_cpu_row(run, cpu->start_ns, parts, COUNT_OF(parts));
}

static void on_pid_cpu(struct query_run *run, const struct record *record)
{
    const struct process_cpu *const cpu = as_process_cpu(record);
    const double parts[] = {cpu->user_pct, cpu->usage_pct - cpu->user_pct};
    if (is_wanted_host(run, cpu->device) && is_profiled(run, cpu->pid) && isfinite(parts[1]))
        put_cpu_row(run, cpu->start_ns, parts, COUNT_OF(parts));
}

static void on_sys_mem(struct query_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct system_memory *const memory = as_system_memory(record);
    if (!is_wanted_host(run, memory->device) || memory->total_bytes <= 0 || memory->free_bytes < 0)
        return;
    const double usage = 100 - 100 * (double)memory->free_bytes / (double)memory->total_bytes;
    state->total_bytes = memory->total_bytes;
    state->sums[0] += usage;
    open_row(run, memory->start_ns);
    query_real(run, "mem_usage", usage, 2);
    close_row(run);
}

static int64_t mib_of_pages(const struct query_run *run, int64_t pages)
{
    const int64_t page_bytes = or_else(run->context->capture->page_bytes, 4096);
    return round_to_int(floor((double)or_else(pages, 0) * (double)page_bytes / (1 << 20)));
}

static void on_pid_mem(struct query_run *run, const struct record *record)
{
    const struct process_memory *const memory = as_process_memory(record);
    if (!is_wanted_host(run, memory->device) || !is_profiled(run, memory->pid))
        return;
    open_row(run, memory->start_ns);
    query_int(run, "size", mib_of_pages(run, memory->size_pages));
    query_int(run, "resident", mib_of_pages(run, memory->resident_pages));
    query_int(run, "shared", mib_of_pages(run, memory->shared_pages));
    close_row(run);
}

static bool finish(struct query_run *run)
{
    struct state *const state = run->state;
    query_close(run, "]");
    query_open(run, "info", '{');
    query_int(run, "sampling_interval",
              round_to_int(share_or_zero(span_ns(state), (double)state->rows - 1) / 1e6));
    if (state->pid_count) {
        query_int(run, "cur_pid", state->pid);
        query_open(run, "all_pids", '[');
        for (size_t i = 0; i < state->pid_count; i++)
            query_int(run, NULL, state->pids[i]);
        query_close(run, "]");
    }
    if (run->query == &sys_cpu_query) {
        query_int(run, "cpu_nums", state->cpus ? state->cpus : ABSENT);
        put_shares(run, "average_", state->sums, SHARES_MAX);
    } else if (run->query == &pid_cpu_query) {
        put_shares(run, "average_", state->sums, 2);
    } else if (run->query == &sys_mem_query) {
        query_int(run, "total_mem", state->total_bytes / 1024);
        query_real(run, "average_mem_usage", share_or_zero(state->sums[0], (double)state->rows), 2);
    }
    query_close(run, "}}");
    map_free(&state->seen, NULL);
    free(state->pids);
    return state->rows > 0;
}

#define USAGE_QUERY(query_name, on_record, ...)                                                    \
    {                                                                                              \
        .name = (query_name), .kinds = {__VA_ARGS__}, .lacks = "that host was not sampled for it", \
        .state_size = sizeof(struct state), .record = (on_record), .finish = finish,               \
    }

const struct query sys_cpu_query =
    USAGE_QUERY("host_sys_cpu_usage", on_sys_cpu, KIND_SYSTEM_CPU, KIND_HOST_CPU);
const struct query pid_cpu_query = USAGE_QUERY("host_pid_cpu_usage", on_pid_cpu, KIND_PROCESS_CPU);
const struct query sys_mem_query =
    USAGE_QUERY("host_sys_mem_usage", on_sys_mem, KIND_SYSTEM_MEMORY);
const struct query pid_mem_query =
    USAGE_QUERY("host_pid_mem_usage", on_pid_mem, KIND_PROCESS_MEMORY);
