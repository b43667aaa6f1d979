/* prof-pmu: converts hardware counters to metrics. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/pmu/metrics.h"

static struct writer_options encoding;
static bool by_log;

static const struct flag flags[] = {
    WRITER_FLAGS(encoding),
    {0, "logged-frequency", NULL,
     "convert cycles to time with the frequency that the device logged, if any", .on = &by_log},
    {0},
};

static const struct program program = {
    .name = "prof-pmu",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Turns the counters of each task into ratios, times, bandwidths and hit rates.",
    .examples =
        "  prof-pmu PROF_x | prof-csv -t op_summary\n"
        "  prof-pmu run.pp | prof-slice --where 'aic_mte2_ratio > 0.8' | prof-csv -k task\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    load_operands(&program, argv, paths, by_log ? LOAD_FOR_TASKS : LOAD_ALL);
    const struct stage stage =
        metrics_stage(writer_new(program.name, STDOUT_FILENO, encoding), by_log);
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
