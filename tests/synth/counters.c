#include "counters.h"

#include <stdio.h>

#include "stars_950.h"

enum form {
    PIPE,      /* <name>_ratio and <name>_time_ns */
    RATIO,     /* of the cycles */
    BANDWIDTH, /* the weights are bits per event */
    AMOUNT,
    KILOBYTES,
    QUOTIENT, /* the first event over the second */
};

static const char *const suffixes[] = {
    [PIPE] = "_ratio", [RATIO] = "",         [BANDWIDTH] = "_gib_s",
    [AMOUNT] = "",     [KILOBYTES] = "_kib", [QUOTIENT] = ""};

enum { CUBE = 1 << SIDE_CUBE, VECTOR = 1 << SIDE_VECTOR, BOTH = CUBE | VECTOR };
enum { MAX_TERMS = 5, MAX_METRICS = 8 };

struct metric {
    const char *name;
    enum form form;
    int sides; /* where cube and vector cores are apart */
    struct {
        int event;
        double weight;
    } terms[MAX_TERMS];
};

struct metric_group {
    const char *name;
    int64_t platform; /* 0 for any */
    int events[MAX_EVENTS];
    struct metric metrics[MAX_METRICS];
    const struct metric_group *on_cube; /* what cube cores count instead */
};

static const struct metric_group cube_pipes = {
    .name = "PipeUtilizationExct",
    .events = {0x416, 0x417, 0x9, 0x302, 0xc, 0x303, 0x54, 0x55},
    .metrics = {{"mac", PIPE, CUBE, {{0x416, 1}, {0x417, 1}}},
                {"scalar", PIPE, CUBE, {{0x9, 1}}},
                {"mte1", PIPE, CUBE, {{0x302, 1}}},
                {"mte2", PIPE, CUBE, {{0xc, 1}}},
                {"fixpipe", PIPE, CUBE, {{0x303, 1}}},
                {"icache_miss_rate", QUOTIENT, CUBE, {{0x55, 1}, {0x54, 1}}}},
};

static const struct metric_group groups[] = {
    {.name = "PipeUtilization",
     .platform = 15,
     .events = {0x501, 0x301, 0x1, 0x701, 0x202, 0x203, 0x34, 0x35},
     .metrics = {{"vec", PIPE, VECTOR, {{0x501, 1}}},
                 {"mac", PIPE, CUBE, {{0x301, 1}}},
                 {"scalar", PIPE, BOTH, {{0x1, 1}}},
                 {"mte1", PIPE, CUBE, {{0x701, 1}}},
                 {"mte2", PIPE, BOTH, {{0x202, 1}}},
                 {"mte3", PIPE, BOTH, {{0x203, 1}}},
                 {"icache_miss_rate", QUOTIENT, BOTH, {{0x35, 1}, {0x34, 1}}}}},
    {.name = "PipeUtilization",
     .events = {0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55},
     .metrics = {{"vec", PIPE, VECTOR, {{0x8, 1}}},
                 {"mac", PIPE, CUBE, {{0xa, 1}}},
                 {"scalar", PIPE, BOTH, {{0x9, 1}}},
                 {"mte1", PIPE, CUBE, {{0xb, 1}}},
                 {"mte2", PIPE, BOTH, {{0xc, 1}}},
                 {"mte3", PIPE, BOTH, {{0xd, 1}}},
                 {"icache_miss_rate", QUOTIENT, BOTH, {{0x55, 1}, {0x54, 1}}}},
     .on_cube = &cube_pipes},
    {.name = "PipelineExecuteUtilization",
     .platform = 7,
     .events = {0x12c, 0x49, 0x4a, 0x9, 0x302, 0xc, 0xd, 0x303},
     .metrics = {{"vec_exe", PIPE, BOTH, {{0x12c, 1}}},
                 {"mac_exe", PIPE, BOTH, {{0x49, 1}, {0x4a, 1}}},
                 {"scalar_exe", PIPE, BOTH, {{0x9, 1}}},
                 {"mte1_exe", PIPE, BOTH, {{0x302, 1}}},
                 {"mte2_exe", PIPE, BOTH, {{0xc, 1}}},
                 {"mte3_exe", PIPE, BOTH, {{0xd, 1}}},
                 {"fixpipe_exe", PIPE, BOTH, {{0x303, 1}}}}},
    {.name = "ArithmeticUtilization",
     .events = {0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f},
     .metrics = {{"mac_fp16_ratio", RATIO, CUBE, {{0x49, 1}}},
                 {"mac_int8_ratio", RATIO, CUBE, {{0x4a, 1}}},
                 {"vec_fp32_ratio", RATIO, VECTOR, {{0x4b, 1}}},
                 {"vec_fp16_ratio", RATIO, VECTOR, {{0x4c, 1}, {0x4d, 1}}},
                 {"vec_int32_ratio", RATIO, VECTOR, {{0x4e, 1}}},
                 {"vec_misc_ratio", RATIO, VECTOR, {{0x4f, 1}}},
                 {"cube_fops", AMOUNT, CUBE, {{0x49, 8192}, {0x4a, 16384}}},
                 {"vector_fops",
                  AMOUNT,
                  VECTOR,
                  {{0x4c, 128}, {0x4d, 64}, {0x4b, 64}, {0x4e, 64}, {0x4f, 32}}}}},
    {.name = "Memory",
     .events = {0x15, 0x16, 0x31, 0x32, 0xf, 0x10, 0x12, 0x13},
     .metrics = {{"ub_read_bw", BANDWIDTH, VECTOR, {{0x15, 1024}}},
                 {"ub_write_bw", BANDWIDTH, VECTOR, {{0x16, 1024}}},
                 {"l1_read_bw", BANDWIDTH, CUBE, {{0x31, 4096}}},
                 {"l1_write_bw", BANDWIDTH, CUBE, {{0x32, 1024}}},
                 {"main_mem_read_bw", BANDWIDTH, BOTH, {{0x12, 64}}},
                 {"main_mem_write_bw", BANDWIDTH, BOTH, {{0x13, 64}}},
                 {"l2_read_bw", BANDWIDTH, BOTH, {{0xf, 2048}}},
                 {"l2_write_bw", BANDWIDTH, BOTH, {{0x10, 2048}}}}},
    {.name = "MemoryL0",
     .events = {0x1b, 0x1c, 0x21, 0x22, 0x27, 0x28, 0x29, 0x2a},
     .metrics = {{"l0a_read_bw", BANDWIDTH, CUBE, {{0x1b, 4096}}},
                 {"l0a_write_bw", BANDWIDTH, CUBE, {{0x1c, 4096}}},
                 {"l0b_read_bw", BANDWIDTH, CUBE, {{0x21, 4096}}},
                 {"l0b_write_bw", BANDWIDTH, CUBE, {{0x22, 2048}}},
                 {"l0c_read_bw", BANDWIDTH, VECTOR, {{0x27, 2048}}},
                 {"l0c_write_bw", BANDWIDTH, VECTOR, {{0x29, 2048}}},
                 {"l0c_read_bw_cube", BANDWIDTH, CUBE, {{0x28, 8192}}},
                 {"l0c_write_bw_cube", BANDWIDTH, CUBE, {{0x2a, 8192}}}}},
    {.name = "MemoryUB",
     .platform = 7,
     .events = {0x37, 0x38, 0x1a5, 0x1a6, 0x17f, 0x180, 0x191},
     .metrics = {{"ub_read_bw_vector", BANDWIDTH, VECTOR, {{0x17f, 256}, {0x180, 256}}},
                 {"ub_write_bw_vector", BANDWIDTH, VECTOR, {{0x191, 256}}},
                 {"ub_read_bw_scalar", BANDWIDTH, BOTH, {{0x37, 128}}},
                 {"ub_write_bw_scalar", BANDWIDTH, BOTH, {{0x38, 128}}}}},
    {.name = "MemoryUB",
     .events = {0x10, 0x13, 0x37, 0x38, 0x3d, 0x3e, 0x43, 0x44},
     .metrics = {{"ub_read_bw_vector", BANDWIDTH, VECTOR, {{0x43, 256}}},
                 {"ub_write_bw_vector", BANDWIDTH, VECTOR, {{0x44, 256}}},
                 {"ub_read_bw_scalar", BANDWIDTH, BOTH, {{0x37, 128}}},
                 {"ub_write_bw_scalar", BANDWIDTH, BOTH, {{0x38, 128}}}}},
    {.name = "ResourceConflictRatio",
     .events = {0x64, 0x65, 0x66},
     .metrics = {{"vec_bankgroup_cflt_ratio", RATIO, VECTOR, {{0x64, 1}}},
                 {"vec_bank_cflt_ratio", RATIO, VECTOR, {{0x65, 1}}},
                 {"vec_resc_cflt_ratio", RATIO, VECTOR, {{0x66, 1}}}}},
    {.name = "L2Cache",
     .events = {0x500, 0x502, 0x504, 0x506, 0x508, 0x50a},
     .metrics = {{"write_cache_hit", AMOUNT, BOTH, {{0x500, 1}}},
                 {"write_cache_miss_allocate", AMOUNT, BOTH, {{0x502, 1}}},
                 {"r0_read_cache_hit", AMOUNT, BOTH, {{0x504, 1}}},
                 {"r0_read_cache_miss_allocate", AMOUNT, BOTH, {{0x506, 1}}},
                 {"r1_read_cache_hit", AMOUNT, BOTH, {{0x508, 1}}},
                 {"r1_read_cache_miss_allocate", AMOUNT, BOTH, {{0x50a, 1}}}}},
    {.name = "MemoryAccess",
     .platform = 5,
     .events = {0x32, 0x3d, 0x3e, 0x206, 0x20c, 0x50c, 0x50d, 0x50e},
     .metrics = {{"read_main_memory_datas", KILOBYTES, BOTH, {{0x50d, 0.125}, {0x50e, 0.125}}},
                 {"write_main_memory_datas", KILOBYTES, BOTH, {{0x50c, 0.125}}},
                 {"GM_to_L1_datas", KILOBYTES, CUBE, {{0x32, 0.25}, {0x206, -0.25}}},
                 {"L0C_to_L1_datas", KILOBYTES, CUBE, {{0x206, 0.125}}},
                 {"L0C_to_GM_datas", KILOBYTES, CUBE, {{0x20c, 0.125}, {0x206, -0.125}}},
                 {"GM_to_UB_datas", KILOBYTES, VECTOR, {{0x3e, 0.125}}},
                 {"UB_to_GM_datas", KILOBYTES, VECTOR, {{0x3d, 0.125}}}}},
    {.name = "Custom",
     .events = {0x8, 0x9, 0x49},
     .metrics = {{"r8", AMOUNT, BOTH, {{0x8, 1}}},
                 {"r9", AMOUNT, BOTH, {{0x9, 1}}},
                 {"r49", AMOUNT, BOTH, {{0x49, 1}}}}},
};

const struct metric_group *metric_group_find(const struct chip *chip, const char *name)
{
    for (const struct metric_group *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (strcmp(group->name, name) == 0 &&
            (!group->platform || group->platform == chip->platform))
            return group;
    }
    return NULL;
}

static const struct metric_group *group_of(const struct settings *settings, enum side side)
{
    const struct metric_group *const group = settings->metrics;
    return side == SIDE_CUBE && settings->chip->has_split_cores && group->on_cube ? group->on_cube
                                                                                  : group;
}

static void describe_side(struct capture *capture, enum side side, const char *prefix)
{
    static const char *const keys[] = {"profiling", "profiling_mode", "profiling_events",
                                       "metrics"};
    const struct metric_group *const group =
        capture->settings.metrics ? group_of(&capture->settings, side) : NULL;
    struct buffer events = {0};
    for (size_t i = 0; group && i < MAX_EVENTS && group->events[i]; i++)
        buffer_format(&events, "%s0x%x", i ? "," : "", (unsigned)group->events[i]);
    char *const name = group && strcmp(group->name, "Custom") == 0
                           ? xformat("Custom:%s", buffer_string(&events))
                           : xstrdup(group ? group->name : "");
    const char *const values[] = {group ? "on" : "off", "task-based", buffer_string(&events), name};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *const key = xformat("%s_%s", prefix, keys[i]);
        sample_set(capture, key, values[i]);
        free(key);
    }
    free(name);
    buffer_free(&events);
}

void counters_describe(struct capture *capture)
{
    describe_side(capture, SIDE_CUBE, "ai_core");
    describe_side(capture, SIDE_VECTOR, "aiv");
}

enum side main_side(const struct task *task)
{
    return task->core == CORE_VECTOR || task->core == CORE_MIX_VECTOR ? SIDE_VECTOR : SIDE_CUBE;
}

/* How often an event occurs in a thousand cycles. */
static int64_t event_rate(int event, const struct op *op, bool on_cube)
{
    const int64_t busy = INT64_C(10) * op->busy_percent;
    switch (event) {
    case 0xa:
    case 0x49:
    case 0x416:
        return on_cube ? busy : 0;
    case 0x8:
    case 0x4c:
    case 0x12c:
        return on_cube ? 0 : busy;
    case 0xc:
        return INT64_C(10) * op->load_percent;
    case 0x55:
        return 1;
    case 0x4a:
    case 0x206:
    case 0x417:
        return 5;
    default:
        return 30 + event * 37 % 150;
    }
}

static void draw_side(struct task *task, enum side side, int blocks)
{
    struct capture *const capture = task->stream->device->capture;
    const struct metric_group *const group = group_of(&capture->settings, side);
    const bool on_cube = side == SIDE_CUBE && task->op->core != CORE_VECTOR;
    const int64_t busy_ns =
        (task->work_end_ns - task->work_start_ns) * rng_between(&capture->rng, 90, 97) / 100;
    struct counters *const counters = &task->counters[side];
    counters->blocks = blocks;
    counters->cycles = busy_ns * task->stream->device->core_mhz / NS_PER_US * blocks;
    for (size_t i = 0; i < MAX_EVENTS && group->events[i]; i++) {
        const int64_t rate = event_rate(group->events[i], task->op, on_cube);
        counters->counts[i] = rng_around(&capture->rng, counters->cycles * rate / 1000, 3);
    }
}

void counters_draw(struct task *task)
{
    const enum side side = main_side(task);
    draw_side(task, side, task->blocks);
    if (task_is_mix(task))
        draw_side(task, side == SIDE_CUBE ? SIDE_VECTOR : SIDE_CUBE,
                  task->blocks * task->mix_ratio);
}

static double term_value(const struct metric_group *group, const struct metric *metric, size_t term,
                         const struct counters *counters)
{
    for (size_t i = 0; i < MAX_EVENTS; i++) {
        if (group->events[i] == metric->terms[term].event)
            return metric->terms[term].weight * (double)counters->counts[i];
    }
    return 0;
}

static void tell_value(const char *prefix, const char *name, const char *suffix, double value)
{
    char field[64];
    if (snprintf(field, sizeof field, "%s%s%s", prefix, name, suffix) > 0)
        truth_real(field, value);
}

static void tell_side(const struct task *task, enum side side)
{
    const struct device *const device = task->stream->device;
    const struct chip *const chip = device->capture->settings.chip;
    const struct metric_group *const group = group_of(&device->capture->settings, side);
    const struct counters *const counters = &task->counters[side];
    const char *const prefix = !chip->has_split_cores ? "" : side == SIDE_CUBE ? "aic_" : "aiv_";
    const double cycles = (double)counters->cycles;
    /* No kernel has more blocks than there are cores, so all run at once. */
    double time_ns = cycles * 1000 / (double)device->core_mhz / counters->blocks;
    if (!chip->has_split_cores) /* there msprof defines it to a hundredth of a microsecond */
        time_ns = rint(time_ns / 10) * 10;
    if (chip->has_long_ids)
        time_ns = (double)(task->work_end_ns - task->work_start_ns - 2 * PMU_950_MARGIN_NS);
    tell_value(side == SIDE_CUBE ? "aicore" : "aiv", "_time_ns", "", time_ns);
    tell_value(prefix, "total_cycles", "", cycles);
    for (size_t i = 0; i < MAX_METRICS && group->metrics[i].name; i++) {
        const struct metric *const metric = &group->metrics[i];
        if (chip->has_split_cores && !(metric->sides & 1 << side))
            continue;
        double value = 0;
        for (size_t term = 0; term < MAX_TERMS; term++)
            value += term_value(group, metric, term, counters);
        if (metric->form == QUOTIENT)
            value = term_value(group, metric, 0, counters) / term_value(group, metric, 1, counters);
        else if (metric->form != AMOUNT && metric->form != KILOBYTES)
            value /= cycles;
        if (metric->form == BANDWIDTH)
            value *= (double)chip->core_mhz * 1e6 / 0x1p33;
        if (metric->form == PIPE)
            tell_value(prefix, metric->name, "_time_ns", value * time_ns);
        tell_value(prefix, metric->name, suffixes[metric->form], value);
    }
}

void counters_tell(const struct task *task)
{
    if (task->counters[SIDE_CUBE].blocks)
        tell_side(task, SIDE_CUBE);
    if (task->counters[SIDE_VECTOR].blocks)
        tell_side(task, SIDE_VECTOR);
}
