/*
 * The profiled process on the host's CPUs. A sample is `time NS`, the line of /proc/uptime, and
 * /proc/PID/task/TID/stat of each thread. A thread's ticks go to the CPU that it was last seen on.
 */
#include "base/memory.h"
#include "decode/samples/lines.h"

enum { CPUS_MAX = 8192, THREADS_MAX = 1 << 16, USUAL_TICKS_PER_S = 100 };

struct thread {
    int64_t ticks, sample;
};

struct state {
    int64_t cpus, ticks_per_s;
    int64_t sample; /* counts them */
    int64_t time_ns, last_time_ns, uptime_ns, last_uptime_ns;
    struct map threads;
    struct {
        bool is_used;
        double ticks;
    } on_cpu[CPUS_MAX];
    size_t cpu_limit; /* no later one is used */
};

static bool start(struct source *source)
{
    struct state *const state = source->state;
    state->cpus = metadata_int(source->side->info, "cpuNums");
    state->ticks_per_s = metadata_int(source->side->info, "sysClockFreq");
    state->ticks_per_s = state->ticks_per_s > 0 ? state->ticks_per_s : USUAL_TICKS_PER_S;
    state->time_ns = state->uptime_ns = state->last_uptime_ns = ABSENT;
    return true;
}

/* The ticks of one CPU since the sample before; 0 if that is not known. */
static double interval_ticks(const struct state *state)
{
    if (state->last_uptime_ns == ABSENT || state->uptime_ns <= state->last_uptime_ns)
        return 0;
    return (double)(state->uptime_ns - state->last_uptime_ns) * (double)state->ticks_per_s / 1e9;
}

static void put_sample(struct source *source)
{
    struct state *const state = source->state;
    if (!state->cpu_limit)
        return;
    struct host_cpu usage = host_cpu_blank;
    usage.start_ns = state->last_time_ns;
    usage.interval_ns = state->time_ns - state->last_time_ns;
    usage.cpus = state->cpus;
    double all = 0;
    for (size_t cpu = 0; cpu < state->cpu_limit; cpu++) {
        all += state->on_cpu[cpu].ticks;
        usage.cpu = (int64_t)cpu;
        usage.usage_pct = 100 * state->on_cpu[cpu].ticks / interval_ticks(state);
        /* Above 100, threads have moved, and their ticks are not all this CPU's. */
        if (state->on_cpu[cpu].is_used && usage.usage_pct <= 100)
            source_put(source, &usage.head);
    }
    usage.cpu = ABSENT;
    usage.usage_pct = ABSENT_REAL;
    if (state->cpus > 0) {
        usage.overall_pct = 100 * all / interval_ticks(state) / (double)state->cpus;
        source_put(source, &usage.head);
    }
    memset(state->on_cpu, 0, state->cpu_limit * sizeof *state->on_cpu);
    state->cpu_limit = 0;
}

static enum line_outcome begin_sample(struct source *source, int64_t time_ns)
{
    struct state *const state = source->state;
    put_sample(source);
    state->sample++;
    state->last_time_ns = state->time_ns;
    state->last_uptime_ns = state->uptime_ns;
    state->time_ns = time_ns;
    state->uptime_ns = ABSENT;
    return time_ns == ABSENT ? LINE_BROKEN : LINE_READ;
}

static void count_thread(struct state *state, const struct process_stat *stat)
{
    if (state->threads.count >= THREADS_MAX) /* nearly all of them have ended */
        map_free(&state->threads, free);
    struct thread *const last = map_obtain(&state->threads, (uint64_t)stat->id, sizeof *last);
    if (last->sample == state->sample - 1 && stat->ticks >= last->ticks &&
        interval_ticks(state) > 0) {
        state->on_cpu[stat->cpu].is_used = true;
        state->on_cpu[stat->cpu].ticks +=
            fmin((double)(stat->ticks - last->ticks), interval_ticks(state));
        state->cpu_limit = MAX(state->cpu_limit, (size_t)stat->cpu + 1);
    }
    *last = (struct thread){stat->ticks, state->sample};
}

static enum line_outcome take(struct source *source, const struct line *line)
{
    struct state *const state = source->state;
    if (line_after(line, "time "))
        return begin_sample(source, monotonic_time(source, line->words[1]));
    if (state->time_ns == ABSENT)
        return LINE_BROKEN;
    if (line->count == 2 && state->uptime_ns == ABSENT) {
        state->uptime_ns = line_scaled(line, 0, 9);
        return state->uptime_ns == ABSENT ? LINE_BROKEN : LINE_READ;
    }
    struct process_stat stat;
    if (!process_stat_parse(line, &stat) || stat.cpu < 0 || stat.cpu >= CPUS_MAX)
        return LINE_BROKEN;
    count_thread(state, &stat);
    return LINE_READ;
}

static void finish(struct source *source)
{
    put_sample(source);
    map_free(&((struct state *)source->state)->threads, free);
}

const struct family host_cpu_family = {
    .name = "host_cpu",
    .files = "host_cpu.data",
    .sides = ON_HOST,
    .stands_alone = true,
    .state_size = sizeof(struct state),
    LINES(take),
    .start = start,
    .finish = finish,
};
