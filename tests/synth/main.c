/* prof-synth: raw captures with a known truth. */
#include <inttypes.h>

#include "parts.h"

#define PART(name) &name##_part,
const struct part *const parts[] = {
#include "parts.def"
    NULL,
};

static struct settings settings = {
    .seed = 1,
    .level = 1,
    .devices = 1,
    .streams = 2,
    .rank = -1,
    .origin_us = INT64_C(1767225600123456),
    .wrap = 65535,
    .steps = 5,
    .layers = 4,
};
static int64_t platform = 5;
static const char *truth_path, *metrics, *slice_size = "2M";

static const struct flag core_flags[] = {
    {'o', "output", "DIR", "write the capture into DIR", .text = &settings.folder},
    {0, "truth", "FILE", "also write the simulated times and values to FILE, as NDJSON",
     .text = &truth_path},
    {0, "seed", "N", "the same seed and options give the same files (default 1)",
     .integer = &settings.seed},
    {0, "steps", "N", "the number of training steps (default 5)", .integer = &settings.steps},
    {0, "tasks", "N", "write complete steps until there are at least N tasks",
     .integer = &settings.tasks},
    {0, "layers", "N", "the number of layers in the model (default 4)",
     .integer = &settings.layers},
    {0, "chip", "N", "the chip: 1 (910), 4 (310P), 5 (910B, the default), 7 (310B) or 15 (950)",
     .integer = &platform},
    {0, "level", "N", "1 (the default), or 0 for no op types, shapes or default counters",
     .integer = &settings.level},
    {0, "metrics", "GROUP", "the counters, such as Memory or none (default: pipe utilization)",
     .text = &metrics},
    {0, "devices", "N", "the number of devices (default 1)", .integer = &settings.devices},
    {0, "streams", "N", "streams on each device; the last one copies the data (default 2)",
     .integer = &settings.streams},
    {0, "plain-ids", NULL, "write stream and task ids as older CANN runtimes do",
     .on = &settings.plain_ids},
    {0, "wrap", "N", "task ids start again at N (default 65535)", .integer = &settings.wrap},
    {0, "late-flips", NULL, "record each restart of the task ids (a flip) three tasks late",
     .on = &settings.late_flips},
    {0, "cann-9.2", NULL, "write launches as CANN 9.2 does: longer, and some also in a v2 file",
     .on = &settings.is_cann_9_2},
    {0, "slice-size", "SIZE", "start a new data file after SIZE bytes (default 2M)",
     .text = &slice_size},
    {0},
};

void require_range(const char *flag, int64_t value, int64_t low, int64_t high)
{
    if (value < low || value > high)
        usage_error("--%s must be from %" PRId64 " to %" PRId64, flag, low, high);
}

static struct flag *gather_flags(void)
{
    struct flag *flags = NULL;
    size_t count = 0;
    for (const struct flag *flag = core_flags; flag->name; flag++)
        *APPEND(flags, count) = *flag;
    for (const struct part *const *part = parts; *part; part++) {
        for (const struct flag *flag = (*part)->flags; flag && flag->name; flag++)
            *APPEND(flags, count) = *flag;
    }
    *APPEND(flags, count) = (struct flag){0};
    return flags;
}

static void choose_chip(void)
{
    settings.chip = chip_find(platform);
    if (!settings.chip)
        usage_error("--chip %" PRId64 " is not one that can be generated", platform);
    settings.plain_ids |= !settings.chip->has_split_cores;
    if (!metrics)
        metrics = settings.level ? settings.chip->metrics : "none";
    settings.metrics = metric_group_find(settings.chip, metrics);
    if (!settings.metrics && strcmp(metrics, "none") != 0)
        usage_error("chip %" PRId64 " has no metric group %s", platform, metrics);
}

static void configure(void)
{
    if (!settings.folder)
        usage_error("say where the capture goes, with -o DIR");
    if (!parse_size(slice_size, &settings.slice_size) || settings.slice_size < 1)
        usage_error("--slice-size %s is not a size", slice_size);
    require_range("steps", settings.steps, 1, INT32_MAX);
    require_range("tasks", settings.tasks, 0, INT64_MAX);
    require_range("layers", settings.layers, 1, 1000);
    require_range("level", settings.level, 0, 1);
    require_range("devices", settings.devices, 1, 16);
    require_range("streams", settings.streams, 1, 1000);
    require_range("wrap", settings.wrap, 8, 65535);
    choose_chip();
    CALL_PARTS(configure, &settings);
}

static void write_output(void)
{
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->write && (*part)->write(&settings))
            return;
    }
    struct capture *const capture = capture_open(&settings);
    train(capture);
    capture_close(capture);
}

int main(int argc, char **argv)
{
    static struct program program = {
        .name = "prof-synth",
        .operands = "-o DIR",
        .summary = "Writes a raw capture of a made-up training run, and prints its path.",
        .examples = "  prof-synth -o sample\n"
                    "  prof-synth -o big --tasks 1000000 --metrics none\n"
                    "  prof-synth -o odd --wrap 50 --late-flips --truth odd.ndjson\n",
    };
    program.flags = gather_flags();
    const struct words operands = program_start(&program, argc, argv);
    if (operands.count)
        usage_error("%s: no operands are taken", operands.items[0]);
    configure();
    if (!truth_path || truth_open(truth_path))
        write_output();
    truth_close();
    return program_finish();
}
