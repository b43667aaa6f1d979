/*
 * CPU and memory of a whole system and of each process, on the host or on a device. A sample is
 * the lines TimeStamp:, Index: and DataLen:, and then the text of files in /proc.
 */
#include "base/memory.h"
#include "decode/samples/lines.h"
#include "decode/samples/page_size.h"

/* The columns of a `cpu` line of /proc/stat. Those that follow are part of USER and NICE. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMNS };
enum group { HOST_CPUS, CONTROL_CPUS, AI_CPUS, GROUPS };

struct cpu_ticks {
    int64_t lines, of[COLUMNS];
};

/* What one sample has said so far. Each family uses a part. */
struct sample {
    int64_t time_ns;
    struct cpu_ticks groups[GROUPS];
    int64_t process_ticks, user_ticks;
    const struct text *name;
    struct system_memory memory;
    struct process_memory pages;
};

struct state {
    struct sample now, last;
};

struct proc_format {
    struct line_format lines;
    enum line_outcome (*take)(struct source *source, const struct line *line, struct sample *now);
    void (*put)(struct source *source, struct sample *now, const struct sample *last);
};

static int64_t device_or_absent(const struct source *source)
{
    return source->side->type == ON_DEVICE ? source_device(source) : ABSENT;
}

static int64_t pid_of(const struct source *source)
{
    int64_t pid = 0;
    return parse_decimal(source->stem, strcspn(source->stem, "-"), 0, &pid, NULL) ? pid : ABSENT;
}

static enum line_outcome add_ticks(const struct line *line, struct cpu_ticks *ticks)
{
    if (line_int(line, 1 + IDLE) == ABSENT)
        return LINE_BROKEN;
    ticks->lines++;
    for (size_t i = 0; i < COLUMNS; i++)
        ticks->of[i] = add_clamped(ticks->of[i], or_else(line_int(line, 1 + i), 0));
    return LINE_READ;
}

/* Returns their sum; 0 if the two do not cover the same CPUs. */
static double ticks_between(const struct cpu_ticks *last, const struct cpu_ticks *now,
                            double passed[COLUMNS])
{
    double sum = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        passed[i] = fmax((double)(now->of[i] - last->of[i]), 0); /* iowait is known to fall */
        sum += passed[i];
    }
    return last->lines == now->lines ? sum : 0;
}

static enum line_outcome take_system_cpu(struct source *source, const struct line *line,
                                         struct sample *now)
{
    if (!line_after(line, "cpu"))
        return LINE_READ; /* the rest of /proc/stat */
    const char *const cpu = line->words[0] + strlen("cpu");
    if (source->side->type == ON_HOST || !source->side->info)
        return *cpu ? LINE_READ : add_ticks(line, &now->groups[HOST_CPUS]);
    yajl_val info = metadata_first(source->side->info, "DeviceInfo");
    const char *const control = metadata_string(info, "ctrl_cpu");
    const char *const ai = metadata_string(info, "ai_cpu");
    if (*cpu && control && list_contains(control, cpu))
        return add_ticks(line, &now->groups[CONTROL_CPUS]);
    return *cpu && ai && list_contains(ai, cpu) ? add_ticks(line, &now->groups[AI_CPUS])
                                                : LINE_READ;
}

static void put_system_cpu(struct source *source, struct sample *now, const struct sample *last)
{
    static const struct number_name names[] = {
        {HOST_CPUS, "host"}, {CONTROL_CPUS, "ctrlcpu"}, {AI_CPUS, "aicpu"}, {0, NULL}};
    for (uint32_t group = 0; group < GROUPS; group++) {
        double passed[COLUMNS];
        const double sum = ticks_between(&last->groups[group], &now->groups[group], passed);
        if (sum <= 0)
            continue;
        struct system_cpu usage = system_cpu_blank;
        usage.start_ns = now->time_ns;
        usage.device = device_or_absent(source);
        usage.group = name_of(names, group);
        usage.interval_ns = subtract_clamped(now->time_ns, last->time_ns);
        usage.ticks = round_to_int(sum);
        usage.user_pct = 100 * passed[USER] / sum;
        usage.system_pct = 100 * passed[SYSTEM] / sum;
        usage.iowait_pct = 100 * passed[IOWAIT] / sum;
        usage.irq_pct = 100 * passed[IRQ] / sum;
        usage.softirq_pct = 100 * passed[SOFTIRQ] / sum;
        usage.idle_pct = 100 * passed[IDLE] / sum;
        source_put(source, &usage.head);
    }
}

static enum line_outcome take_process_cpu(struct source *source, const struct line *line,
                                          struct sample *now)
{
    (void)source;
    if (line_after(line, "cpu "))
        return add_ticks(line, &now->groups[HOST_CPUS]);
    struct process_stat stat;
    if (!process_stat_parse(line, &stat))
        return LINE_BROKEN;
    now->process_ticks = add_clamped(stat.ticks, stat.children_ticks);
    now->user_ticks = stat.user_ticks;
    return LINE_READ;
}

static void put_process_cpu(struct source *source, struct sample *now, const struct sample *last)
{
    double passed[COLUMNS];
    const double sum = ticks_between(&last->groups[HOST_CPUS], &now->groups[HOST_CPUS], passed);
    if (sum <= 0 || last->process_ticks == ABSENT || now->process_ticks < last->process_ticks)
        return;
    struct process_cpu usage = process_cpu_blank;
    usage.start_ns = now->time_ns;
    usage.device = device_or_absent(source);
    usage.pid = pid_of(source);
    usage.name = now->name;
    usage.interval_ns = subtract_clamped(now->time_ns, last->time_ns);
    usage.ticks = round_to_int(sum);
    usage.usage_pct = 100 * (double)(now->process_ticks - last->process_ticks) / sum;
    usage.user_pct = 100 * (double)subtract_clamped(now->user_ticks, last->user_ticks) / sum;
    source_put(source, &usage.head);
}

static enum line_outcome take_system_memory(struct source *source, const struct line *line,
                                            struct sample *now)
{
    (void)source;
    struct system_memory *const memory = &now->memory;
    const struct {
        const char *key;
        int64_t *field;
        double unit;
    } keys[] = {{"MemTotal:", &memory->total_bytes, 1024},
                {"MemFree:", &memory->free_bytes, 1024},
                {"Buffers:", &memory->buffers_bytes, 1024},
                {"Cached:", &memory->cached_bytes, 1024},
                {"Shmem:", &memory->shared_bytes, 1024},
                {"CommitLimit:", &memory->commit_limit_bytes, 1024},
                {"Committed_AS:", &memory->committed_bytes, 1024},
                {"HugePages_Total:", &memory->huge_pages, 1},
                {"HugePages_Free:", &memory->free_huge_pages, 1}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(line->words[0], keys[i].key) != 0)
            continue;
        if (line_int(line, 1) == ABSENT)
            return LINE_BROKEN;
        *keys[i].field = round_to_int((double)line_int(line, 1) * keys[i].unit);
    }
    return LINE_READ;
}

static void put_system_memory(struct source *source, struct sample *now, const struct sample *last)
{
    (void)last;
    now->memory.start_ns = now->time_ns;
    now->memory.device = device_or_absent(source);
    if (now->memory.total_bytes != ABSENT)
        source_put(source, &now->memory.head);
}

static enum line_outcome take_process_memory(struct source *source, const struct line *line,
                                             struct sample *now)
{
    (void)source;
    now->pages.size_pages = line_int(line, 0);
    now->pages.resident_pages = line_int(line, 1);
    now->pages.shared_pages = line_int(line, 2);
    return now->pages.shared_pages == ABSENT ? LINE_BROKEN : LINE_READ;
}

static void put_process_memory(struct source *source, struct sample *now, const struct sample *last)
{
    (void)last;
    now->pages.start_ns = now->time_ns;
    now->pages.device = device_or_absent(source);
    now->pages.pid = pid_of(source);
    now->pages.name = now->name;
    if (now->pages.shared_pages != ABSENT)
        source_put(source, &now->pages.head);
}

static struct sample blank_sample(void)
{
    return (struct sample){.time_ns = ABSENT,
                           .process_ticks = ABSENT,
                           .memory = system_memory_blank,
                           .pages = process_memory_blank};
}

static bool start(struct source *source)
{
    *(struct state *)source->state = (struct state){blank_sample(), blank_sample()};
    return source->family != &process_memory_family || find_page_size(source);
}

static void end_sample(struct source *source)
{
    const struct proc_format *const format = source->family->format;
    struct state *const state = source->state;
    if (state->now.time_ns != ABSENT) {
        format->put(source, &state->now, &state->last);
        state->last = state->now;
    }
    state->now = blank_sample();
    state->now.name = state->last.name;
}

static enum line_outcome take(struct source *source, const struct line *line)
{
    const struct proc_format *const format = source->family->format;
    struct sample *const now = &((struct state *)source->state)->now;
    const char *const timestamp = line_after(line, "TimeStamp:");
    const char *const name = line_after(line, "ProcessName:");
    if (timestamp) {
        end_sample(source);
        now->time_ns = monotonic_time(source, timestamp + strspn(timestamp, " "));
    } else if (name) {
        now->name = text_of(name + strspn(name, " "));
    } else if (now->time_ns != ABSENT && !line_after(line, "Index:") &&
               !line_after(line, "DataLen:")) {
        return format->take(source, line, now);
    }
    return now->time_ns == ABSENT ? LINE_BROKEN : LINE_READ;
}

#define PROC_FAMILY(what, patterns)                                                                \
    static const struct proc_format what##_format = {{take}, take_##what, put_##what};             \
    const struct family what##_family = {.name = #what,                                            \
                                         .files = (patterns),                                      \
                                         .sides = ON_HOST | ON_DEVICE,                             \
                                         .stands_alone = true,                                     \
                                         .state_size = sizeof(struct state),                       \
                                         .format = &what##_format,                                 \
                                         .read = lines_read,                                       \
                                         .start = start,                                           \
                                         .finish = end_sample}

PROC_FAMILY(system_cpu, "SystemCpuUsage.data|host_sys_cpu.data");
PROC_FAMILY(system_memory, "Memory.data|host_sys_mem.data");
PROC_FAMILY(process_cpu, "[0-9]*-CpuUsage.data");
PROC_FAMILY(process_memory, "[0-9]*-Memory.data");
