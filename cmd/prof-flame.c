/* prof-flame: folded stacks, for a flame graph. */
#include "base/memory.h"
#include "cli/load.h"
#include "cli/program.h"
#include "derive/flame/flame.h"
#include "format/text/folded_stacks.h"

static const char *const missing[] = {
    [FLAME_COMPUTE] = "compute ops",
    [FLAME_COMM] = "communication ops",
    [FLAME_HOST] = "Python calls, PyTorch ops or CANN calls",
    [FLAME_IDLE] = "idle_time records; prof-overlap makes them",
    [FLAME_MEMORY] = "live_block records; prof-mem makes them from a run with profile_memory=True",
};

static struct flame flame;
static bool is_chosen[COUNT_OF(missing)];
static const char *output_path;

static const struct flag flags[] = {
    {0, "comm", NULL, "show the time of communication ops", .on = &is_chosen[FLAME_COMM]},
    {0, "host", NULL, "show the host's time in calls and ops", .on = &is_chosen[FLAME_HOST]},
    {0, "idle", NULL, "show the device's idle time, by cause", .on = &is_chosen[FLAME_IDLE]},
    {0, "memory", NULL, "show the bytes in use when memory use is highest",
     .on = &is_chosen[FLAME_MEMORY]},
    {'a', "all-frames", NULL, "show all Python calls and PyTorch ops that led to each kernel",
     .on = &flame.wants_all_frames},
    {'r', "ranks", NULL, "begin each stack with the rank", .on = &flame.wants_ranks},
    {'o', "output", "FILE", "write to FILE", .text = &output_path},
    {0},
};

static const struct program program = {
    .name = "prof-flame",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Writes folded stacks for speedscope or flamegraph.pl. By default, they show the\n"
               "device time of compute ops, in nanoseconds.",
    .examples = "  prof-flame worker_ascend_pt > device.folded\n"
                "  prof-flame --host --ranks job > host.folded\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    for (enum flame_weight weight = FLAME_COMM; weight <= FLAME_MEMORY; weight++) {
        if (is_chosen[weight] && flame.weight != FLAME_COMPUTE)
            usage_error("give only one of --comm, --host, --idle and --memory");
        if (is_chosen[weight])
            flame.weight = weight;
    }
    if (flame.wants_all_frames && flame.weight > FLAME_HOST)
        usage_error("--all-frames cannot be used with --idle or --memory");
    load_operands(&program, argv, paths, flame.weight > FLAME_HOST ? LOAD_ALL : LOAD_FOR_TASKS);
    if (flame_run(&flame, paths) && !flame.tree.root.total)
        fail("the input has no %s", missing[flame.weight]);
    if (!failed() && folded_stacks_write(&flame.tree, output_path) && flame.tree.is_full)
        diag_note("only %d frames are kept; the weight of further frames is in their callers",
                  FLAME_FRAMES_MAX);
    flame_tree_free(&flame.tree);
    return program_finish();
}
