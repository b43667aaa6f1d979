/* prof-overlap: how each device spent its time. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/overlap/overlap.h"

static struct writer_options encoding;
static struct overlap_options options;
static const char *min_gap;

static const struct flag flags[] = {
    {0, "min-gap", "TIME", "report gaps at least this long (default 10us)", .text = &min_gap},
    {0, "latency", NULL, "add latency_ns (start - launch) to each task",
     .on = &options.adds_latency},
    WRITER_FLAGS(encoding),
    {0},
};

static const struct program program = {
    .name = "prof-overlap",
    .operands = "[CAPTURE | STREAM]...",
    .summary = "Finds when each device computed, communicated or was idle, and why.",
    .examples = "  prof-overlap PROF_x | prof-csv -k breakdown\n"
                "  prof-overlap run.pp | prof-stat -k gap --by cause | prof-csv\n"
                "  prof-overlap run.pp | prof-tojson > run.json\n",
    .flags = flags,
};

int main(int argc, char **argv)
{
    const struct words paths = program_start(&program, argc, argv);
    options.has_shortest_gap = min_gap != NULL;
    if (!parse_duration(min_gap ? min_gap : "10us", &options.shortest_gap_ns) ||
        options.shortest_gap_ns < 0)
        usage_error("--min-gap takes a time such as 50us, not '%s'", min_gap);
    load_operands(&program, argv, paths, LOAD_ALL);
    const struct stage stage =
        overlap_stage(writer_new(program.name, STDOUT_FILENO, encoding), options);
    stage_run(&stage, paths);
    writer_finish(stage.writer);
    free(stage.state);
    return program_finish();
}
